"""Running the probes, form by form in turn, until their steps run out."""

from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from ...browser import auditing
from ...browser.session import StorageState
from ...explore import words
from ...explore.forms.answers import changes_between
from ...explore.forms.filler import Completion
from ...explore.forms.form import Form, forms_in
from ...explore.forms.meanings import TEXT_KINDS, is_search
from ...explore.forms.values import is_dated
from ...explore.signing import door_of
from ...explore.visit import Visit
from ...records.actions import Navigate
from ...records.result import AdjustmentKind, Finding, Probe, ProbeKind, ProbeOutcome
from ...records.run_folder import AppFolder
from ...records.view import View
from ...states.changes import without_references
from ...states.outline import outline
from .trial import Budget, Trial
from .variations import MARKED_TEXT, Variation, variations
from .ways import Hop, Way, Ways

_MAX_CHANGES = 40
_ALIKE = 4
"""Forms whose first fields are the same, to this many, are probed as one."""
_SHORTEST_TRACEABLE = 8


@dataclass
class _Subject:
    """A form that the exploration completed."""

    hop: Hop
    first: Completion
    way: Way | None = None
    storage: StorageState | None = None
    left: deque[Variation] = field(default_factory=deque)

    @property
    def name(self) -> str:
        return self.first.name


class Prober:
    def __init__(self, visit: Visit, folder: AppFolder, steps: int) -> None:
        self.ways = Ways(visit)
        self.probes: list[Probe] = []
        self.findings: list[Finding] = []
        self._visit, self._folder, self._budget = visit, folder, Budget(steps)

    async def finish(self) -> None:
        if self._budget.steps <= 0:
            return
        queue = deque(self._subjects())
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

    def _subjects(self) -> list[_Subject]:
        """Where forms are alike, that for a new item serves for the one that edits."""
        found = [
            _Subject(hop, done)
            for hop in self.ways.hops
            if (done := hop.completion) and _is_worth_probing(done) and not hop.step.is_blank
        ]
        subjects: list[_Subject] = []
        for one in sorted(found, key=lambda one: (not one.first.form.submit, one.first.is_edit)):
            if not any(_are_alike(one, other) for other in subjects):
                subjects.append(one)
        return subjects

    @asynccontextmanager
    async def _at(self, subject: _Subject) -> AsyncIterator[tuple[Trial, Form] | None]:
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

    async def _begin(self, subject: _Subject) -> None:
        """Valid values must work here too, or a refusal would say nothing of an odd one."""
        visit, storages = self._visit, [subject.hop.storage]
        if visit.sandbox.deployment.keeps_real_time:
            # A server may since have ended the session of that time.
            storages.append(await visit.sandbox.session.storage())
        for way in self.ways.to(subject.hop):
            for storage in storages:
                subject.way, subject.storage = way, storage
                async with self._at(subject) as found:
                    if not found:
                        continue
                    trial, form = found
                    # A button that adds a tag or a row leaves checking to the form around it.
                    adders = [adder for outer in forms_in(trial.view) for adder in outer.adders]
                    is_inner = form.submit in adders and len(form.fields) == 1
                    if await self._send_valid(subject, trial, form):
                        subject.left += () if is_inner else variations(form, visit.filler.today)
                        return
        self._say(f"\"{subject.name}\" couldn't be completed again, so it wasn't probed")

    async def _send_valid(self, subject: _Subject, trial: Trial, form: Form) -> bool:
        before = trial.view
        done = await trial.complete(form, {}, subject.first, mends=True)
        if not done.is_accepted or trial.view.is_blank:
            return False
        after, has_written = trial.view, any(seen.events.writes for seen in trial.seen)
        texts = (text for text in done.entered.values() if len(text) >= _SHORTEST_TRACEABLE)
        shown = next((t for t in texts if _shows(after, t[:40]) and not _shows(before, t[:40])), "")
        is_last = form.submit and not words.TURNS_THE_PAGE.search(form.submit.label)
        if not done.is_edit and is_last and any(f.kind in TEXT_KINDS for f in form.fields):
            await self._send_again(subject, trial, before, done)
        if shown and is_last and not door_of(form):
            await self._reload(subject, trial, after, shown[:40], has_written=has_written)
        elif done.is_edit and is_last and not door_of(form):
            await self._reload_fields(subject, trial, form, done, has_written=has_written)
        return True

    async def _send_again(
        self, subject: _Subject, trial: Trial, start: View, first: Completion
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
                await self._note_answer(subject, trial, Variation("duplicate", {}, said), done)

    async def _reload(
        self, subject: _Subject, trial: Trial, before: View, text: str, *, has_written: bool
    ) -> None:
        """It may be kept where the page doesn't show it at first, which is no outcome."""
        self._budget.steps -= 1
        if not (after := await auditing.load(trial.session, before.url)):
            return
        said, changes = f'"{text}" was on the page once sent', changes_between(before, after)
        if _shows(after, text):
            await self._note(
                subject, trial, "reload", "kept", f"{said}, and after a reload", changes
            )
        elif not (has_written or await trial.has_stored(text)):
            said += ". After a reload it is neither there nor in the browser's storage"
            await self._note(subject, trial, "reload", "lost", said, changes)

    async def _reload_fields(
        self, subject: _Subject, trial: Trial, form: Form, done: Completion, *, has_written: bool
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
            await self._note(subject, trial, "reload", "kept", said, ())
        elif field.value == was[name] and not (has_written or await trial.has_stored(text)):
            await self._note(subject, trial, "reload", "lost", said, ())

    async def _vary(self, subject: _Subject) -> None:
        variation = subject.left.popleft()
        async with self._at(subject) as found:
            if not (found and variation.given.keys() <= found[1].named_fields.keys()):
                return
            trial, form = found
            done = await trial.complete(form, variation.given, subject.first)
            probe = await self._note_answer(subject, trial, variation, done)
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

    async def _note_answer(
        self, subject: _Subject, trial: Trial, variation: Variation, done: Completion
    ) -> Probe | None:
        """None where we failed to act, or the sandbox lacked what the form is sent to."""
        answer, last = done.answer, trial.seen[-1] if trial.seen else None
        if not (answer and last) or (answer.outcome == "ignored" and not answer.was_sent):
            return None
        if any(r.is_blocked and r.kind in ("fetch", "xhr") for r in last.events.failed_requests):
            return None
        said, fields = [variation.in_words], done.form.named_fields
        said += [
            f"the field then showed {fields[name].value[:40]}"
            for name, text in variation.given.items()
            if not text.strip() and name in fields and fields[name].value.strip()
        ]
        said += [f"it said: {answer.said[:200]}"] if answer.said else []
        said += ["its button stayed disabled"] if done.form.is_disabled else []
        said += [f"the page threw: {error.message[:200]}" for error in last.events.errors[:1]]
        said += ["the page went blank"] if trial.view.is_blank else []
        detail = "; ".join(said)
        return await self._note(
            subject, trial, variation.kind, answer.outcome, detail, answer.changes
        )

    async def _note(
        self,
        subject: _Subject,
        trial: Trial,
        kind: ProbeKind,
        outcome: ProbeOutcome,
        detail: str,
        changes: Sequence[str],
    ) -> Probe:
        step, shot = subject.hop.step.step, await trial.session.screenshot()
        name = f"screenshots/probe-{step}-{kind}{sum(p.step == step for p in self.probes)}.jpg"
        came_first = sorted(changes, key=lambda line: line[0] != "+")
        probe = Probe(
            kind=kind,
            outcome=outcome,
            form=subject.name,
            detail=detail,
            step=step,
            changes=list(changes) if len(changes) <= _MAX_CHANGES else came_first[:_MAX_CHANGES],
            screenshot=(shot and self._folder.write(name, shot)) or None,
        )
        self.probes.append(probe)
        return probe


def _is_worth_probing(done: Completion) -> bool:
    fields = done.form.fields
    is_typed = any((f.kind in TEXT_KINDS and not is_search(f)) or is_dated(f) for f in fields)
    stores_nothing = done.form.is_search or door_of(done.form) == "sign_in"
    return done.is_plain and done.is_accepted and is_typed and not stores_nothing


def _are_alike(one: _Subject, other: _Subject) -> bool:
    forms = one.first.form, other.first.form
    mine, theirs = ([*form.named_fields] for form in forms)
    # With no button, a form is whichever of a page's loose fields showed at the time.
    is_same_page = one.hop.source.url == other.hop.source.url
    overlaps = is_same_page and not any(form.submit for form in forms) and {*mine} & {*theirs}
    return one.name == other.name or mine[:_ALIKE] == theirs[:_ALIKE] or bool(overlaps)


def _shows(view: View, text: str) -> bool:
    """Other than in a field or a toast."""
    lines = (line.strip() for line in without_references(outline(view.dom)))
    on_page = sum(text in line for line in lines if not line.startswith(("input", "textarea")))
    return on_page > sum(text in notice.text for notice in view.notices if notice.is_toast)
