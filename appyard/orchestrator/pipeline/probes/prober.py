"""Running the probes, form by form in turn, until their steps run out."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...browser import auditing
from ...explore import words
from ...explore.forms.answers import changes_between
from ...explore.forms.completion import Completion
from ...explore.forms.form import Form, forms_in
from ...explore.forms.meanings import TEXT_KINDS
from ...explore.signing import door_of
from ...explore.visit import Visit
from ...records.actions import Navigate
from ...records.result import AdjustmentKind, Finding
from ...records.run_folder import AppFolder
from ...records.view import View
from .outcomes import Outcomes, shows
from .subjects import Subject, subjects_among
from .trial import Budget, Trial
from .variations import MARKED_TEXT, Variation, variations
from .ways import Way, Ways

_SHORTEST_TRACEABLE = 8


class Prober:
    def __init__(self, visit: Visit, folder: AppFolder, steps: int) -> None:
        self.ways = Ways(visit)
        self._outcomes = Outcomes(folder)
        self.probes = self._outcomes.probes
        self.findings: list[Finding] = []
        self._visit, self._budget = visit, Budget(steps)

    async def finish(self) -> None:
        if self._budget.steps <= 0:
            return
        queue = deque(subjects_among(self.ways.hops))
        while queue and self._budget.steps > 0:
            subject = queue.popleft()
            await (self._vary if subject.way else self._begin)(subject)
            if subject.left:
                queue.append(subject)
        if queue:
            names = ", ".join(f'"{subject.name}"' for subject in queue)
            self._say(f"`probe_steps` ran out before all the probes of {names}")
        self.probes.sort(key=lambda probe: probe.step)

    def _say(self, detail: str) -> None:
        self._visit.log.adjust(AdjustmentKind.AUDIT, detail)

    @asynccontextmanager
    async def _at(self, subject: Subject) -> AsyncIterator[tuple[Trial, Form] | None]:
        way, visit = subject.way, self._visit
        session = await visit.sandbox.session.copy(subject.storage)
        self._budget.steps -= 1
        try:
            view = await auditing.load(session, way.url) if session and way else None
            trial = Trial(session, view, visit.filler, self._budget) if session and view else None
            form = await trial.follow(way, subject.name) if trial and way else None
            yield (trial, form) if trial and form else None
        finally:
            if session:
                await session.close()

    async def _begin(self, subject: Subject) -> None:
        """Valid values must work here too, or a refusal would say nothing of an odd one."""
        visit, storages = self._visit, [subject.hop.storage]
        if visit.sandbox.deployment.keeps_real_time:
            # A server may since have ended the session of that time.
            storages.append(await visit.sandbox.session.storage())
        for way in self.ways.to(subject.hop):
            for storage in storages:
                subject.way, subject.storage = way, storage
                async with self._at(subject) as found:
                    if found and await self._send_valid(subject, *found):
                        return
        self._say(f"\"{subject.name}\" couldn't be completed again, so it wasn't probed")

    async def _send_valid(self, subject: Subject, trial: Trial, form: Form) -> bool:
        """Lists the probes that are left, if the form took valid values."""
        before = trial.view
        is_inner = any(form.submit in outer.adders for outer in forms_in(before))
        done = await trial.complete(form, {}, subject.first, mends=True)
        if not done.is_accepted or trial.view.is_blank:
            return False
        after, has_written = trial.view, any(seen.events.writes for seen in trial.seen)
        texts = (text for text in done.entered.values() if len(text) >= _SHORTEST_TRACEABLE)
        shown = next((t for t in texts if shows(after, t[:40]) and not shows(before, t[:40])), "")
        is_last = form.submit and not words.TURNS_THE_PAGE.search(form.submit.label)
        # A button that adds a tag or a row leaves saving, and most checks, to the form around it.
        if is_inner and not shown:
            return True
        if not is_inner or len(form.fields) > 1:
            subject.left += variations(form, self._visit.filler.today)
        if not done.is_edit and is_last and any(f.kind in TEXT_KINDS for f in form.fields):
            await self._send_again(subject, trial, before, done)
        if is_inner or not is_last or door_of(form):
            return True
        if shown:
            await self._reload(subject, trial, after, shown[:40], has_written=has_written)
        elif done.is_edit:
            await self._reload_fields(subject, trial, form, done, has_written=has_written)
        return True

    async def _send_again(
        self, subject: Subject, trial: Trial, start: View, first: Completion
    ) -> None:
        """Without loading the page, which may keep its data only in memory."""
        assert subject.way
        if trial.view.url != start.url:
            await trial.act(Navigate(action="back"))
        hops = [hop for hop in subject.way.hops if hop.source.url == subject.hop.source.url]
        is_same_document = not any(seen.events.loaded for seen in trial.seen)
        if (is_same_document or self._visit.sandbox.deployment.keeps_real_time) and (
            form := await trial.follow(Way(start.url, hops), subject.name)
        ):
            done = await trial.complete(form, first.entered, first)
            if done.entered == first.entered:
                example = next(iter(done.entered.values()), "")[:60]
                said = f'sent twice with the same values, such as "{example}"'
                await self._outcomes.note_answer(
                    subject, trial, Variation("duplicate", {}, said), done
                )

    async def _reload(
        self, subject: Subject, trial: Trial, before: View, text: str, *, has_written: bool
    ) -> None:
        """It may be kept where the page doesn't show it at first, which is no outcome."""
        self._budget.steps -= 1
        if not (after := await auditing.load(trial.session, before.url)):
            return
        said, changes = f'"{text}" was on the page once sent', changes_between(before, after)
        if shows(after, text):
            await self._outcomes.note(
                subject, trial, "reload", "kept", f"{said}, and after a reload", changes
            )
        elif not (has_written or await trial.has_stored(text)):
            said += ". After a reload it is neither there nor in the browser's storage"
            await self._outcomes.note(subject, trial, "reload", "lost", said, changes)

    async def _reload_fields(
        self, subject: Subject, trial: Trial, form: Form, done: Completion, *, has_written: bool
    ) -> None:
        """For settings, which show nowhere but in their own form."""
        was = {name: field.value for name, field in form.named_fields.items()}
        name = next((n for n, text in done.entered.items() if was.get(n, text) != text), None)
        if not (name and subject.way):
            return
        self._budget.steps -= 1
        if not (view := await auditing.load(trial.session, subject.way.url)):
            return
        trial.view = view
        again = await trial.follow(subject.way, subject.name)
        if not (field := again and again.named_fields.get(name)):
            return
        text = done.entered[name]
        said = f'"{name}" was sent as {text[:60]}, and holds {field.value[:60]} after a reload'
        if field.value == text:
            await self._outcomes.note(subject, trial, "reload", "kept", said, ())
        elif field.value == was[name] and not (has_written or await trial.has_stored(text)):
            await self._outcomes.note(subject, trial, "reload", "lost", said, ())

    async def _vary(self, subject: Subject) -> None:
        variation = subject.left.popleft()
        async with self._at(subject) as found:
            if not (found and variation.given.keys() <= found[1].named_fields.keys()):
                return
            trial, form = found
            old = form.named_fields[next(iter(variation.given))].value
            is_traceable = len(old) >= _SHORTEST_TRACEABLE and not shows(trial.view, old[:40])
            replaced = old if is_traceable and variation.kind in ("empty", "blank") else ""
            done = await trial.complete(form, variation.given, subject.first)
            probe = await self._outcomes.note_answer(subject, trial, variation, done, replaced)
            if probe and variation.kind == "markup" and f"<u>\n{MARKED_TEXT}\n" in trial.view.dom:
                [name] = variation.given
                self.findings.append(
                    Finding(
                        kind="markup_injection",
                        step=probe.step,
                        message=f'text typed into "{name}" is drawn as markup',
                        where=form.named_fields[name].selector,
                        screenshot=probe.screenshot,
                    )
                )
