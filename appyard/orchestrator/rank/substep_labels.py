"""How far the verdicts on substeps agree with someone's labels."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from ..intake.tables import Row, read_rows
from ..records.base import Record
from ..records.faults import InputError
from ..records.run_folder import RunFolder
from ..records.workflow import Verdict

_LABELS = ("label", "verdict", "passed", "result")
_PASSES = ("pass", "passed", "true", "yes", "y", "1", "ok")
_FAILS = ("fail", "failed", "false", "no", "n", "0")


class LabelAgreement(Record):
    labels: int
    """Those on substeps that passed, failed or were beyond the agent, which counts as failed."""
    agreed: int
    share: float | None
    kappa: float | None
    """Cohen's. None where both sides always say the same one thing."""
    wrongly_passed: int
    wrongly_failed: int
    unable: int
    unsupported: int


def with_labels(runs: Sequence[Path], path: Path) -> LabelAgreement:
    verdicts = _verdicts(runs)
    labelled: list[tuple[Verdict, bool]] = []
    columns = "app, workflow, substep and label"
    for row in read_rows(path, lambda names: not names.isdisjoint(_LABELS), columns):
        labelled.append((_verdict_for(row, verdicts), _label(row)))
    if not labelled:
        raise InputError(f"{path} holds no labels")
    pairs = Counter((v == "passed", label) for v, label in labelled if v != "unsupported")
    total, agreed = pairs.total(), pairs[True, True] + pairs[False, False]
    ours, theirs = (pairs[True, True] + pairs[key] for key in ((True, False), (False, True)))
    by_chance = ours * theirs + (total - ours) * (total - theirs)
    room = total * total - by_chance
    return LabelAgreement(
        labels=total,
        agreed=agreed,
        share=agreed / total if total else None,
        kappa=round((agreed * total - by_chance) / room, 6) if room else None,
        wrongly_passed=pairs[True, False],
        wrongly_failed=pairs[False, True],
        unable=sum(verdict == "unable" for verdict, _ in labelled),
        unsupported=len(labelled) - total,
    )


def _verdicts(runs: Sequence[Path]) -> dict[tuple[str, str], list[Verdict]]:
    found = {}
    for run in map(RunFolder, runs):
        run.info()
        for app_id in run.app_ids():
            for workflow in run.app(app_id).result().workflows or ():
                name = normalize("NFC", workflow.id)
                found[app_id, name] = [substep.verdict for substep in workflow.substeps]
    if not found:
        raise InputError("there are no workflow results; `appyard test` makes them")
    return found


def _verdict_for(row: Row, verdicts: dict[tuple[str, str], list[Verdict]]) -> Verdict:
    app = str(row.get("app", "app_id", "id") or "")
    workflow = str(row.get("workflow", "workflow_id") or "")
    if not (own := verdicts.get((app, workflow))):
        raise row.error(f"there is no result for the app {app!r} and the workflow {workflow!r}")
    number = str(row.get("substep", "step") or "").removesuffix(".0")
    if not (number.isdecimal() and 1 <= int(number) <= len(own)):
        raise row.error(f"substep: {number!r} is not a number from 1 to {len(own)}")
    return own[int(number) - 1]


def _label(row: Row) -> bool:
    label = str(row.get(*_LABELS)).strip().lower()
    if label not in (*_PASSES, *_FAILS):
        raise row.error(f"label: {row.get(*_LABELS) or ''!r} is neither pass nor fail")
    return label in _PASSES
