"""The keys that an app's code listens for."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...code import Code, Piece

_NAMES = (
    "Enter|Escape|Tab|Backspace|Delete|Home|End|PageUp|PageDown|Space|F[1-9]|ShiftLeft|"
    "Arrow(?:Up|Down|Left|Right)|Key[A-Z]|Digit[0-9]"
)
_MENTION = re.compile(
    rf"""["'`](?P<name>{_NAMES})["'`]"""
    rf"""|\bkeys?\w*\.(?P<field>{_NAMES}|[wasd])\b"""
    r"""|(?:\bkey\w*(?:\.to\w+Case\(\))?\s*(?:[!=]==?|[<>]=)|\bcase|\bkey\w*\[)"""
    r"""\s*["'`](?P<character>[ -~])["'`]"""
    r"""|(?:(?:keyCode|which)\s*[!=]==?|\bkeys\[|\bcase)\s*(?P<number>\d{1,2})\b""",
    re.IGNORECASE,
)
_PROPER = {
    name.lower(): name
    for name in [
        *_NAMES.split("|")[:10],
        *("ShiftLeft", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
    ]
}
_NUMBERS = {8: "Backspace", 9: "Tab", 13: "Enter", 27: "Escape", 32: "Space", 46: "Delete"}
_NUMBERS |= {37: "ArrowLeft", 38: "ArrowUp", 39: "ArrowRight", 40: "ArrowDown"}
_NUMBERS |= {code: chr(code).lower() for code in [*range(48, 58), *range(65, 91)]}
_MODIFIERS = {"Control": "ctrlKey|metaKey", "Alt": "altKey", "Shift": "shiftKey"}
_EFFECT_LENGTH = 300

USUAL_KEYS = ("Enter", "Escape", "Space", "ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown", "a")


def keys_in(code: Code, piece: Piece) -> Iterator[tuple[str, Piece]]:
    """Each key that the piece names, with the code that follows it."""
    text = code.text(piece)
    for mention, following in pairwise([*_MENTION.finditer(text), None]):
        assert mention
        if not (key := _key(mention)):
            continue
        end = min(mention.end() + _EFFECT_LENGTH, len(text))
        # `case "a": case "A":` share what follows them.
        if following and following.start() - mention.end() > 25:
            end = min(end, following.start())
        held = [name for name, flag in _MODIFIERS.items() if _needs(flag, text, mention)]
        yield (
            "+".join([*held, key]),
            Piece(piece.path, piece.start + mention.end(), piece.start + end),
        )


def _key(mention: re.Match[str]) -> str | None:
    if mention["number"]:
        return _NUMBERS.get(int(mention["number"]))
    name = mention["name"] or mention["field"] or mention["character"].replace(" ", "Space")
    is_exact = len(name) == 1 or re.fullmatch(_NAMES, name)
    return name if is_exact else _PROPER.get(name.lower())


def _needs(flag: str, text: str, mention: re.Match[str]) -> bool:
    """Whether the key's own line, or a block that is open around it, asks for the modifier."""
    line_start = text.rfind("\n", 0, mention.start()) + 1
    line_end = text.find("\n", mention.end()) % (len(text) + 1)
    for use in re.finditer(rf"(?<![!\w])\w+\.(?:{flag})", text[:line_end]):
        between = text[use.end() : mention.start()]
        depths = [
            between[: m.end()].count("{") - between[: m.end()].count("}")
            for m in re.finditer("[{}]", between)
        ]
        if use.start() >= line_start or (depths and min(depths) > 0):
            return True
    return False
