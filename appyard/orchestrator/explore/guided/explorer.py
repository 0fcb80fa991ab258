"""Choosing among the moves."""

import random
import re
from collections import Counter, deque
from datetime import datetime

from ...code import STATEMENTS_AT_MOST, Code, Piece
from ...records.actions import Action, Navigate
from ...records.view import Handler
from ..explorer import Explorer, Turn
from .moves import Move, Moves, upload
from .screens import Screen, Screens, screen_of
from .values import Values

_DESTROYS = re.compile(r"delete|remove|clear|reset|trash|discard|log ?out|sign ?out|🗑", re.I)
_LEAVES = re.compile(
    r"cancel|close|dismiss|\bback\b|quit|stop|pause|restart|new game|^[×✕✖x]$|Escape",  # noqa: RUF001
    re.I,
)
_PATIENCE = 12
"""With every function run, this many steps in a row that find nothing end the exploration."""
_LONG_PATIENCE = 30
"""The same, where some function hasn't run and no handler seems to lead to it."""
_ONCE_WHEN_IDLE = ("narrow", "open")
_WORTHWHILE = 0.3
_PER_STEP_AWAY = 0.6


class GuidedExplorer(Explorer):
    name = "guided"

    def __init__(self, code: Code | None, seed: int, steps: int, today: datetime) -> None:
        self._code = code
        self._steps = steps
        self._chance = random.Random(seed)
        self._values = Values(today)
        self._screens = Screens()
        self._plan: deque[Action] = deque()
        self._last: tuple[Screen, Move] | None = None
        self._has_paid = False
        self._twins = 0
        self._is_after_twin = False
        self._last_progress = 0
        self._first_seen: dict[str, int] = {}
        self._tries: Counter[str] = Counter()
        """By a move's name."""
        self._barren: Counter[str] = Counter()
        """Tries since the last that found something: by name, by family, and by goal."""
        self._failures: Counter[str] = Counter()
        self._tried_in: Counter[tuple[str, str]] = Counter()
        self._promises: dict[str | Piece, float] = {}

    async def choose(self, turn: Turn) -> Action | str:
        if turn.is_progress:
            self._has_paid, self._last_progress = True, turn.step
        if turn.seen.outcome != "done" and not turn.recorded.was_refused and self._last:
            self._failures[self._last[1].name] += 1
        if (choosers := turn.seen.events.file_choosers) and (target := turn.seen.target):
            tries = self._tries[f"upload {target.selector}"]
            if (
                self._last
                and self._last[1].gesture != "upload"
                and not self._plan
                and tries % 2 == 0
            ):
                self._plan.append(upload(target, choosers[0], tries // 2))
            self._tries[f"upload {target.selector}"] += 1
        if not self._plan:
            screen = screen_of(turn.view)
            self._learn(screen)
            if not (move := self._best(turn, screen)):
                return "it found nothing left to try"
            self._plan += move.plan(self._tries[move.name])
            self._tries[move.name] += 1
            self._tried_in[turn.state, move.name] += 1
            self._is_after_twin = self._is_twin(move) and turn.seen.responded
            self._last = screen, move
        return self._plan.popleft()

    def _learn(self, screen: Screen) -> None:
        if self._last:
            source, move = self._last
            self._screens.connect(source, move, screen)
            for key in {move.name, move.family}:
                self._barren[key] = 0 if self._has_paid else self._barren[key] + 1
        self._has_paid = False
        self._promises.clear()

    def _best(self, turn: Turn, screen: Screen) -> Move | None:
        moves = list(Moves(turn.view, self._code, self._values, self._chance, turn.is_real_time))
        reopen = Navigate(action="open")
        # Loading the app again is the way out of a dead end, and runs what restores saved data.
        is_stuck = turn.view.is_blank or (turn.step > 0 and not turn.view.controls)
        idle = turn.step - self._last_progress
        moves.append(Move("open", lambda _: [reopen], weight=1 if is_stuck else 0.02))
        self._screens.see(screen, moves)
        self._twins = sum(move.name == self._last[1].name for move in moves) if self._last else 0
        for move in moves:
            self._first_seen.setdefault(move.name, turn.step)

        def repeats(move: Move) -> float:
            is_timed = move.control.kind == "canvas" if move.control else move.gesture != "open"
            if self._is_twin(move):
                return 1
            return (0.7 if is_timed else 0.25) ** self._tried_in[turn.state, move.name]

        options = [(self._worth(move, turn) * repeats(move), move, None) for move in moves]
        far = [
            (self._worth(goal, turn) * _PER_STEP_AWAY**distance * repeats(first), first, goal)
            for goal, distance, first in self._screens.elsewhere(screen)
        ]
        worth, move, goal = max(
            [*options, *far], key=lambda option: option[0] * self._chance.uniform(0.9, 1.1)
        )
        if goal:  # A goal that keeps slipping away must lose its pull.
            self._barren[f"way to {goal.name}"] += 1
        return None if worth < _WORTHWHILE and idle >= self._patience() else move

    def _patience(self) -> int:
        if not (self._code and self._code.unrun_functions()):
            return _PATIENCE
        has_lead = any(promise > STATEMENTS_AT_MOST for promise in self._promises.values())
        return self._steps if has_lead else _LONG_PATIENCE

    def _worth(self, move: Move, turn: Turn) -> float:
        name, control = move.name, move.control
        barren, kin = self._barren[name], self._barren[move.family]
        promise = min(sum(map(self._promise, move.causes)), 4)
        novelty = move.weight / (1 + self._tries[name]) ** 2 / (1 + kin) ** 0.7
        worth: float = novelty + 2 * promise**0.7 / (1 + barren) ** 1.2 / (1 + kin) ** 0.5
        if name in _ONCE_WHEN_IDLE and not self._tries[name]:
            worth += turn.step - self._last_progress > 6
        worth /= 1 + 0.25 * self._barren[f"way to {name}"]
        worth *= 0.1 ** self._failures[name]
        # What has just appeared may not stay.
        if not self._tries[name] and turn.step - self._first_seen[name] <= 2 < turn.step:
            worth *= 1.5
        if promise > STATEMENTS_AT_MOST and self._is_twin(move):
            worth = max(worth, 1) * 3
        about = f"{control.label[:30]} {control.hint}" if control else move.gesture
        if _DESTROYS.search(about) and turn.step < self._steps * 0.8:
            worth *= 0.12
        elif _LEAVES.search(about) or (control and _LEAVES.search(control.label)):
            worth *= 0.4
        return worth

    def _is_twin(self, move: Move) -> bool:
        """Whether it is the only other control like the last, as when things are to be matched."""
        control, last = move.control, self._last and self._last[1]
        if not (control and last and last.control) or self._is_after_twin:
            return False
        return move.name == last.name and control.ref != last.control.ref and self._twins == 2

    def _promise(self, cause: Handler | Piece) -> float:
        key = cause.key if isinstance(cause, Handler) else cause
        if key not in self._promises:
            self._promises[key] = self._code.promise(cause) if self._code else 0
        is_delegated = isinstance(cause, Handler) and not cause.is_own
        return self._promises[key] * (0.5 if is_delegated else 1)
