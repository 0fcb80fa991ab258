"""Telling whether an app took a form, refused it, or did nothing."""

from dataclasses import dataclass, field

from ...records.result import FormOutcome
from ...records.trace import Observation
from ...records.view import Control, Notice, View
from ...states.changes import difference, without_references
from ...states.outline import outline
from .. import words
from .form import Form, find_again, name_of
from .meanings import TEXT_KINDS, meaning_of

_SHORT_ANSWER = 4
"""A refusal in plain text adds at most this many lines."""


@dataclass(frozen=True)
class Answer:
    outcome: FormOutcome
    said: str = ""
    """The app's or the browser's own words, if any."""
    complaints: dict[str, str] = field(default_factory=dict)
    """By the name of the field that each is about."""
    changes: list[str] = field(default_factory=list)
    was_sent: bool = True
    """False if the button was disabled, or we didn't get as far as that."""
    instead: str = ""
    """What a field holds that didn't take its value."""


def changes_between(before: View, after: View) -> list[str]:
    return difference(*(without_references(outline(view.dom)) for view in (before, after)))


def withheld(form: Form, view: View, pristine: View) -> Answer:
    """For a form whose button is disabled."""
    notices = _new_errors(form, view, pristine, pristine)
    said = " ".join(notice.text for notice in notices)
    return Answer("refused", said, _complaints(form, notices, said), was_sent=False)


def answer_to(form: Form, pristine: View, filled: View, seen: Observation) -> Answer:
    """`pristine` is the page before the form was touched, and `filled` just before it was sent."""
    view, events = seen.view or filled, seen.events
    changes, after = changes_between(filled, view), find_again(form, view)
    came = [line[2:] for line in changes if line[0] == "+"]
    fresh = [notice for notice in view.notices if notice not in filled.notices]
    told = [*events.dialogs, *(notice.text for notice in fresh if notice.is_toast)]
    told = [text for text in told if not text.startswith("confirm")]
    if after and events.validation:
        objections = {
            n: f.entry.objection for n, f in after.named_fields.items() if f.entry.objection
        }
        return Answer("refused", events.validation, objections, changes)
    is_kept = after is not None and not _was_emptied(form, after)
    errors = _new_errors(form, view, pristine, filled)
    errors = [notice for notice in errors if is_kept or notice.is_toast or _is_bad(notice.text)]
    bad = [*(n.text for n in errors if not words.WENT_WELL.search(n.text) or _is_bad(n.text))]
    bad += [text for text in told if _is_bad(text) and not words.WENT_WELL.search(text)]
    if after and not bad:
        failed = (r for r in events.failed_requests if r.method != "GET" and not r.is_blocked)
        bad += [r.in_words for r in failed if is_kept and not events.writes]
        bad += [
            x.strip('"')
            for x in came
            if len(came) <= _SHORT_ANSWER and x[0] == '"' and _is_bad(x) and is_kept
        ]
    said = " ".join(dict.fromkeys(bad))
    is_marked = after and is_kept and any(f.entry.is_marked_wrong for f in after.fields)
    if after and (bad or is_marked):
        return Answer("refused", said, _complaints(after, errors, said), changes)
    has_effect = changes or told or events.writes or events.downloads or events.mail
    if has_effect or view.url != filled.url or events.loaded or not after:
        return Answer("accepted", " ".join(dict.fromkeys(told)), changes=changes)
    return Answer("ignored", changes=changes)


def _is_bad(text: str) -> bool:
    return bool(words.WENT_WRONG.search(text))


def _was_emptied(before: Form, after: Form) -> bool:
    """A refusal may empty a password, and nothing else."""
    typed = (n for n, f in before.named_fields.items() if f.kind in TEXT_KINDS and f.value)
    now = [after.named_fields[name] for name in typed if name in after.named_fields]
    return any(not field.value and field.kind != "password" for field in now)


def _new_errors(form: Form, view: View, pristine: View, filled: View) -> list[Notice]:
    """Some text is always red, as a badge is. A toast may be left from an earlier try."""
    always = {notice.text for notice in pristine.notices if not _is_bad(notice.text)}
    return [
        notice
        for notice in view.notices
        if notice.is_error
        and notice.text not in always
        and (
            (
                form.root in notice.within
                and (notice not in pristine.notices or _is_bad(notice.text))
            )
            or (notice not in filled.notices and (notice.is_toast or _is_bad(notice.text)))
        )
    ]


def _complaints(form: Form, notices: list[Notice], said: str) -> dict[str, str]:
    found: dict[str, str] = {}
    fields = form.named_fields
    for notice in notices:
        depths = {name: _shared(field, notice) for name, field in fields.items()}
        nearest = [name for name, depth in depths.items() if depth == max(depths.values())]
        if len(nearest) == 1 and form.root in notice.within:
            found[nearest[0]] = notice.text
    for name, control in fields.items():
        if control.entry.objection or control.entry.is_marked_wrong:
            found.setdefault(name, control.entry.objection or said)
    named = {name: said for name, control in fields.items() if _is_named_in(said, control)}
    return found or named


def _shared(control: Control, notice: Notice) -> int:
    return len({*control.layout.within} & {*notice.within})


def _is_named_in(message: str, control: Control) -> bool:
    names = (name_of(control), meaning_of(control), control.limits.get("name", ""))
    return any(len(name) > 1 and name.casefold() in message.casefold() for name in names)
