"""Putting what each probe did into words, with its picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...explore.forms.completion import Completion
from ...records.result import Probe, ProbeKind, ProbeOutcome
from ...records.run_folder import AppFolder
from ...records.view import View
from ...states.changes import without_references
from ...states.outline import outline
from .subjects import Subject
from .trial import Trial
from .variations import Variation

_MAX_CHANGES = 40


@dataclass
class Outcomes:
    _folder: AppFolder
    probes: list[Probe] = field(default_factory=list)

    async def note_answer(
        self,
        subject: Subject,
        trial: Trial,
        variation: Variation,
        done: Completion,
        replaced: str = "",
    ) -> Probe | None:
        """None where we failed to act, or the sandbox lacked what the form is sent to.

        An editor may close as if it had saved, and keep the text that was to be `replaced`.
        """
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
        if answer.instead:
            said += [f"the field didn't take it ({answer.instead})"]
        elif done.form.is_disabled and not answer.was_sent:
            said += ["its button stayed disabled"]
        outcome = answer.outcome
        if outcome == "accepted" and not answer.said and shows(trial.view, replaced[:40]):
            outcome = "ignored"
            said += [f'the page still shows "{replaced[:40]}"']
        said += [f"the page threw: {error.message[:200]}" for error in last.events.errors[:1]]
        said += ["the page went blank"] if trial.view.is_blank else []
        detail = "; ".join(said)
        return await self.note(subject, trial, variation.kind, outcome, detail, answer.changes)

    async def note(
        self,
        subject: Subject,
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


def shows(view: View, text: str) -> bool:
    """Other than in a field or a toast."""
    if not text:
        return False
    lines = (line.strip() for line in without_references(outline(view.dom)))
    on_page = sum(text in line for line in lines if not line.startswith(("input", "textarea")))
    return on_page > sum(text in notice.text for notice in view.notices if notice.is_toast)
