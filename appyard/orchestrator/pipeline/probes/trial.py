"""A visit of its own, in which a form is found again and sent. It adds no coverage."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...browser.session import Session
from ...explore.explorer import Explorer
from ...explore.forms.completion import Completion
from ...explore.forms.filler import Filler
from ...explore.forms.form import Form, forms_in
from ...explore.jobs import Task
from ...records.actions import Action, OnElement
from ...records.trace import Observation, Step
from ...records.view import View
from .ways import Hop, Way


@dataclass
class Budget:
    steps: int


@dataclass
class Trial:
    session: Session
    view: View
    _filler: Filler
    _budget: Budget
    seen: list[Observation] = field(default_factory=list)
    """Those of the last form that it completed."""

    async def act(self, action: Action) -> Observation:
        self._budget.steps -= 1
        seen = await self.session.perform(action, Explorer.patience)
        self.view = seen.view or self.view
        return seen

    async def follow(self, way: Way, name: str) -> Form | None:
        """Stops as soon as the form shows, or at a hop that can't be made."""
        for hop in way.hops:
            if self._form(name) or self._budget.steps <= 0 or not await self._repeat(hop):
                break
        return self._form(name)

    async def complete(
        self, form: Form, given: Mapping[str, str], like: Completion, *, mends: bool = False
    ) -> Completion:
        """With the options that `like` chose, as they may decide what a wizard asks next."""
        job = self._filler.complete(form, self.view, given, mends=mends, variant=like.variant)
        task, self.seen = Task(job), []
        while action := task.next(self.seen[-1] if self.seen else None):
            self.seen.append(await self.act(action))
        assert task.result
        return task.result

    async def has_stored(self, text: str) -> bool:
        """True also where that can't be told."""
        stored = await self.session.storage(with_databases=True)
        per_tab = await self.session.evaluate("Object.values(sessionStorage)")
        return stored is None or text in json.dumps(stored, ensure_ascii=False) + per_tab

    def _form(self, name: str) -> Form | None:
        return next((form for form in forms_in(self.view) if form.name == name), None)

    async def _repeat(self, hop: Hop) -> bool:
        if not (done := hop.completion):
            await self.act(self._aimed(hop.step))
        elif form := self._form(done.name):
            await self.complete(form, done.given, done, mends=done.is_plain)
        return bool(not done or form) and not self.view.is_blank

    def _aimed(self, step: Step) -> Action:
        """On a shorter way, the same control may lie elsewhere."""
        action, was = step.action, step.target
        if not (was and isinstance(action, OnElement)):
            return action
        alike = [c for c in self.view.controls if (c.label, c.tag) == (was.label, was.tag)]
        best = min(alike, key=lambda control: control.selector != was.selector, default=was)
        return action.model_copy(update={"selector": best.selector})
