"""What to put in a field: first what it asks for, then what it may not expect."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from html import unescape

from ...records.view import Control, View
from ...states.outline import visible

# The first pattern that fits the field's type, label or name decides.
_BY_MEANING = {
    r"e-?mail": ("sample@example.com", "other@example.org"),
    r"password": ("Sample-pass-123", "Other-pass-456!"),
    r"\burl\b|website|link": ("https://example.com", "https://example.org/page"),
    r"\btel\b|phone": ("5550100123", "5550100456"),
    r"\bhex|colou?r": ("#3366cc", "#e04040"),
    r"zip|postal": ("10001", "94103"),
    r"card.?n": ("4242424242424242",),
    r"city|location|address|destination": ("London", "New York", "Tokyo"),
    r"amount|price|cost|budget|quantity|qty|\bage\b|numeric|decimal": ("25", "3", "120"),
    r"\btags?\b": ("work, home", "ideas"),
    r"json": ('{"name": "Sample", "items": [1, 2]}',),
}
_PLAIN = ("Weekly plan", "Buy milk", "Call the team", "Read a book")
_RICH = (
    "# Weekly plan\n\nSome **bold**, *italic* and `code`, with a [link](https://example.com).\n\n"
    "- One\n- Two\n\n1. First\n2. Second\n\n> A quote\n\n```js\nlet a = 1;\n```\n\n"
    "| A | B |\n|---|---|\n| 1 | 2 |\n\n---\n![picture](https://example.com/a.png) #tag"
)
_ODD_TEXT = ("", '<b>Tom & "Jerry\'s"</b> é漢😀', "long text " * 30)
_ODD_NUMBERS = ("", "-1", "0", "999999999")
_DATES = {
    "date": "%Y-%m-%d",
    "datetime-local": "%Y-%m-%dT%H:%M",
    "month": "%Y-%m",
    "week": "%G-W%V",
    "time": "%H:%M",
}
_SEARCH = re.compile(r"search|filter|find|query")
_EXAMPLE = re.compile(r"(?:e\.g\.|example:?|try:?)[,\s]+[\"']?([^,\"')]+)", re.IGNORECASE)
_TEXT_LINE = re.compile(r"(?m)^[^<\n].*")

TEXT_KINDS = ("text", "search", "email", "password", "url", "tel", "number", "textarea")
FIELD_KINDS = (*TEXT_KINDS, *_DATES, "range", "color")


def _number(text: str | None, default: float) -> float:
    try:
        return float(text or "") if abs(float(text or "")) < 1e15 else default
    except ValueError:
        return default


@dataclass(frozen=True)
class Values:
    today: datetime

    def valid(self, field: Control, view: View, attempt: int) -> str:
        choices = self._choices(field, view)
        text = choices[attempt % len(choices)]
        if text == field.value:
            text = choices[(attempt + 1) % len(choices)]
        return text[: int(_number(field.limits.get("maxlength"), 10_000))]

    def odd(self, field: Control, view: View, attempt: int) -> str:
        if field.kind not in TEXT_KINDS:
            return self.valid(field, view, attempt + 2)
        choices = _ODD_NUMBERS if field.kind == "number" else _ODD_TEXT
        return choices[attempt % len(choices)]

    def _choices(self, field: Control, view: View) -> tuple[str, ...]:
        if field.kind in _DATES:
            days = (self.today + timedelta(days=n) for n in (0, 9, -40))
            return tuple(day.strftime(_DATES[field.kind]) for day in days)
        if field.kind in ("number", "range"):
            return _numbers(field)
        about = f"{field.kind} {field.label} {field.hint}".lower()
        if example := _EXAMPLE.search(field.label):
            return example[1].strip(" ."), *_PLAIN
        for pattern, choices in _BY_MEANING.items():
            if re.search(pattern, about) and field.kind != "textarea":
                return choices
        if is_search(field):
            words = [word for line in _texts(view) for word in re.findall(r"\w{4,}", line)]
            return "e", words[len(words) // 2] if words else "a", "zzzz", ""
        plain = (_RICH, *_PLAIN) if field.kind == "textarea" else _PLAIN
        # A page may ask for its own text back, as a confirmation or an exercise does.
        if re.search(r"\btyp(e|ing)\b", about):
            return plain[0], passage(view), *plain[1:]
        return plain


def is_search(field: Control) -> bool:
    return bool(_SEARCH.search(f"{field.kind} {field.label} {field.hint}".lower()))


def _texts(view: View) -> list[str]:
    """What the page shows. Text that is styled a letter or a word at a time is joined again."""
    runs = re.split(r"\n(?!</?(?:span|mark|b|i|em|strong)\b)<[^\n]*", visible(view.dom))
    pieces = (
        _TEXT_LINE.findall(unescape(re.sub(r"(<span.*>\n)(?=</span)", r"\1 \n", run)))
        for run in runs
    )
    return [("" if all(len(p) == 1 for p in run) else " ").join(run) for run in pieces]


def passage(view: View) -> str:
    """The longest text on the page."""
    return max(_texts(view), key=len)[:600] or "Sample"


def _numbers(field: Control) -> tuple[str, ...]:
    low = _number(field.limits.get("min"), 0 if field.kind == "range" else 1)
    high = _number(field.limits.get("max"), 100 if field.kind == "range" else low + 99)
    step = _number(field.limits.get("step"), 1) or 1
    shares = (0.75, 0, 1) if field.kind == "range" else (0.02, 0.25, 1)
    return tuple(f"{low + round((high - low) * share / step) * step:.10g}" for share in shares)
