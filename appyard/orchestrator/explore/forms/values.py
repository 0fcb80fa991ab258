"""What to put in a field."""

import math
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ...records.view import Control, View
from .meanings import (
    DATE_FORMATS,
    IS_BIRTH,
    IS_END,
    IS_PAST,
    TEXT_KINDS,
    about,
    is_search,
    is_slider,
    meaning_of,
    opens_a_calendar,
)
from .page_words import passage, search_words
from .rules import Rules, matching

PASSWORD = "Sample-pass-123!"
_FIRST = ("Robin", "Morgan", "Sasha", "Noor", "Elia", "Kim", "Remy", "Toni")
_LAST = ("Sample", "Tester", "Example", "Trial", "Proof")
_BY_MEANING = {
    "pin": ("4829", "482913"),
    "code": ("482913", "123456"),
    "password": (PASSWORD,),
    "image": ("https://example.com/picture.jpg",),
    "url": ("https://example.com/page", "https://example.org"),
    "phone": ("2025550143", "+12025550143", "13800138000", "(202) 555-0143", "090-1234-5678"),
    "colour": ("#3366cc", "#e04040"),
    "postcode": ("10115", "100080", "100-0001", "SW1A 1AA"),
    "cvc": ("123",),
    "expiry": ("12/39",),
    "card": ("4242424242424242",),
    "coupon": ("SAVE10",),
    "age": ("30", "45"),
    "number": ("25", "3", "120"),
    "street": ("12 Sample Street", "7 Example Road"),
    "city": ("London", "New York", "Tokyo"),
    "country": ("United States", "France"),
    "tags": ("work, home", "ideas"),
    "json": ('{"name": "Sample", "items": [1, 2]}',),
}
_THINGS = ("plan", "review", "report", "checklist", "outing", "workshop", "order")
_KINDS = (
    "Weekly",
    "Garden",
    "Harbour",
    "Orchard",
    "Lantern",
    "Meadow",
    "Winter",
    "Copper",
    "Maple",
)
_PROSE = "Some notes on what to bring, who is coming and when to start. "
_RICH = (
    "# Weekly plan\n\nSome **bold**, *italic* and `code`, with a [link](https://example.com).\n\n"
    "- One\n- Two\n\n1. First\n2. Second\n\n> A quote\n\n```js\nlet a = 1;\n```\n\n"
    "| A | B |\n|---|---|\n| 1 | 2 |\n\n---\n![picture](https://example.com/a.png) #tag"
)
_ODD_TEXT = ("", '<b>Tom & "Jerry\'s"</b> é漢😀', "long text " * 30)
_ODD_NUMBERS = ("-1", "", "0", "999999999")
_EXAMPLE = re.compile(
    r"(?:\be\.?g\b\.?|example|\btry\b|\bex\b\.?|z\. ?B\.|\bej\b\.?|例如?|예)"
    r"[:\uff1a,\s]+[\"']?([^,\"')]+)",
    re.IGNORECASE,
)
_IS_A_SAMPLE = re.compile(r"[A-Z]{0,5}[-#+( ]?\d[\dA-Z\-/ :.()]*")
_DATE_LETTERS = {"yyyy": "%Y", "aaaa": "%Y", "jjjj": "%Y", "mm": "%m", "dd": "%d", "tt": "%d"}


def number_in(text: str | None, default: float) -> float:
    try:
        return float(text or "") if abs(float(text or "")) < 1e15 else default
    except ValueError:
        return default


def is_dated(field: Control) -> bool:
    is_typed = field.kind == "text" and meaning_of(field) in ("date", "time")
    return field.kind in DATE_FORMATS or opens_a_calendar(field) or is_typed


def written(field: Control, moment: datetime) -> str:
    """As the field takes a date or a time."""
    shape = field.limits.get("placeholder", "").lower()
    if field.kind == "text" and re.fullmatch(
        r"([a-z]{2}|[a-z]{4})([-/.]([a-z]{2}){1,2}){1,2}", shape
    ):
        return re.sub("[a-z]+", lambda m: moment.strftime(_DATE_LETTERS.get(m[0], "%y")), shape)
    kind = "time" if field.kind == "text" and meaning_of(field) == "time" else field.kind
    return moment.strftime(DATE_FORMATS.get(kind, DATE_FORMATS["date"]))


