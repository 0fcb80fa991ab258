"""The paper's arithmetic. The last axis holds the five components, and NaN marks a gap."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000

Array = NDArray[np.float64]

WEIGHTS = np.array([1 / 3, 1 / 3, 1 / 9, 1 / 9, 1 / 9])
_NO_SPREAD = 1e-9


@contextmanager
def gaps_allowed() -> Iterator[None]:
    """The mean of nothing is a gap, and no cause for a warning."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        yield


def scale_of(values: Array) -> tuple[Array, Array]:
    """Each component's mean and population standard deviation, over the second last axis."""
    with gaps_allowed():
        return np.nanmean(values, -2, keepdims=True), np.nanstd(values, -2, keepdims=True)


def z_scores(values: Array, scale: tuple[Array, Array]) -> Array:
    """A component that doesn't vary puts everyone at 0."""
    mean, deviation = scale
    return np.asarray((values - mean) / np.where(deviation > _NO_SPREAD, deviation, np.inf))


def totals(z: Array) -> Array:
    """The weighted mean of the components that aren't gaps."""
    with gaps_allowed():
        return np.asarray(np.nansum(z * WEIGHTS, -1) / (~np.isnan(z) * WEIGHTS).sum(-1))


def ranks(values: Array) -> Array:
    """From 1, along the last axis. Equal values share the better rank."""
    better = values[..., None, :] > values[..., :, None] + _NO_SPREAD
    return np.where(np.isnan(values), np.nan, better.sum(-1) + 1)
