"""The one thing that each probe changes in a form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from ...explore.forms.form import Form
from ...explore.forms.meanings import (
    IS_BIRTH,
    IS_END,
    IS_PAST,
    IS_START,
    TEXT_KINDS,
    about,
    meaning_of,
)
from ...explore.forms.values import is_dated, number_in, written
from ...records.result import ProbeKind
from ...records.view import Control

MARKED_TEXT = "underlined"
MARKUP = f"<u>{MARKED_TEXT}</u>"
_MALFORMED = {
    "email": "no-address",
    "phone": "12",
    "url": "no address",
    "date": "99/99/9999",
    "card": "12",
    "expiry": "99/99",
    "number": "many",
}
_WORDS = ("", "person", "first_name")
_MOST_EMPTIED = 3
_HUGE = 999_999_999
_LONG_TEXT = "A text that goes on and on. " * 40


@dataclass(frozen=True)
class Variation:
    kind: ProbeKind
    given: Mapping[str, str]
    """By the fields' names."""
    in_words: str


def variations(form: Form, today: datetime) -> list[Variation]:
    """Those that say most come first, as the steps may run out."""
    fields = form.named_fields
    typed = {n: f for n, f in fields.items() if f.kind in TEXT_KINDS and not f.entry.widget}
    prose = [name for name, field in typed.items() if _takes_words(field)]
    numbers = [n for n, f in typed.items() if f.kind == "number" or meaning_of(f) == "number"]
    emptied = sorted(typed, key=lambda name: meaning_of(typed[name]) != "phone")
    dates = [name for name, field in fields.items() if field.kind == "date"]
    emptied = [*emptied[:_MOST_EMPTIED], *dates[:1]] if form.submit else []
    empty = [_emptied(name, fields[name]) for name in emptied]
    long_ones = [name for name in prose if typed[name].kind == "textarea"]
    blank = dict.fromkeys([*long_ones[:1], *prose[:1]] if form.submit else [])
    lines = [name for name in prose if name not in long_ones]
    malformed = {meaning_of(f): n for n, f in reversed(typed.items()) if f.kind != "number"}
    return [
        *_in_wrong_order(fields, today),
        *(_set("negative", name, "-5") for name in numbers[:1]),
        *_at_wrong_time(fields, today),
        *(
            _set("malformed", malformed[m], text)
            for m, text in _MALFORMED.items()
            if m in malformed
        ),
        *empty[:1],
        *(Variation("blank", {name: "   "}, f'"{name}" given only spaces') for name in blank),
        *(_set("markup", name, MARKUP) for name in lines[:1]),
        *(_too_large(name, typed[name]) for name in numbers[:1]),
        *(_set("zero", name, "0") for name in numbers[:1]),
        *(_set("negative", name, "-5") for name in numbers[1:3]),
        *empty[1:],
        *(_too_long(name) for name in prose[:1] if form.submit),
    ]


def _too_large(name: str, field: Control) -> Variation:
    most = number_in(field.limits.get("max"), _HUGE - 1)
    remark = f", where its maximum is {most:.10g}" if most != _HUGE - 1 else ""
    return _set("too_large", name, f"{most + 1:.10g}", remark)


def _too_long(name: str) -> Variation:
    text = _LONG_TEXT.strip()
    return Variation("too_long", {name: text}, f'"{name}" given {len(text)} characters')


def _takes_words(field: Control) -> bool:
    return field.kind in ("text", "textarea") and meaning_of(field) in _WORDS


def _set(kind: ProbeKind, name: str, text: str, remark: str = "") -> Variation:
    return Variation(kind, {name: text}, f'"{name}" given {text}{remark}')


def _emptied(name: str, field: Control) -> Variation:
    is_required = field.entry.is_required or "*" in field.entry.caption
    marked = "is marked" if is_required else "isn't marked"
    return Variation("empty", {name: ""}, f'"{name}", which {marked} as required, left empty')


def _says_end(field: Control) -> bool:
    return bool(IS_END.search(" ".join(about(field))))


def _in_wrong_order(fields: Mapping[str, Control], today: datetime) -> Iterator[Variation]:
    """Of two like fields side by side, where the second is called an end."""
    for (first, start), (second, end) in pairwise(fields.items()):
        if start.kind != end.kind or _says_end(start) or not _says_end(end):
            continue
        late = today.replace(hour=15, minute=0) + timedelta(days=45)
        early = late - timedelta(days=35, hours=4)
        if is_dated(start) and is_dated(end):
            given = {first: written(start, late), second: written(end, early)}
        elif start.kind == "number" and IS_START.search(" ".join(about(start))):
            given = {first: "9", second: "2"}
        else:
            continue
        said = " and ".join(f'"{name}" given {text}' for name, text in given.items())
        yield Variation("date_order" if is_dated(start) else "range_order", given, said)
        return


def _at_wrong_time(fields: Mapping[str, Control], today: datetime) -> Iterator[Variation]:
    """Only the requirement says whether a date should lie ahead, so both are tried."""
    days = [
        (name, field)
        for name, field in fields.items()
        if is_dated(field) and field.kind != "time" and meaning_of(field) != "time"
    ]
    if not days:
        return
    (first, start), (last, end), remark = days[0], days[-1], f" on {today:%Y-%m-%d}"
    said = " ".join(about(end))
    past = _set("past_date", first, written(start, today - timedelta(days=40)), remark)
    future = _set("future_date", last, written(end, today + timedelta(days=400)), remark)
    if IS_BIRTH.search(said):
        yield future
    else:
        yield from (future, past) if IS_PAST.search(said) else (past, future)
