"""Which explorer an app gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Self

from ..code import Code
from ..concurrency import Hold
from ..explore.explorer import Explorer, ScriptExplorer
from ..explore.guided import GuidedExplorer
from ..explore.random_explorer import RandomExplorer
from ..records.actions import Action
from ..records.faults import InputError
from ..records.result import Conditions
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
        cls, settings: Settings, script: Sequence[Action] | None, hold: Hold | None = None
    ) -> Self:
        if script is not None or not (settings.explorer == "llm" or settings.explorer_models):
            return cls(settings, script)
        # The providers' libraries take a second to import, which other runs shouldn't pay.
        from ..models.client import Models

        if not settings.model:
            raise InputError("--explorer llm needs --model, as in --model anthropic:NAME")
        return cls(settings, script, Models(settings, [*settings.explorer_models.values()], hold))

    async def check(self) -> None:
        """Asks each model one question, so that a wrong name or key fails before any sandbox."""
        if self.models:
            await self.models.check()

    @property
    def steps(self) -> int:
        return self.settings.steps if self.script is None else len(self.script)

    def agent(self) -> "Caller | None":
        """For one app's workflows."""
        name = self.settings.explorer_models.get("agent")
        return self.models.caller(name) if self.models and name else None

    def new(self, code: Code | None, conditions: Conditions) -> Explorer:
        if self.script is not None:
            return ScriptExplorer(self.script)
        if self.models:
            from ..explore.llm import LlmExplorer

            return LlmExplorer(self.models, code, self.settings)
        if self.settings.explorer == "random":
            return RandomExplorer(conditions.seed)
        today = conditions.clock_start or datetime.now(UTC)
        return GuidedExplorer(code, conditions.seed, self.steps, today)
