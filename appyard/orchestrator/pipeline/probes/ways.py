"""Where the exploration found each form, and the ways by which it may be found again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...browser.session import StorageState
from ...explore.explorer import Turn
from ...explore.forms.completion import Completion
from ...explore.guided.screens import Screen, screen_of
from ...explore.visit import Visit
from ...records.actions import StartOver, SwitchUser
from ...records.trace import Step

_LONGEST_WAY = 30


@dataclass
class Hop:
    """One step, or all those that completed a form."""

    source: Screen
    target: Screen
    step: Step
    """The last."""
    completion: Completion | None = None
    storage: StorageState | None = None
    """As the form was begun."""


@dataclass(frozen=True)
class Way:
    url: str
    hops: Sequence[Hop] = ()


@dataclass
class Ways:
    _visit: Visit
    hops: list[Hop] = field(default_factory=list)
    _here: Screen | None = None

    async def note(self, turn: Turn) -> None:
        """After every step."""
        source, self._here = self._here, screen_of(turn.view)
        completion = self._visit.filler.under_way
        if completion and self.hops and self.hops[-1].completion is completion:
            self.hops[-1].target, self.hops[-1].step = self._here, turn.recorded
        elif source:
            storage = await self._visit.sandbox.session.storage() if completion else None
            self.hops.append(Hop(source, self._here, turn.recorded, completion, storage))

    def to(self, goal: Hop) -> Iterator[Way]:
        """The shortest first. The longer ones make again what the page kept only in memory."""
        earlier = self.hops[: next(n for n, hop in enumerate(self.hops) if hop is goal)]
        loads = (n + 1 for n, hop in enumerate(earlier) if _starts_afresh(hop.step))
        since_load = earlier[max(loads, default=0) :]
        url = goal.source.url
        arrivals = (n + 1 for n, hop in enumerate(since_load) if hop.source.url != url)
        on_this_page = since_load[max(arrivals, default=0) :]
        known = [Way(url)]
        yield known[0]
        for hops in (_without_loops(on_this_page), _without_loops(since_load), since_load):
            way = Way(hops[0].source.url if hops else url, hops)
            if way not in known and 0 < len(hops) <= _LONGEST_WAY:
                known.append(way)
                yield way


def _starts_afresh(step: Step) -> bool:
    return step.loaded or step.outcome == "hung" or isinstance(step.action, StartOver | SwitchUser)


def _without_loops(hops: Sequence[Hop]) -> list[Hop]:
    kept: list[Hop] = []
    for hop in hops:
        kept.append(hop)
        back = next((n for n, one in enumerate(kept) if one.source == hop.target), len(kept))
        del kept[back:]
    return kept
