"""A map of the app: its screens, what was left untried on each, and the ways between them."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...records.view import View
from .. import words
from .move import Move, family_of

_MAX_DISTANCE = 7
_UNDONE_BY = {"fill": "empty", "select": "select the first"}
_COSTS = {"complete": 3, "open": 3}
"""In steps. Loading the app again may lose what was made in it."""


class Screen(NamedTuple):
    """Coarser than a state, so that a way found once still works."""

    url: str
    families: frozenset[str]
    is_layer: bool
    """A dialog or a menu lies over the page."""


def screen_of(view: View) -> Screen:
    controls = [control for control in view.controls if not control.layout.is_in_toast]
    is_layer = 2 * sum(control.layout.layer is not None for control in controls) > len(controls)
    url = view.url if "#/" in view.url else view.url.partition("#")[0]
    return Screen(url, frozenset(map(family_of, controls)), is_layer)


class Screens:
    def __init__(self) -> None:
        self._moves: dict[Screen, Sequence[Move]] = {}
        self._ways: dict[Screen, dict[str, Screen]] = defaultdict(dict)
        self._last_led_to: dict[str, Screen] = {}
        self._arrivals: dict[str, Screen] = {}
        """What each address showed at first."""
        self._beneath: dict[Screen, Screen] = {}

    def see(self, screen: Screen, moves: Sequence[Move]) -> None:
        self._moves[screen] = moves
        self._arrivals.setdefault(screen.url, screen)
        self._last_led_to.setdefault("open", screen)

    def connect(self, source: Screen, move: Move, target: Screen) -> None:
        """Also notes the ways back that a user would expect."""
        self._ways[source][move.name] = target
        if source == target:
            return
        if source.url != target.url:
            self._arrivals[target.url] = target
            if move.gesture != "back":
                self._ways[target]["back"] = self._arrivals.get(source.url, source)
        if target.is_layer:
            self._beneath[target] = self._beneath.get(source, source) if source.is_layer else source
        if undoing := _UNDONE_BY.get(move.gesture):
            name = replace(move, gesture=undoing).name
            self._ways[target].setdefault(name, self._ways[source].get(name, source))
            self._last_led_to.setdefault(name, source)
        if move.gesture not in ("back", "press Escape"):
            self._last_led_to[move.name] = target

    def elsewhere(
        self, here: Screen, is_passable: Callable[[Move], bool]
    ) -> Iterator[tuple[Move, int, Move]]:
        """Each move that isn't on offer here, with its distance and the first move toward it."""
        listed = {move.name for move in self._moves[here]}
        visited, order = set[Screen](), itertools.count(1)
        queue: list[tuple[int, int, Screen, Move | None]] = [(0, 0, here, None)]
        while queue:
            distance, _, screen, first = heapq.heappop(queue)
            if screen in visited:
                continue
            visited.add(screen)
            for move in self._moves.get(screen, ()):
                if first and move.name not in listed:
                    listed.add(move.name)
                    yield move, distance, first
                target, further = self._target(screen, move), distance + _COSTS.get(move.gesture, 1)
                if (
                    target
                    and target not in visited
                    and further <= _MAX_DISTANCE
                    and is_passable(move)
                ):
                    heapq.heappush(queue, (further, next(order), target, first or move))

    def _target(self, screen: Screen, move: Move) -> Screen | None:
        if move.url in self._arrivals and move.url != screen.url:
            return self._arrivals[move.url]
        if known := self._ways[screen].get(move.name):
            return known
        said = words.words_on(move.control) if move.control else move.gesture
        if screen in self._beneath and words.LEAVES.search(said):
            return self._beneath[screen]
        # A control that led somewhere from one screen likely does so from another.
        return self._last_led_to.get(move.name)
