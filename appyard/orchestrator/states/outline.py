"""The simplified DOM: what can be read or used on a page, and how that differs from before."""

import difflib
import html
import re

from .identity import ATTRIBUTE

_OPEN = re.compile(r"<([^\s/>]+)(.*)>")
_SHOWN = re.compile(
    r"type|value|checked|disabled|placeholder|href|alt|title|role|min|max|accept|draggable|open|"
    r"aria-(label|checked|expanded|pressed|selected|invalid)"
)
_NAMED = re.compile(r"h[1-6]|title|dialog|form|nav|table|tr|li|img|button|input|select|textarea")
_MAX_TEXT = 300


def visible(dom: str) -> str:
    """The markup without its hidden elements."""
    kept, hidden_depth = [], 0
    for line in dom.split("\n"):
        if hidden_depth:
            hidden_depth += -1 if line.startswith("</") else line.startswith("<")
        elif line.startswith("<") and ' hidden=""' in line:
            hidden_depth = 1
        else:
            kept.append(line)
    return "\n".join(kept)


def outline(dom: str) -> list[str]:
    """One line for each control, landmark or text. A control's line starts with its reference."""
    lines: list[str] = []
    is_listed: list[bool] = []
    takes_text = False
    for line in visible(dom).split("\n"):
        indent = " " * sum(is_listed)
        if line.startswith("</"):
            takes_text &= not (is_listed.pop() if is_listed else False)
        elif line == "<!-- frame -->":
            lines.append("frame:")
        elif tag := _OPEN.fullmatch(line):
            attributes = dict(ATTRIBUTE.findall(tag[2]))
            is_named = "ref" in attributes or _NAMED.fullmatch(tag[1]) or tag[1] == "option"
            is_listed.append(bool(is_named))
            if is_listed[-1]:
                lines.append(indent + _describe(tag[1], attributes))
                takes_text = True
        elif line:
            text = _quote(line)
            if takes_text:
                lines[-1] += f" {text}"
            else:
                lines.append(indent + text)
            takes_text = False
    return lines


def _describe(tag: str, attributes: dict[str, str]) -> str:
    words = [f"[{attributes['ref']}]"] if "ref" in attributes else []
    shown = (name for name in attributes if _SHOWN.fullmatch(name))
    details = [f"{n}={_quote(attributes[n])}" if attributes[n] else n for n in shown]
    return " ".join([*words, tag, *(detail for detail in details if detail != "value")])


def _quote(text: str) -> str:
    """Quoted, so that a page's text can't pass for a line of ours."""
    plain = " ".join(html.unescape(text).split())[:_MAX_TEXT]
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"').replace("<", "\\u003c") + '"'


def difference(before: list[str], after: list[str]) -> list[str]:
    """The lines that went, marked `-`, and those that came, marked `+`."""
    changes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [
        f"{sign} {line}"
        for kind, start, end, new_start, new_end in changes
        if kind != "equal"
        for sign, lines in (("-", before[start:end]), ("+", after[new_start:new_end]))
        for line in lines
    ]
