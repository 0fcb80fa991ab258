"""Buttons and links that do nothing.

Silence alone proves little: the tab may be open already, or the answer may be a sound. So a
control is dead only if no click on it ever had an effect, and its code shows that none could.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..code import Code
from ..explore.forms.completion import Completion
from ..records.result import Finding
from ..records.trace import Step
from ..records.view import Control, Handler

_CLICK_EVENTS = ("click", "submit", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick")
_COMMENT_OR_STRING = re.compile(r"//.*|/\*[\s\S]*?\*/|\"[^\"\n]*\"|'[^'\n]*'")
_SETS_TO_ITSELF = re.compile(r"\bset(\w+)\(\s*\1\s*\)", re.IGNORECASE)
_DECLARATION = re.compile(r"\b(const|let|var)\s+\w+\s*=")
_CHANGE = re.compile(r"(?<![=!<>])=(?![=>])|\+\+|--|\b(delete|await|new|throw)\b|`")
_CALL = re.compile(r"((?:console\.)?[\w$]+|[)\]])\s*(?:\?\.)?\(")
_HARMLESS = re.compile(
    r"console\.\w+|preventDefault|stopPropagation|if|for|function|filter|map|slice|localeCompare"
)
_SORTS_A_COPY = re.compile(r"\[\.\.\.[\w.]+\]\.sort\(")
_DRAWS = re.compile(r"</\w|/>")
_TO_THE_TOP = re.compile(r"\b(home|top)\b|首页", re.IGNORECASE)


def dead_controls(trace: Sequence[Step], code: Code | None) -> Iterator[Finding]:
    clicks: dict[tuple[str, ...], list[tuple[Step, Control, bool]]] = defaultdict(list)
    for before, step in pairwise(trace):
        if step.action.action == "click" and step.outcome == "done" and (target := step.target):
            # Styles alone can answer a click. But where code ran and none listens, it was a timer.
            was_a_timer = step.counts and not any(h.event in _CLICK_EVENTS for h in target.handlers)
            had_effect = step.responded or (before.state != step.state and not was_a_timer)
            if target.href and target.href.startswith("#") and not target.has_destination:
                had_effect = False  # The address changes, and the page may jump to its top.
            own = (handler.key for handler in target.handlers if handler.is_own)
            clicks[target.selector, target.label, *own].append((step, target, had_effect))
    for tries in clicks.values():
        step, control, _ = tries[0]
        if any(had_effect or c.is_selected for _, c, had_effect in tries) or not control.is_button:
            continue
        if control.href and (not control.href.startswith("#") or control.has_destination):
            continue
        if control.href == "#" and (control.is_logo or _TO_THE_TOP.search(control.label)):
            continue
        handlers = [h for _, c, _ in tries for h in c.handlers if h.event in _CLICK_EVENTS]
        if not control.reveals and all(_is_inert(handler, code) for handler in handlers):
            yield _finding(step, control, has_handler=any(h.is_own for h in handlers))


def dead_forms(
    trace: Sequence[Step], completions: Sequence[Completion], code: Code | None
) -> Iterator[Finding]:
    """Those that take valid values and do nothing with them, though a click may redraw the page."""
    heeded = {c.name for c in completions if c.is_accepted}
    buttons = {
        c.form.submit.selector
        for c in completions
        if c.is_plain
        and c.form.submit
        and c.answer
        and c.answer.outcome == "ignored"
        and c.answer.was_sent
        and c.entered
        and c.name not in heeded
    }
    for step in trace:
        if not (code and step.target and step.target.selector in buttons and step.responded):
            continue
        ran = [code.text(body) for counter in step.counts if (body := code.body_of(counter))]
        handling = [text for text in ran if not _DRAWS.search(text)]
        if handling and not step.changes and all(map(changes_nothing, handling)):
            yield _finding(step, step.target, has_handler=True)


def _finding(step: Step, control: Control, *, has_handler: bool) -> Finding:
    name = f'"{control.label}"' if control.label else f"a {control.tag} with no text"
    if control.href and len(control.href) > 1:
        message = f"{name} leads to {control.href}, which isn't on the page"
        return Finding(kind="broken_link", step=step.step, message=message, where=control.selector)
    why = "its handler changes nothing" if has_handler else "no code handles a click on it"
    message = f"{name} does nothing: {why}"
    return Finding(kind="dead_control", step=step.step, message=message, where=control.selector)


def _is_inert(handler: Handler, code: Code | None) -> bool:
    bodies = code.bodies(handler) if code and handler.counter is not None else []
    return code is not None and bool(bodies) and all(changes_nothing(code.text(b)) for b in bodies)


def changes_nothing(source: str) -> bool:
    """Whether a function's body surely has no effect that a user could notice."""
    text = _SETS_TO_ITSELF.sub("", _COMMENT_OR_STRING.sub("0", source))
    text = _DECLARATION.sub("", _SORTS_A_COPY.sub("slice(", text))
    calls = _CALL.findall(text)
    return not _CHANGE.search(text) and all(_HARMLESS.fullmatch(call) for call in calls)
