"""How much one machine takes on at once."""

import math
from dataclasses import dataclass
from typing import Self

from ..concurrency import BUILD, INSTALL, MODEL, SANDBOX
from ..engine.client import EngineFacts
from ..host import room
from ..records.settings import Settings

_SANDBOX_MEMORY = 768 * room.MIB
"""More than most use. Few come near their limit, and admission watches what is really free."""
_CORES_FOR_A_WORKER = 4
_MOST_INSTALLS = 8


@dataclass(frozen=True)
class Capacity:
    jobs: int
    sandboxes: int
    builds: int
    installs: int
    model_calls: int
    workers: int
    alone: int
    """How many apps can each have every core that their two containers may use."""

    @classmethod
    def of(cls, settings: Settings, engine: EngineFacts) -> Self:
        cpus, memory = engine.cpus, engine.memory
        if engine.is_here:
            cpus, memory = min(cpus, room.cpus()), min(memory, room.total_memory())
        return cls.sized(settings, cpus, memory, room.cpus())

    @classmethod
    def sized(cls, settings: Settings, cpus: int, memory: int, own_cpus: int) -> Self:
        """Builds and sandboxes each get half of the memory."""
        fit_builds = max(1, memory // 2 // (settings.build_memory * room.MIB))
        builds = settings.builds or min(max(2, cpus // 2), fit_builds)
        # A sandbox often waits for a frame, and with a model it mostly waits.
        wanted = cpus + (settings.model_calls if settings.explorer_models else 1)
        fit_sandboxes = max(1, memory // 2 // _SANDBOX_MEMORY)
        sandboxes = settings.sandboxes or settings.jobs or min(wanted, fit_sandboxes)
        jobs = settings.jobs or sandboxes + math.ceil(builds / 2)
        return cls(
            jobs=jobs,
            sandboxes=sandboxes,
            builds=builds,
            installs=settings.installs or min(cpus, _MOST_INSTALLS),
            model_calls=settings.model_calls,
            workers=min(settings.workers or math.ceil(own_cpus / _CORES_FOR_A_WORKER), jobs),
            alone=min(max(1, int(cpus // (2 * settings.cpus))), jobs),
        )

    @property
    def limits(self) -> dict[str, int]:
        return {
            INSTALL: self.installs,
            BUILD: self.builds,
            SANDBOX: self.sandboxes,
            MODEL: self.model_calls,
        }

    def __str__(self) -> str:
        names = ("jobs", "sandboxes", "builds", "installs", "workers")
        return ", ".join(f"{name} {getattr(self, name)}" for name in names)
