"""Finding the forms on a page, with or without a `<form>`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...records.view import Control, View
from .. import words
from ..words import words_on
from .meanings import TEXT_KINDS, is_field, is_list, is_search

_MAX_CLIMB = 7
"""How many elements up from a button its fields may lie."""
_FEWEST_LIVE_FIELDS = 3


@dataclass(frozen=True)
class Form:
    root: int
    """The number of the element that holds it."""
    fields: tuple[Control, ...]
    submit: Control | None
    """None where each field takes effect as it is typed."""
    is_disabled: bool = False
    choices: tuple[tuple[Control, ...], ...] = ()
    """Rows of like buttons or cards, such as time slots, of which one is to be picked."""
    adders: tuple[Control, ...] = ()
    """Buttons that add an inner field's value to the form, as for tags."""

    @cached_property
    def named_fields(self) -> dict[str, Control]:
        """By names that outlast their values, and a reload."""
        counts, named = Counter[str](), {}
        for field in self.fields:
            name = name_of(field)
            counts[name] += 1
            named[name if counts[name] == 1 else f"{name} ({counts[name]})"] = field
        return named

    @property
    def name(self) -> str:
        """The same for the like forms of a list's rows."""
        first = next(iter(self.named_fields), "") or (
            self.choices and _without_numbers(self.choices[0][0].label)
        )
        button = _without_numbers(self.submit.label[:40]) if self.submit else "no button"
        return f"{button}: {str(first)[:40]}" if first else button

    @property
    def is_filled_in(self) -> bool:
        """As a form is that edits an item, or holds settings."""
        typed = [field for field in self.fields if field.kind in TEXT_KINDS]
        has_text = any(field.value for field in typed if field.kind in ("text", "textarea"))
        return has_text or (bool(typed) and all(field.value for field in typed))

    @property
    def is_search(self) -> bool:
        is_one_box = [field.kind in ("text", "search") for field in self.fields] == [True]
        return bool(is_one_box and self.submit and words.SEARCHES.search(words_on(self.submit)))

    def holds(self, control: Control) -> bool:
        frame = (self.submit or self.fields[0]).frame
        return control.frame == frame and self.root in control.layout.within


def name_of(field: Control) -> str:
    given = (field.limits.get(name) for name in ("placeholder", "name"))
    caption = _without_numbers(field.entry.caption).strip(" *:")
    return caption or next(filter(None, given), field.entry.widget or field.kind)


def _without_numbers(text: str) -> str:
    """A caption or a button may show a count or a price."""
    return " ".join(re.sub(r"\(?[$€£]?\d(?:[\d.,/]|-\d)*%?\)?", "", text).split())


def forms_in(view: View) -> list[Form]:
    found: list[Form] = []
    for frame in dict.fromkeys(control.frame for control in view.controls):
        controls = [c for c in view.controls if c.frame == frame and not c.layout.is_in_toast]
        layers = {control.layout.layer for control in controls}
        disabled = [c for c in view.disabled if not frame and c.layout.layer in layers]
        found += _Page(controls, disabled).forms()
    return found


def find_again(form: Form, view: View) -> Form | None:
    """The same form a step later. A wizard's next page is another."""
    alike = [
        other
        for other in forms_in(view)
        if other.name == form.name
        or (other.root == form.root and other.named_fields.keys() & form.named_fields.keys())
        or (other.submit and form.submit and not form.fields and _keeps_a_choice(form, other))
    ]
    alike = [other for other in alike if form.fields or _keeps_a_choice(form, other)]
    return min(alike, key=lambda other: other.root != form.root, default=None)


def _keeps_a_choice(form: Form, other: Form) -> bool:
    before = {control.label for group in form.choices for control in group}
    return any(control.label in before for group in other.choices for control in group)


def _strength(button: Control) -> int:
    """How surely it sends the fields near it, from 0 to 3."""
    said = words_on(button)
    if button.href or button.role == "tab" or button.entry.opens or button.entry.widget:
        return 0
    is_menu = button.layout.is_navigation and not words.TURNS_THE_PAGE.search(said)
    if words.SIGN_OUT.search(said) or (is_menu and not button.is_submit):
        return 0
    is_sent = bool(words.SUBMITS.search(said))
    if words.DESTROYS.search(said) or (words.LEAVES.search(said) and not is_sent):
        return 0
    if button.is_submit:
        return 3 if is_sent or words.ADDS.search(said) else 2
    if not button.is_button or len(button.label) > 40:
        return 0
    return 2 if is_sent else int(bool(words.ADDS.search(said) or words.SEARCHES.search(said)))


