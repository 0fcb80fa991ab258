"""What happened on the way to a live sandbox: times, adjustments and logs."""

import math
import re
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field

import anyio

from ..concurrency import Hold
from ..records.result import Adjustment

Adjust = Callable[[str, str], None]
"""Records an adjustment's kind and detail."""

_MAX_OF_A_KIND = 200
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TROUBLE = re.compile(r"error|failed|cannot|can't|could not|not found", re.IGNORECASE)
_NOISE = re.compile(r"\s*(at |npm (warn|notice)|$)|.{2000}|.*(warn|⚠)", re.IGNORECASE)


@dataclass
class AttemptLog:
    on_stage: Callable[[str], None] = lambda _: None
    timings: dict[str, float] = field(default_factory=dict)
    adjustments: list[Adjustment] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    ran_short: bool = False
    """Something ran out of time or memory, which a busy machine might have caused."""
    grew_store: bool = False
    deadline: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    """For the whole attempt, if its owner enters it."""
    held: set[str] = field(default_factory=set)
    _stages: list[str] = field(default_factory=list)
    _since: float = 0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Where stages overlap, the time goes to the one that began last."""
        self.on_stage(name)
        self._charge()
        self._stages.append(name)
        try:
            yield
        finally:
            self._charge()
            self._stages.remove(name)

    def _charge(self) -> None:
        since, self._since = self._since, time.monotonic()
        for name in self._stages[-1:]:
            self.timings[name] = round(self.timings.get(name, 0) + self._since - since, 3)

    @asynccontextmanager
    async def queue(self, hold: Hold, gate: str) -> AsyncIterator[None]:
        """Holds the gate, unless this app does already. The deadline stands still for the wait."""
        async with AsyncExitStack() as stack:
            if gate not in self.held:
                left = self.deadline.deadline - anyio.current_time()
                self.deadline.deadline = math.inf
                with self.stage("queue"):
                    await stack.enter_async_context(hold(gate))
                self.deadline.deadline = anyio.current_time() + left
                self.held.add(gate)
                stack.callback(self.held.remove, gate)
            yield

    def aside(self) -> "AttemptLog":
        """For a second sandbox of the same app, whose adjustments and logs aren't kept."""
        return AttemptLog(deadline=self.deadline, held=self.held)

    def take_over(self, other: "AttemptLog") -> None:
        self.ran_short |= other.ran_short
        for adjustment in other.adjustments:
            self.adjust(adjustment.kind, adjustment.detail)
        for name, text in other.outputs.items():
            self.add_output(name, text)

    def details_of(self, kind: str) -> list[str]:
        return [adjustment.detail for adjustment in self.adjustments if adjustment.kind == kind]

    def adjust(self, kind: str, detail: str) -> None:
        adjustment = Adjustment(kind=kind, detail=detail[:500])
        if adjustment in self.adjustments:
            return
        if sum(other.kind == kind for other in self.adjustments) < _MAX_OF_A_KIND:
            self.adjustments.append(adjustment)
        elif (more := Adjustment(kind=kind, detail="and more, not listed")) not in self.adjustments:
            self.adjustments.append(more)

    def add_output(self, name: str, text: str) -> None:
        if text:
            self.outputs[name] = self.outputs.get(name, "") + _COLOUR.sub("", text)


def gist(output: str) -> str:
    """The few lines of a failed command's output that most likely name the cause."""
    lines = [
        line.strip() for line in _COLOUR.sub("", output).splitlines() if not _NOISE.match(line)
    ]
    first = next(
        (i for i, line in enumerate(lines) if _TROUBLE.search(line)), max(len(lines) - 3, 0)
    )
    return " ".join(lines[first : first + 5])[:600] or "it printed nothing"
