"""The seam between a batch and a machine."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from ...records.actions import Action
from ...records.app import App
from ...records.events import Tell
from ...records.run_folder import AppFolder
from ...records.settings import Settings
from ...sandbox.capacity import Capacity
from ..outcome import Outcome

OnStage = Callable[[str], None]


@dataclass(frozen=True)
class Assignment:
    """What is the same for all the apps of a run."""

    run_id: str
    settings: Settings
    script: Sequence[Action] | None


class Station(Protocol):
    """Its methods raise `Stopped` when it can take no more apps."""

    @property
    def capacity(self) -> Capacity: ...

    async def attempt(self, app: App, folder: AppFolder, on_stage: OnStage) -> Outcome:
        """Waits for room, then evaluates the app and leaves its evidence in `folder`."""

    async def is_overloaded(self) -> bool: ...


@dataclass(frozen=True)
class Candidate:
    """A machine that may become a station."""

    name: str
    open: Callable[[Tell], AbstractAsyncContextManager[Station]]
