"""Who is at fault. Every rule about blame is in this package, and docs/blame.md describes them.

A lack of ours excuses only what it can have caused. Nothing here reads a file, a clock or a message
of our own: the answer follows from the failure and the facts.
"""

from ...records.facts import Facts
from ...records.faults import Failure, FailureCode
from ...records.result import Finding
from .blame import Blame
from .commands import blame_for_failure
from .lacks import lacks_of
from .pages import FailedSubstep, Pages


def attribute(failure: Failure | Finding | FailedSubstep, facts: Facts) -> Blame:
    """Takes a stage that failed, what looks like a defect, or a substep that didn't pass."""
    if isinstance(failure, Failure) and failure.code != FailureCode.PAGE_BLANK:
        return blame_for_failure(failure, facts)
    if isinstance(failure, Failure):
        return Pages(facts).blank(0)
    if isinstance(failure, Finding):
        return Pages(facts).symptom(failure)
    return Pages(facts).substep(failure)


__all__ = ["Blame", "FailedSubstep", "attribute", "lacks_of"]
