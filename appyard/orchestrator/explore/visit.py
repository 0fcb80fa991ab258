"""A live sandbox whose every step is recorded."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from ..records.actions import Action
from ..records.app import Account
from ..records.result import AdjustmentKind, Exploration
from ..records.trace import Observation, Step
from ..sandbox.attempt_log import AttemptLog
from ..sandbox.sandbox import Sandbox
from .explorer import Explorer, ScriptExplorer, Turn
from .forms.filler import Filler
from .recorder import Recorder
from .signing import Signing

MAX_HANGS = 3


@dataclass
class Visit:
    sandbox: Sandbox
    recorder: Recorder
    log: AttemptLog
    filler: Filler
    accounts: Sequence[Account] = ()
    """The manifest's."""
    signing: Signing = field(default_factory=Signing)
    turn: Turn | None = None
    """What the last step did. None if the page is past answering."""
    exploration: Exploration | None = None
    """For the result, from whoever drives."""
    on_turn: list[Callable[[Turn], Awaitable[None]]] = field(default_factory=list)

    async def act(
        self, action: Action, patience: float = ScriptExplorer.patience, *, restart: bool = True
    ) -> Step:
        """With `restart`, a server that an earlier step ended is started again first."""
        seen = await self.sandbox.perform(action, patience, restart=restart)
        return await self.record(action, seen)

    async def record(self, action: Action, seen: Observation) -> Step:
        self.log.ran_short |= seen.outcome in ("hung", "crashed") and not seen.events.unanswered
        if seen.outcome == "crashed":
            self.log.adjust(AdjustmentKind.LIMIT, str(seen.detail))
        self.turn = await self.recorder.record(action, seen)
        if self.turn:
            self.filler.note_mail(seen)
            self.signing.note(self.turn.recorded, self.turn.view)
            for tell in self.on_turn:
                await tell(self.turn)
        return self.recorder.trace[-1]

    async def explore(self, explorer: Explorer, until: int, on_step: Callable[[Step], None]) -> str:
        """Goes on up to the step `until`, and returns why it stopped."""
        hangs = 0
        while self.turn and self.turn.step < until and hangs < MAX_HANGS:
            if isinstance(action := await explorer.choose(self.turn), str):
                return action
            step = await self.act(action, explorer.patience)
            hangs += step.outcome == "hung"
            on_step(step)
        if self.turn:
            await explorer.close(self.turn)
        has_finished = self.turn and self.turn.step == until
        return "the steps ran out" if has_finished else "the page stopped answering"