@dataclass(frozen=True)
class Values:
    today: datetime
    serial: int = 0
    """Each gives other names and titles, as an app may refuse one that it has."""
    own_text: str = ""
    """The last that the app accepted."""

    def searches(self, view: View) -> list[str]:
        """Words that should be found, in the other case."""
        return [word.swapcase() for word in search_words(view, self.own_text)]

    def valid(self, field: Control, view: View, attempt: int) -> str:
        """For a field that stands alone. It differs from what the field holds."""
        choices = self.choices(field, view, Rules())
        if field.kind == "textarea" and not meaning_of(field):
            choices = [_RICH, *choices]
        text = choices[attempt % len(choices)]
        return choices[(attempt + 1) % len(choices)] if text == field.value else text

    def odd(self, field: Control, view: View, attempt: int) -> str:
        if field.kind not in TEXT_KINDS:
            return self.valid(field, view, attempt + 2)
        choices = _ODD_NUMBERS if field.kind == "number" else _ODD_TEXT
        return choices[attempt % len(choices)]

    def choices(self, field: Control, view: View, rules: Rules) -> list[str]:
        """The likeliest first."""
        limits = field.limits
        if is_dated(field):
            return self._dates(field, rules)
        if field.kind == "number" or is_slider(field):
            return [*self._numbers(field, rules), *filter(str.isdecimal, rules.examples)]
        rules = replace(
            rules,
            shortest=max(rules.shortest, min(int(number_in(limits.get("minlength"), 0)), 2000)),
            longest=max(min(rules.longest, int(number_in(limits.get("maxlength"), 2000))), 1),
        )
        meaning, usual = meaning_of(field), self._texts(field, view)
        if rules.wants_digits and meaning != "password":
            digits = [re.sub(r"\D", "", text) for text in usual]
            fitting = [d for d in digits if d and rules.shortest <= len(d) <= rules.longest]
            usual = [*fitting, ("482913" * 9)[: rules.shortest or 4], *usual]
        elif rules.wants_one_word and meaning not in ("password", "email"):
            usual = [re.sub(r"[^a-z]", "", usual[0].lower()) or "sample", *usual]
        elif meaning == "number" and (rules.low or rules.high):
            usual = [*self._numbers(field, rules), *usual]
        if field.entry.widget == "box":
            return [*rules.examples, *usual]
        fitted = [_fitted(text, rules) for text in usual]
        made = matching(limits["pattern"]) if "pattern" in limits else None
        known = [text for text in (*rules.examples, made) if text]
        is_guess = meaning in ("coupon", "code", "pin") or (made and meaning in ("", "slug"))
        ordered = [*known, *fitted] if is_guess else [fitted[0], *known, *fitted[1:]]
        return list(dict.fromkeys(ordered))

    def title(self, offset: int = 0) -> str:
        number = self.serial + offset
        return f"{_KINDS[number % len(_KINDS)]} {_THINGS[number % len(_THINGS)]}"

    def _texts(self, field: Control, view: View) -> list[str]:
        meaning, placeholder = meaning_of(field), field.limits.get("placeholder", "")
        first, last = _FIRST[self.serial % len(_FIRST)], _LAST[self.serial % len(_LAST)]
        own = {
            "email": (f"{first}.{last}{self.serial}@example.com".lower(),),
            "username": (f"{first}{last[:4]}{self.serial}".lower(), f"{first}{last}".lower()),
            "slug": (self.title().lower().replace(" ", "_"), f"AB{self.serial + 1000}"),
            "year": (str(self.today.year - 1),),
            "first_name": (first,),
            "last_name": (last,),
            "person": (f"{first} {last}",),
        }
        example = _EXAMPLE.search(placeholder) or _EXAMPLE.search(field.entry.caption)
        shown = [example[1].strip(" .…")] if example else []
        shown += [placeholder] if _IS_A_SAMPLE.fullmatch(placeholder) else []
        shown = [text for text in shown if re.search(r"[^\W0]", text)]
        if is_search(field):
            return [self.searches(view)[0], "zzzz", "e", ""]
        if usual := own.get(meaning) or _BY_MEANING.get(meaning):
            is_free = meaning in ("slug", "coupon", "city", "number", "tags")
            return [*shown, *usual] if is_free else [*usual, *shown]
        titles = [self.title(offset) for offset in (0, 20, 40)]
        if field.kind == "textarea":
            texts = [f"{titles[0]}: {_PROSE}#ideas", f"{titles[1]}: {_PROSE * 4}".strip()]
        else:
            # An example of a name is often one that the app already has.
            is_name = re.search(r"name|title", " ".join(about(field)[:-1]), re.IGNORECASE)
            texts = [*titles[:1], *shown, *titles[1:]] if is_name else [*shown, *titles]
        # A page may ask for its own text back, as a confirmation or an exercise does.
        if re.search(r"\btyp(e|ing)\b", " ".join(about(field)), re.IGNORECASE):
            texts.insert(1, passage(view))
        return [*texts, "25"]

    def _dates(self, field: Control, rules: Rules) -> list[str]:
        said = " ".join(about(field))
        is_end = bool(IS_END.search(said))
        today = self.today.replace(hour=10 + self.serial % 5 + is_end * 2, minute=0, tzinfo=None)
        # On a Tuesday, as many apps close at weekends.
        soon = 2 + (-1 - today.weekday()) % 7 + 7 * (self.serial % 2)
        later = 3 if field.kind != "month" else 93
        days = [day + is_end * later for day in (soon, soon + 2, -10 * later, 45)]
        days.insert(3, is_end * 1)
        if IS_BIRTH.search(said):
            days = [-365 * 30, -365 * 3]
        elif rules.wants_past or IS_PAST.search(said) or field.kind == "month":
            days = [days[2] if field.kind == "month" else -3 + is_end * 2, 0, *days]
        texts = [written(field, today + timedelta(days=n)) for n in days]
        if field.kind not in DATE_FORMATS:
            return list(dict.fromkeys(texts))
        if field.kind == "time":
            texts += [written(field, today + timedelta(hours=n)) for n in (4, -1)]
        low, high = field.limits.get("min", ""), field.limits.get("max", "~")
        allowed = [text for text in texts if low <= text <= high]
        return list(dict.fromkeys(allowed)) or [low or high]

    def _numbers(self, field: Control, rules: Rules) -> list[str]:
        limits, slides = field.limits, is_slider(field)
        low = number_in(limits.get("min"), 0 if slides else 1)
        high = number_in(limits.get("max"), 100 if slides else math.inf)
        step = abs(number_in(limits.get("step"), 1)) or 1
        if slides:
            wanted = [low + (high - low) * share for share in (0.6, 0, 1)]
        else:
            shown = re.search(r"\d+(\.\d+)?", limits.get("placeholder", "").replace(",", ""))
            usual = {"age": 30, "year": self.today.year - 1, "number": 25}.get(meaning_of(field), 3)
            first = number_in(field.value, 0) or number_in(shown and shown[0], 0) or usual
            first *= 4 if IS_END.search(" ".join(about(field))) and not field.value else 1
            wanted = [first, first + step * 2, 1, 120]
            if rules.low is not None and rules.high is not None:
                wanted.insert(0, (rules.low + rules.high) / 2)
            elif rules.low is not None or rules.high:
                wanted.insert(0, rules.high / 2 if rules.high else (rules.low or 0) + 1)
        steps = (round((min(max(number, low), high) - low) / step) for number in wanted)
        return list(dict.fromkeys(f"{min(low + n * step, high):.10g}" for n in steps))


def _fitted(text: str, rules: Rules) -> str:
    if 0 < len(text) < rules.shortest:
        filler = f" {_PROSE}" if " " in text else text
        text = (text + filler * (rules.shortest // len(filler) + 1))[: rules.shortest + 2].strip()
    return text[: rules.longest]