class _Page:
    def __init__(self, controls: Sequence[Control], disabled: Sequence[Control]) -> None:
        self._fields = [control for control in controls if is_field(control)]
        self._buttons = [c for c in controls if c.kind == "click" and not is_field(c)]
        self._disabled = disabled
        self._order = {control.ref: place for place, control in enumerate(controls)}
        self._groups = list(_choice_groups(self._buttons))

    def forms(self) -> Iterator[Form]:
        by_root: dict[int, list[Control]] = defaultdict(list)
        in_a_group = {c.ref for group in self._groups if len(group) > 2 for c in group}
        for button in [*self._buttons, *self._disabled]:
            if _strength(button) and button.ref not in in_a_group and (root := self._root(button)):
                by_root[root].append(button)
        submits = {root: max(reversed(buttons), key=_strength) for root, buttons in by_root.items()}
        taken = set[str]()
        for root, submit in submits.items():
            inner = [b for r, b in submits.items() if r != root and root in b.layout.within]
            form = Form(
                root,
                tuple(self._fields_for(submit, root)),
                submit,
                is_disabled=submit in self._disabled,
                choices=self._groups_in(root),
                adders=tuple(b for b in inner if words.ADDS.search(words_on(b))),
            )
            # Beside a page's filters, such a button only opens the real form.
            is_loose = not (submit.is_submit or submit.layout.layer or form.is_disabled)
            if is_loose and _strength(submit) == 1 and all(map(is_list, form.fields)):
                continue
            taken |= {field.ref for field in form.fields}
            yield form
        loose = [f for f in self._fields if f.ref not in taken and not is_filter(f)]
        if len(loose) >= _FEWEST_LIVE_FIELDS and (shared := common_ancestors(loose)):
            yield Form(shared[-1], tuple(loose), None)

    def _root(self, button: Control) -> int | None:
        layout = button.layout
        if button.is_submit and layout.form:
            has_parts = self._fields_for(button, layout.form) or self._groups_in(layout.form)
            return layout.form if has_parts else None
        said, is_disabled = words_on(button), button in self._disabled
        goes_on = words.GOES_ON.search(said)
        is_whole = _strength(button) > 1 or (layout.layer and len(said.split()) > 1)
        is_waiting = is_disabled or layout.layer or words.TURNS_THE_PAGE.search(said)
        nearest = None
        for climbed, root in enumerate(reversed(layout.within[-_MAX_CLIMB:])):
            fields = self._fields_for(button, root)
            place = self._order.get(button.ref, len(self._order))
            is_after = any(self._order[field.ref] < place for field in fields)
            if is_after or (fields and _strength(button) > 1 and climbed < 5):
                # A dialog's or a wizard's last button sends all of it, and not just its last row.
                nearest = nearest or root
                if climbed or not (layout.layer and self._is_last(button)):
                    return root if is_whole or climbed < 4 or is_disabled else None
            elif goes_on and is_waiting and self._groups_in(root):
                return root
            if root in (layout.layer, layout.form):
                break
        return nearest

    def _is_last(self, button: Control) -> bool:
        others = (b for b in self._buttons if b.layout.layer == button.layout.layer)
        place = self._order.get(button.ref, -1)
        return not any(_strength(b) and self._order[b.ref] > place for b in others)

    def _fields_for(self, button: Control, root: int) -> list[Control]:
        """A list's filters are no part of the form for a new item."""
        takes_filters = button.is_submit or words.SEARCHES.search(words_on(button))
        return [
            field
            for field in self._fields
            if root in field.layout.within
            and field.layout.layer == button.layout.layer
            and field.layout.form in (button.layout.form, None)
            and (takes_filters or not is_filter(field))
        ]

    def _groups_in(self, root: int) -> tuple[tuple[Control, ...], ...]:
        return tuple(group for group in self._groups if root in group[0].layout.within)


def is_filter(field: Control) -> bool:
    """Whether it narrows or orders what the page shows."""
    if field.kind == "select" or field.entry.widget == "list":
        shown = field.options[0] if field.options else field.label
        return any(map(words.SORTS.search, (shown, field.entry.caption))) or is_search(field)
    return is_search(field)


def common_ancestors(controls: Sequence[Control]) -> list[int]:
    columns = zip(*(control.layout.within for control in controls), strict=False)
    return [column[0] for column in columns if len(set(column)) == 1]


def _choice_groups(buttons: Sequence[Control]) -> Iterator[tuple[Control, ...]]:
    groups: dict[object, list[Control]] = defaultdict(list)
    for button in buttons:
        said, layout = words_on(button), button.layout
        code = tuple(h.key for h in button.handlers if h.is_own and h.event == "click")
        is_command = len(said) < 30 and (words.DESTROYS.search(said) or words.LEAVES.search(said))
        if button.entry.widget == "day":
            groups[layout.group].append(button)
        elif not (
            layout.is_navigation
            or button.href
            or button.role == "tab"
            or button.entry.opens
            or is_command
        ):
            groups[layout.within[-1:], code, button.tag].append(button)
    for key, group in groups.items():
        has_code = isinstance(key, int) or any(h.is_own for h in group[0].handlers)
        # Different commands side by side share no code, or else have no listener at all.
        if len(group) > (1 if has_code else 2) and not all(map(_strength, group)):
            yield tuple(group)
