"""Getting through an app's sign-in, staying in, and coming back as someone else."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import unescape

from ...records.app import Account
from ...records.text import decode
from ...records.view import View
from ...states.outline import visible
from ..forms.accounts import accounts_in, accounts_in_code, entries_for
from ..forms.filler import Filler
from ..forms.form import Form, forms_in
from ..forms.meanings import is_list, is_radio, meaning_of
from ..jobs import Job
from ..signing import Signing, door_of, leads_to, signs_out
from .move import Move

_README = re.compile(r"(^|/)[^/]*(readme|guide|demo|credentials)[^/]*\.(md|txt)$", re.IGNORECASE)
_NEEDS_ANOTHER_USER = re.compile(r"\b(un)?follow|friend|invite|notification|recipient", re.I)
_CALLS_SIGN_OUT = re.compile(r"(sign|log)_?(out|off)\w*\(", re.IGNORECASE)
_INLINE = re.compile(r"\n</?(span|b|strong|code|em|kbd|td|th)\b.*")
_URGENT = 20
_MOST_ENTRIES = 4
_FEWEST_STEPS_LEFT = 8


@dataclass
class _Key:
    account: Account
    username: str | None = None
    """For an account of our own, beside its e-mail address."""
    uses: int = 0
    has_failed: bool = False


class Doorman:
    def __init__(
        self,
        filler: Filler,
        signing: Signing,
        given: Sequence[Account],
        files: Mapping[str, bytes],
        steps: int,
    ) -> None:
        self._filler, self._signing, self._steps = filler, signing, steps
        self._offered = [_Key(account) for account in given]
        """By the manifest or the page. These come before signing up."""
        texts = (decode(data) for path, data in files.items() if _README.search(path))
        written = [*accounts_in_code(filler.source_lines), *accounts_in("\n".join(texts))]
        self._written = [_Key(account) for account in written]
        self._own: list[_Key] = []
        self._sign_ups = 0
        self._has_roles = False
        self._can_sign_up = False
        self._asked: Counter[str] = Counter()
        self._exits: set[str] = set()
        self._entered_at = 0
        self._was_inside = False
        self._is_leaving = False

    def see(self, view: View, step: int, last: Move | None, *, is_idle: bool) -> bool:
        """Before each choice. Returns whether another user's visit has just begun."""
        is_inside, was_inside = self._signing.is_inside, self._was_inside
        self._was_inside = is_inside
        if is_inside and not was_inside:
            self._entered_at = step
        if was_inside != is_inside:
            self._asked.clear()
        if was_inside and not is_inside and last and not last.form and last.gesture == "click":
            self._exits.add(last.name)
        doors = {door_of(form) for form in forms_in(view)}
        if "sign_in" in doors:
            text = re.sub(
                r"(?m)^<.*\n", "", _INLINE.sub("\0", visible(view.dom)).replace("\0\n", " ")
            )
            known = {key.account for key in self._offered}
            shown = accounts_in(unescape(text.replace("\0", "")))
            self._offered += [_Key(account) for account in shown if account not in known]
        if doors - {None}:
            self._can_sign_up |= "sign_up" in {*doors, *map(leads_to, view.controls)}
        self._is_leaving = is_inside and self._has_stayed_enough(step, is_idle=is_idle)
        return is_inside != was_inside

    def adjust(self, move: Move, worth: float) -> float:
        """What a move is worth, given which side of the door we want to be on."""
        if self.is_exit(move):
            return _URGENT / (1 + self._asked[move.name]) ** 2 if self._is_leaving else worth * 0.01
        door = door_of(move.form) if move.form else move.control and leads_to(move.control)
        if not door or move.gesture not in ("click", "complete") or move.is_submit:
            return worth
        if self._signing.is_inside:
            return worth * 0.1 if move.form else worth
        if door == "sign_in" and not move.form and not self._signing.has_met_a_door:
            return worth + _URGENT / 2 / (1 + self._asked[move.name]) ** 3
        if door != self._wanted():
            return worth * 0.1
        return worth + _URGENT * (2 if move.form else 1) / (1 + self._asked[move.name]) ** 3

    def note(self, move: Move) -> None:
        self._asked[move.name] += 1

    def is_exit(self, move: Move) -> bool:
        control, code = move.control, self._filler.code
        if not (control and self._signing.is_inside) or move.gesture != "click":
            return False
        own = [h for h in control.handlers if h.is_own and h.event == "click"]
        texts = [f"{name}(" for handler in own for name in handler.calls]
        if code:
            texts += [f"{name}(" for handler in own for name in code.names_of(handler)]
            texts += [code.text(piece) for handler in own for piece in code.bodies(handler)]
        is_known = move.name in self._exits or signs_out(control)
        return is_known or any(map(_CALLS_SIGN_OUT.search, texts))

    def pass_through(self, form: Form, view: View) -> Job[object]:
        if door_of(form) == "sign_up":
            self._sign_ups += 1
            self._has_roles |= any(is_list(f) or is_radio(f) for f in form.fields)
            done = yield from self._filler.complete(form, view)
            typed = {
                meaning_of(field): done.entered[name]
                for name, field in reversed(form.named_fields.items())
                if name in done.entered
            }
            user, password = typed.get("email") or typed.get("username"), typed.get("password")
            if done.is_accepted and user and password:
                account = Account(user=user, password=password)
                self._own.append(_Key(account, typed.get("username"), uses=self._signing.is_inside))
        elif key := self._next_key():
            key.uses += 1
            entries = entries_for(form, key.account, key.username)
            done = yield from self._filler.complete(form, view, entries, mends=False)
            key.has_failed = not done.is_accepted
            self._asked.clear()
        else:
            yield from self._filler.complete(form, view)
        return None

    def _next_key(self) -> _Key | None:
        keys = [key for key in [*self._offered, *self._own, *self._written] if not key.has_failed]
        # Once one of a README's accounts has failed, the rest were most likely never seeded either.
        if any(key.has_failed for key in self._written):
            keys = [key for key in keys if key not in self._written or key.uses]
        return min(keys, key=lambda key: key.uses, default=None)

    def _wanted(self) -> str:
        key, needed = self._next_key(), 1 + self._needs_another_user()
        if key and not key.uses and (key not in self._written or self._own):
            return "sign_in"
        is_due = len(self._own) < needed and self._sign_ups <= needed
        return (
            "sign_up"
            if self._can_sign_up and (is_due or not key) and self._sign_ups < 4
            else "sign_in"
        )

    def _needs_another_user(self) -> bool:
        has_met_one = any(key.uses and not key.has_failed for key in self._written)
        is_social = any(map(_NEEDS_ANOTHER_USER.search, self._filler.source_lines))
        return (self._has_roles or is_social) and not has_met_one

    def _has_stayed_enough(self, step: int, *, is_idle: bool) -> bool:
        left, entries = self._steps - self._entered_at, self._signing.entries
        if entries >= _MOST_ENTRIES or self._steps - step < _FEWEST_STEPS_LEFT:
            return False
        others = sum(not key.uses for key in self._offered)
        others += self._can_sign_up and len(self._own) < 1 + self._needs_another_user()
        # With nobody else to be, it signs out and in again once, near the end.
        has_returned = any(door_of(c.form) == "sign_in" for c in self._filler.completions)
        share = 0.6 if others == 1 else 1 / others if others else 0.8
        is_due = is_idle or step - self._entered_at > left * min(share, 0.8)
        return is_due and bool(others or entries == 1 or not has_returned)
