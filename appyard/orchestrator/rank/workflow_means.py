"""Each model's mean workflow score."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from .entries import Entry
from .standardise import RESAMPLES


@dataclass(frozen=True)
class WorkflowMean:
    score: float
    interval: tuple[float, float] | None
    """The middle 95% over resamples of the tasks. None for one task."""
    without_unable: float | None


def _by_task(entries: Sequence[Entry], score: Callable[[Entry], float | None]) -> list[float]:
    """Samples of one task are averaged first."""
    samples = defaultdict(list)
    for entry in entries:
        if (value := score(entry)) is not None:
            samples[str(entry.task)].append(value)
    return [fmean(samples[task]) for task in sorted(samples)]


def workflow_mean(entries: Sequence[Entry]) -> WorkflowMean | None:
    """Of one model's entries."""
    if not (scores := _by_task(entries, lambda entry: entry.workflow_score)):
        return None
    second = _by_task(entries, lambda entry: entry.workflow_score_without_unable)
    means = np.random.default_rng(0).choice(scores, (RESAMPLES, len(scores))).mean(axis=1)
    low, high = (round(float(end), 2) for end in np.quantile(means, [0.025, 0.975]))
    return WorkflowMean(
        score=round(fmean(scores), 2),
        interval=(low, high) if scores[1:] else None,
        without_unable=round(fmean(second), 2) if second else None,
    )
