"""Following whether the user is signed in, whoever drives."""

from dataclasses import dataclass
from typing import Literal

from ..records.actions import StartOver, SwitchUser
from ..records.trace import Step
from ..records.view import Control, View
from . import words
from .forms.form import Form, forms_in
from .forms.meanings import meaning_of
from .words import words_on

Door = Literal["sign_up", "sign_in"]


def door_of(form: Form) -> Door | None:
    """None for any other form, such as one that changes a password or stores it."""
    meanings = [meaning_of(field) for field in form.fields]
    said = words_on(form.submit) if form.submit else ""
    has_secret = any(field.kind == "password" for field in form.fields)
    if words.SIGN_IN.search(said) and (has_secret or {"email", "username", "pin"} & {*meanings}):
        return "sign_in"
    if not (has_secret and form.submit):
        return None
    if words.SIGN_UP.search(said):
        return "sign_up"
    if not {"email", "username"} & {*meanings} or not words.GOES_ON.search(said):
        return "sign_in" if len(meanings) <= 2 and words.ENTERS.search(said) else None
    return "sign_up" if len(meanings) > 2 else "sign_in"


def signs_out(control: Control) -> bool:
    said = f"{words_on(control)} {control.href or ''}"
    return control.kind == "click" and bool(words.SIGN_OUT.search(said.strip()))


def leads_to(control: Control) -> Door | None:
    if control.kind != "click" or len(control.label) > 60:
        return None
    # "Have an account? Sign in" and "No account? Sign up" end in what they do.
    said = words_on(control).rpartition("?")[2] or control.label
    if words.SIGN_IN.search(said):
        return "sign_in"
    return "sign_up" if words.SIGN_UP.search(said) else None


@dataclass
class Signing:
    is_inside: bool = False
    has_been_inside: bool = False
    has_met_a_door: bool = False
    entries: int = 0
    _has_knocked: bool = False
    """A door's form was filled in, or a mailed link may be followed."""
    _is_at_door: bool = False

    @property
    def signed_in(self) -> bool | None:
        return self.has_been_inside if self.has_met_a_door else None

    def note(self, step: Step, view: View) -> None:
        doors = [form for form in forms_in(view) if door_of(form)]
        has_exit = any(map(signs_out, view.controls))
        was_at_door, self._is_at_door = self._is_at_door, bool(doors)
        self.has_met_a_door |= bool(doors)
        was_inside, target = self.is_inside, step.target
        if doors:
            self._has_knocked = any(
                all(f.value for f in d.fields if f.kind in ("password", "email")) for d in doors
            )
        if isinstance(step.action, StartOver | SwitchUser):
            self.is_inside = self._has_knocked = False
        if has_exit:
            self.is_inside = self.has_met_a_door
        elif doors or (target and signs_out(target) and step.outcome == "done"):
            self.is_inside = False
            self._has_knocked &= bool(doors)
        elif self._has_knocked and not view.is_blank:
            has_left = (
                was_at_door and target and (target.href or words.LEAVES.search(words_on(target)))
            )
            is_asked = any(leads_to(control) == "sign_in" for control in view.controls)
            awaits_mail = words.CHECK_MAIL.search(view.dom) or (step.mail and not view.controls)
            self._has_knocked = not has_left and step.action.action not in ("open", "back")
            self.is_inside |= self._has_knocked and not (is_asked or awaits_mail)
        self._has_knocked &= not self.is_inside
        self.has_been_inside |= self.is_inside
        self.entries += self.is_inside and not was_inside
