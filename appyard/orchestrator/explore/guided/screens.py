"""A map of the app: its screens, what was left untried on each, and the ways between them."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from ...records.view import View
from .moves import Move

Screen = tuple[str, frozenset[str]]
"""A path and its kinds of controls. Coarser than a state, so that a way found once still works."""

_MAX_DISTANCE = 5


def screen_of(view: View) -> Screen:
    families = (Move("", lambda _: (), control=control).family for control in view.controls)
    return view.url.partition("#")[0], frozenset(families)


class Screens:
    def __init__(self) -> None:
        self._moves: dict[Screen, Sequence[Move]] = {}
        self._ways: dict[Screen, dict[str, Screen]] = defaultdict(dict)
        self._last_led_to: dict[str, Screen] = {}

    def see(self, screen: Screen, moves: Sequence[Move]) -> None:
        self._moves[screen] = moves

    def connect(self, source: Screen, move: Move, target: Screen) -> None:
        self._ways[source][move.name] = target
        if source != target:
            self._last_led_to[move.name] = target

    def elsewhere(self, here: Screen) -> Iterator[tuple[Move, int, Move]]:
        """Each move that isn't on offer here, with its distance and the first move toward it."""
        listed = {move.name for move in self._moves[here]}
        visited = {here}
        queue: deque[tuple[Screen, int, Move | None]] = deque([(here, 0, None)])
        while queue:
            screen, distance, first = queue.popleft()
            for move in self._moves.get(screen, ()):
                if first and move.name not in listed:
                    listed.add(move.name)
                    yield move, distance, first
                # A control that led somewhere from one screen likely does so from another.
                target = self._ways[screen].get(move.name) or self._last_led_to.get(move.name)
                if target and target not in visited and distance < _MAX_DISTANCE:
                    visited.add(target)
                    queue.append((target, distance + 1, first or move))
