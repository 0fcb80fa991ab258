"""Which explorer an app gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from ..concurrency import ConcurrencyLimits
from ..explore.explorer import Explorer, ScriptExplorer
from ..explore.guided import GuidedExplorer
from ..explore.random_explorer import RandomExplorer
from ..explore.visit import Visit
from ..records.actions import Action
from ..records.faults import InputError
from ..records.settings import Settings

if TYPE_CHECKING:
    from ..models.client import Caller, Models


@dataclass(frozen=True)
class Explorers:
    settings: Settings
    script: Sequence[Action] | None = None
    models: "Models | None" = None

    @classmethod
    def of(
        cls,
        settings: Settings,
        script: Sequence[Action] | None,
        limits: ConcurrencyLimits | None = None,
    ) -> Self:
        if script is not None or not (settings.explorer_name == "llm" or settings.explorer_models):
            return cls(settings, script)
        # The providers' libraries take a second to import, which other runs shouldn't pay.
        from ..models.client import Models

        if not settings.model:
            raise InputError("--explorer llm needs --model, as in --model anthropic:NAME")
        return cls(settings, script, Models(settings, [*settings.explorer_models.values()], limits))

    async def check(self) -> None:
        """Asks each model one question, so that a wrong name or key fails before any sandbox."""
        if self.models:
            await self.models.check()

    @property
    def steps(self) -> int:
        return self.settings.steps if self.script is None else len(self.script)

    def callers(self) -> "dict[str, Caller]":
        """For one app, by role."""
        names = self.settings.explorer_models.items()
        return {role: self.models.caller(name) for role, name in names} if self.models else {}

    def new(self, visit: Visit) -> Explorer:
        if self.script is not None:
            return ScriptExplorer(self.script)
        if self.models:
            from ..explore.llm import LlmExplorer

            return LlmExplorer(self.callers(), visit.filler, self.settings)
        if self.settings.explorer == "random":
            return RandomExplorer(visit.sandbox.users.conditions.seed)
        return guided(visit, self.steps)


def guided(visit: Visit, steps: int) -> Explorer:
    seed, files = visit.sandbox.session.site.conditions.seed, visit.log.facts.sources
    return GuidedExplorer(visit.filler, visit.signing, seed, steps, visit.accounts, files)
