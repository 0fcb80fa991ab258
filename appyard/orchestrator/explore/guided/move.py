"""One thing that could be done on a page, and what it might set off."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...code import Piece
from ...records.actions import Action
from ...records.view import Control, Handler
from ..forms.form import Form
from ..forms.meanings import is_field
from ..jobs import Job

Plan = Callable[[int], Sequence[Action] | Job[object]]
"""The actions of a move, given how often it has been tried."""


def once(*actions: Action) -> Plan:
    return lambda _: actions


def on(handlers: Sequence[Handler], *events: str, own: bool = False) -> list[Handler]:
    return [h for h in handlers if h.event in events and (h.is_own or not own)]


def family_of(control: Control) -> str:
    """The same for controls that share their code or, with no code of the app's, look alike."""
    own = [handler for handler in control.handlers if handler.is_own]
    keys = sorted({handler.key for handler in own if handler.counter is not None})
    looks = [*sorted({handler.key for handler in own}), control.role, control.family]
    return f"{control.kind} {' '.join(keys or looks)}"


def completing(form: Form) -> str:
    """The name of that move. One form often serves both for a new item and to edit one."""
    return f"complete {form.name}{', filled in' * form.is_filled_in}"


@dataclass(frozen=True)
class Move:
    gesture: str
    plan: Plan = field(compare=False)
    causes: Sequence[Handler | Piece] = ()
    control: Control | None = None
    weight: float = 1
    """How much a first try is worth, apart from the code that it may run."""
    form: Form | None = None
    """The one that it completes."""
    part_of: Form | None = None
    url: str | None = None
    """The app's own address that it leads to."""
    route: str | None = None

    @property
    def is_submit(self) -> bool:
        """A click on a form's button, with the fields as they are."""
        return bool(self.part_of and self.control and self.part_of.submit is self.control)

    @cached_property
    def family(self) -> str:
        if self.route is not None:
            return f"{self.gesture} to {self.route}"
        if self.form:
            return completing(self.form)
        return f"{self.gesture} {family_of(self.control)}" if self.control else self.gesture

    @cached_property
    def name(self) -> str:
        """The same on every page, so that a menu which they share is tried once."""
        if not (control := self.control):
            return self.family
        if self.url:
            own = sorted(h.key for h in control.handlers if h.is_own and h.counter is not None)
            return f"click to {self.url} {' '.join(own)}"
        if control.entry.widget == "day":
            return self.family
        which = control.label[:30] if control.kind != "region" else ""
        if is_field(control) and control.entry.widget not in ("radio", "toggle"):
            # A list's label is its value, which changes.
            which = control.entry.caption or ("" if control.entry.widget else which)
        return f"{self.family}: {which or control.selector} {control.href}"
