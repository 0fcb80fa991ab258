"""Work that takes several steps, such as completing a form or signing up."""

from collections.abc import Generator
from typing import Generic, TypeVar

from ..records.actions import Action
from ..records.trace import Observation

T = TypeVar("T")
Job = Generator[Action, Observation, T]
"""Gives one action at a time, and is sent what each did."""


class Task(Generic[T]):
    """A job under way."""

    def __init__(self, job: Job[T]) -> None:
        self.result: T | None = None
        self._job: Job[T] | None = job
        self._has_begun = False

    def next(self, seen: Observation | None) -> Action | None:
        """Takes what the last action did. None once the job has ended."""
        if not self._job:
            return None
        has_begun, self._has_begun = self._has_begun, True
        try:
            return self._job.send(seen) if has_begun and seen else next(self._job)
        except StopIteration as ended:
            self.result, self._job = ended.value, None
            return None
