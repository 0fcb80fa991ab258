"""Many apps, a few at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ..concurrency import task_group
from ..engine.container import MIB
from ..intake.tasks import task_for
from ..records.app import App
from ..records.result import Result
from ..records.run_folder import RunFolder
from ..records.task import Task
from ..sandbox.yard import Yard
from .explorers import Explorers
from .pipeline import Evaluation

_ATTEMPTS = 2


class Watcher(Protocol):
    def stage(self, app: App, stage: str) -> None: ...

    def finished(self, result: Result) -> None: ...


@dataclass(frozen=True)
class Batch:
    yard: Yard
    folder: RunFolder
    tasks: Mapping[str, Task]
    explorers: Explorers
    watcher: Watcher

    async def run(self, apps: Sequence[App]) -> None:
        """Gives the watcher one result for each app. One app's failure never stops another."""
        waiting = iter(apps)

        async def work() -> None:
            for app in waiting:
                self.watcher.finished(await self._evaluate(app))

        async with task_group() as workers:
            for _ in range(self._jobs()):
                workers.start_soon(work)

    def _jobs(self) -> int:
        """A sandbox often waits for a frame or the registry, so there is one more than cores."""
        facts, settings = self.yard.engine.facts, self.yard.settings
        return settings.jobs or max(1, min(facts.cpus + 1, facts.memory // (settings.memory * MIB)))

    async def _evaluate(self, app: App) -> Result:
        for _ in range(_ATTEMPTS):
            result = await Evaluation(
                yard=self.yard,
                app=app,
                task=task_for(self.tasks, app.task or app.id),
                folder=self.folder.app(app.id),
                explorers=self.explorers,
                on_stage=partial(self.watcher.stage, app),
            ).run()
            # A model's calls have had their retries, and a new attempt would discard paid steps.
            if result.status != "harness_failed" or str(result.reason).startswith("model:"):
                break
        return result
