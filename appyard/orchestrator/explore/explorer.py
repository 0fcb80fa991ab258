"""The seam between an explorer and the rest."""

from collections.abc import Iterable
from typing import Protocol

from ..records.actions import Action
from ..records.trace import View


class Explorer(Protocol):
    patience: float
    """How many seconds to wait for an element that isn't ready."""

    async def choose(self, view: View) -> Action | None:
        """The next action, or None to stop."""


class ScriptExplorer:
    """Follows a script to its end."""

    patience = 3.0

    def __init__(self, actions: Iterable[Action]) -> None:
        self._actions = iter(actions)

    async def choose(self, view: View) -> Action | None:
        return next(self._actions, None)
