"""What happened in one attempt at an app: times, adjustments, commands' output and facts."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..records.facts import Facts
from ..records.result import Adjustment, AdjustmentKind, Limitation, LimitationKind
from ..records.tool_output import without_colour

logger = logging.getLogger(__name__)

_MAX_OF_A_KIND = 200


@dataclass
class AttemptLog:
    app_id: str = ""
    on_stage: Callable[[str], None] = lambda _: None
    timings: dict[str, float] = field(default_factory=dict)
    adjustments: list[Adjustment] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    facts: Facts = field(default_factory=Facts)
    ran_short: bool = False
    """Something ran out of time or memory, which a busy machine might have caused."""
    grew_store: bool = False
    _stages: list[str] = field(default_factory=list)
    _since: float = 0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Where stages overlap, the time goes to the one that began last."""
        logger.debug("%s: %s", self.app_id, name)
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

    def adjust(self, kind: AdjustmentKind, detail: str) -> None:
        is_full = sum(other.kind == kind for other in self.adjustments) >= _MAX_OF_A_KIND
        adjustment = Adjustment(kind=kind, detail=detail[:500])
        if is_full and adjustment not in self.adjustments:
            adjustment = Adjustment(kind=kind, detail="and more, not listed")
        if adjustment not in self.adjustments:
            self.adjustments.append(adjustment)

    def limit(self, kind: LimitationKind, detail: str, *, is_lasting: bool = False) -> None:
        """Notes a lack of ours, at the step that is under way unless it holds for all."""
        step = None if is_lasting else len(self.facts.trace)
        limitation = Limitation(kind=kind, detail=detail[:300], step=step)
        met = [other for other in self.facts.limitations if other.step == step]
        if limitation not in met and len(met) < 20:
            self.facts.limitations.append(limitation)

    def add_output(self, name: str, text: str) -> None:
        if text:
            self.outputs[name] = self.outputs.get(name, "") + without_colour(text)
