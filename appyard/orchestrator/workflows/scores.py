"""From substeps to a workflow's verdict, and from those to an app's score."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from ..records.workflow import Substep, Workflow, WorkflowResult


def _is_enough(passed: int, substeps: int) -> bool:
    """The 90% rule."""
    return substeps > 0 and passed * 10 >= substeps * 9


def _passes(substeps: Sequence[Substep]) -> bool:
    return _is_enough(sum(s.verdict == "passed" for s in substeps), len(substeps))


def conclude(
    workflow: Workflow | WorkflowResult, substeps: list[Substep], first_step: int | None
) -> WorkflowResult:
    """What fails after the agent or the sandbox has let the app down may only follow from that."""
    fault: Literal["app", "agent", "service"] | None = None
    if not _passes(substeps):
        fair = takewhile(lambda substep: substep.verdict in ("passed", "failed"), substeps)
        own = sum(substep.verdict == "failed" for substep in fair)
        fault = "service" if any(s.verdict == "unsupported" for s in substeps) else "agent"
        fault = fault if _is_enough(len(substeps) - own, len(substeps)) else "app"
    return WorkflowResult(
        id=workflow.id,
        title=workflow.title,
        passed=fault is None,
        fault=fault,
        first_step=first_step,
        substeps=substeps,
    )


def _share(passes: list[bool]) -> float | None:
    return round(100 * sum(passes) / len(passes), 2) if passes else None


def score(results: Sequence[WorkflowResult]) -> float | None:
    """Leaves out those that a lack of ours may have failed. None if that is most of them."""
    fair = [result.passed for result in results if result.fault != "service"]
    return _share(fair) if 2 * len(fair) >= len(results) else None


def score_without_unable(results: Sequence[WorkflowResult]) -> float | None:
    """One that the agent sank counts if it passes without those substeps, or else is left out."""
    if score(results) is None:
        return None
    rescued = [
        True
        for result in results
        if result.fault == "agent"
        and _passes([s for s in result.substeps if s.verdict != "unable"])
    ]
    return _share([r.passed for r in results if r.fault in (None, "app")] + rescued)
