"""What the measures share."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from appyard.orchestrator.intake.find import find_apps
from appyard.orchestrator.intake.source import read_source
from appyard.orchestrator.records.app import App
from appyard.orchestrator.records.result import Conditions
from appyard.orchestrator.sandbox.attempt_log import AttemptLog
from appyard.orchestrator.sandbox.prepare import Prepared, prepare
from appyard.orchestrator.sandbox.worker_context import WorkerContext
from appyard.stack_detectors import detect

PAGE = Path(__file__).parent / "page"
"""Our own, as it also runs outside a container. It asks for nothing from other hosts."""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    target: float
    higher_is_better: bool = False

    @property
    def holds(self) -> bool:
        return self.value >= self.target if self.higher_is_better else self.value <= self.target

    def __str__(self) -> str:
        bound = "or more" if self.higher_is_better else "or less"
        verdict = "holds" if self.holds else "MISSED"
        return f"{self.name}: {self.value:.2f}, for a target of {self.target:g} {bound}: {verdict}"


async def prepared(worker: WorkerContext, app: App) -> Prepared:
    return await prepare(
        read_source(app), detect(app), worker.packages, AttemptLog(), worker.settings
    )


def conditions() -> Conditions:
    return Conditions.current(0, datetime.now(UTC))


def the_page() -> App:
    with find_apps([PAGE]) as [app]:
        return app
