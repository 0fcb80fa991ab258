"""What one attempt at an app came to."""

from dataclasses import dataclass
from typing import Self

from ..records.app import App
from ..records.result import Result


@dataclass(frozen=True)
class Outcome:
    result: Result
    ran_short: bool = False
    """Something ran out of time or memory, which a busy machine might have caused."""
    is_final: bool = False
    """Another attempt wouldn't help, though the failure is ours."""
    grew_store: bool = False

    @classmethod
    def lost(cls, app: App, reason: str) -> Self:
        labels = app.model_dump(include={"id", "model", "task", "sample"})
        return cls(Result(**labels, status="harness_failed", reason=reason))
