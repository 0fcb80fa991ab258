"""The seam between an explorer and the rest."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from ..records.actions import Action
from ..records.result import Exploration
from ..records.trace import Observation, Step
from ..records.view import View


@dataclass(frozen=True)
class Turn:
    """What the last step did."""

    step: int
    seen: Observation
    view: View
    state: str
    is_progress: bool
    """It ran a new statement or, where there is no coverage, it reached a new state."""
    is_real_time: bool
    recorded: Step


class Explorer(ABC):
    name: ClassVar[str]
    patience: ClassVar[float] = 0.1
    """How many seconds to wait for an element that isn't ready."""

    @abstractmethod
    async def choose(self, turn: Turn) -> Action | str:
        """The next action, or the reason to stop."""

    async def close(self, turn: Turn) -> None:  # noqa: B027
        """Called after the last step, unless the explorer itself chose to stop."""

    def report(self, ended: str) -> Exploration:
        return Exploration(explorer=self.name, ended=ended)


class ScriptExplorer(Explorer):
    name = "script"
    patience = 3.0

    def __init__(self, actions: Iterable[Action]) -> None:
        self._actions = iter(actions)

    async def choose(self, turn: Turn) -> Action | str:
        return next(self._actions, "the script ended")
