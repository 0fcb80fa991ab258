"""How one outline differs from another."""

import difflib
import re
from collections.abc import Sequence

from ..records.trace import LateTexts, Redrawn

REDRAWN: dict[Redrawn, str] = {
    "canvas": "the drawing on a canvas changed",
    "page": "the text is the same, and the page looks different",
    "scrolled": "the text is the same, and the page scrolled",
    "unknown": "no change in the text",
}
_SAY_NOTHING = {"div", "span", "main", "section", "title", "svg", "g", "path", "rect", "circle"}
_REFERENCE = re.compile(r'("(?:[^"\\]|\\.)*")|^ +|\[e\d+\] ')


def without_references(lines: Sequence[str]) -> list[str]:
    """For a reader who won't act. An element that is drawn again gets a new reference."""
    plain = (_REFERENCE.sub(r"\1", line) for line in lines)
    return [line for line in plain if line not in _SAY_NOTHING]


def difference(before: list[str], after: list[str]) -> list[str]:
    """The lines that went, marked `-`, and those that came, marked `+`."""
    shorter, start, end = min(len(before), len(after)), 0, 0
    while start < shorter and before[start] == after[start]:
        start += 1
    while end < shorter - start and before[-1 - end] == after[-1 - end]:
        end += 1
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    changes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [
        f"{sign} {line}"
        for kind, start, end, new_start, new_end in changes
        if kind != "equal"
        for sign, lines in (("-", before[start:end]), ("+", after[new_start:new_end]))
        for line in lines
    ]


def _mentions(line: str, text: str) -> bool:
    """Whether a line of an outline has a text of the page, and not just as part of a word."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("<", "\\u003c")
    if len(text) < 4 and not text.isalpha():  # A number alone could be in any line.
        return f'"{escaped}"' in line
    whole_word = r"(?!\w)" if len(text) < 40 else ""
    return bool(re.search(rf"(?<!\w){re.escape(escaped)}{whole_word}", line, re.IGNORECASE))


def part_of(changes: list[str], late: LateTexts) -> list[str]:
    """The changes that the late texts account for."""
    texts = {"-": late.went, "+": late.came}
    return [line for line in changes if any(_mentions(line, text) for text in texts[line[0]])]
