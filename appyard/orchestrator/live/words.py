"""Actions as a person types them: `click #add`, `fill #name Ada Lovelace`, `press Enter`."""

import difflib
import json
import re
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from ..explore.references import control_at
from ..records.actions import ACTION, Action
from ..records.base import explain
from ..records.faults import InputError
from ..records.view import View

ARGUMENTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("click", "double_click", "right_click", "download", "hover"), ("selector",)),
    "fill": ("selector", "text"),
    "fill_form": ("selector", "text", "..."),
    "select": ("selector", "value"),
    "check": ("selector",),
    "press": ("key", "selector?"),
    "type": ("text",),
    "paste": ("selector", "text?"),
    "scroll": ("dy?", "selector?"),
    "drag": ("selector", "to"),
    "stroke": ("selector",),
    "upload": ("selector", "file"),
    "resize": ("width", "height?"),
    "wait": ("ms",),
    "goto": ("url",),
    "switch_user": ("user",),
    **dict.fromkeys(("open", "back", "reload", "close", "start_over"), ()),
}
"""In order. The last takes the rest of the line."""

_QUOTED = r""""[^"]*"|'[^']*'"""
_WORD = re.compile(
    rf"""(?:{_QUOTED})(?!\S)|(?:\[(?:{_QUOTED}|[^\]])*\]|\([^)]*\)|=(?:{_QUOTED})|\S)+"""
)
_OPTION = re.compile(r"(at|points|frame|checked|hold_ms|dialog|dialog_text)=(.+)", re.DOTALL)


def usage(name: str) -> str:
    words = (f"[{a[:-1].upper()}]" if a.endswith("?") else a.upper() for a in ARGUMENTS[name])
    return " ".join([name, *words])


def unknown(name: str, known: Iterable[str]) -> InputError:
    close = difflib.get_close_matches(name.lower(), list(known), n=1)
    hint = f"did you mean `{close[0]}`?" if close else "try `help`"
    return InputError(f"there is no command `{name}`; {hint}")


def read_action(line: str, view: View | None) -> Action:
    """A line of a script will do as well."""
    if line.lstrip().startswith("{"):
        try:
            return as_action(json.loads(line), view)
        except json.JSONDecodeError as error:
            raise InputError(f"not JSON: {error.msg}") from None
    words = list(_WORD.finditer(line))
    name = words.pop(0)[0].lower().replace("-", "_") if words else ""
    if name not in ARGUMENTS:
        raise unknown(name, ARGUMENTS)
    given: dict[str, Any] = {"action": name}
    while words and (option := _OPTION.fullmatch(words[-1][0])):
        given[option[1]] = _option(option[1], _unquoted(option[2]))
        words.pop()
    spans = [word.span() for word in words]
    values = [_unquoted(line[start:end]) for start, end in spans]
    names = ARGUMENTS[name]
    if name == "fill_form" and values and len(values) % 2 == 0:
        pairs = zip(values[::2], values[1::2], strict=True)
        fields = [{"action": "fill", "selector": s, "text": text} for s, text in pairs]
        return as_action({**given, "fields": fields}, view)
    needed = sum(not argument.endswith("?") for argument in names)
    if name == "fill_form" or len(values) < needed or (values and not names):
        raise InputError(f"usage: {usage(name)}")
    if len(values) > len(names):
        values[len(names) - 1 :] = [line[spans[len(names) - 1][0] : spans[-1][1]]]
    given |= {argument.rstrip("?"): value for argument, value in zip(names, values, strict=False)}
    return as_action(given, view)


def as_action(given: dict[str, Any], view: View | None) -> Action:
    try:
        return ACTION.validate_python(_with_selectors(given, view))
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _with_selectors(given: Any, view: View | None) -> Any:
    """Replaces references, such as `e3`."""
    if not (view and isinstance(given, dict)):
        return given
    given = dict(given)
    for name in ("to", "selector"):
        if re.fullmatch(r"e\d+|\[e\d+\]", str(given.get(name))):
            control = control_at(given[name], view)
            given |= {name: control.selector, "frame": control.frame}
    if isinstance(given.get("fields"), list):
        given["fields"] = [_with_selectors(field, view) for field in given["fields"]]
    return given


def _unquoted(word: str) -> str:
    return word[1:-1] if re.fullmatch(_QUOTED, word) else word


def _option(name: str, value: str) -> object:
    if name == "points":
        return [point.split(",") for point in value.split(";")]
    return value.split(",") if name == "at" else [value] if name == "frame" else value
