"""Choosing among the moves, and seeing each through."""

import random
import re
from collections import Counter, deque
from collections.abc import Generator, Mapping, Sequence

from ...code import STATEMENTS_AT_MOST
from ...records.actions import Action, Goto, Navigate
from ...records.app import Account
from .. import words
from ..explorer import Explorer, Turn
from ..forms.filler import Filler
from ..forms.gestures import upload
from ..jobs import Job, Task
from ..signing import Signing
from .door import Doorman
from .move import Move, once
from .moves import Moves
from .routes import Routes
from .screens import Screen, Screens, screen_of
from .worth import Appraiser

_PATIENCE = 12
"""With every function run, this many steps in a row that find nothing end the exploration."""
_LONG_PATIENCE = 30
"""The same, where some function hasn't run and no handler seems to lead to it."""
_WORTHWHILE = 0.3
_PER_STEP_AWAY = 0.72
_OWN_LINK = re.compile(r"http://(?:localhost|127\.0\.0\.1)[:/][^\s<>\"')\]]{1,2000}")
_MAX_MAILED_LINKS = 4


def _in_turn(actions: Sequence[Action]) -> Job[None]:
    for action in actions:  # noqa: UP028 (a list can't be sent anything)
        yield action


class GuidedExplorer(Explorer):
    name = "guided"

    def __init__(
        self,
        filler: Filler,
        signing: Signing,
        seed: int,
        steps: int,
        accounts: Sequence[Account],
        files: Mapping[str, bytes],
    ) -> None:
        self._code, self._filler, self._steps = filler.code, filler, steps
        self._chance = random.Random(seed)
        self._routes = Routes(filler.source_lines, files)
        self._doorman = Doorman(filler, signing, accounts, files, steps)
        self._appraiser = Appraiser(filler.code, steps)
        self._screens = Screens()
        self._task: Task[object] | None = None
        self._errands: deque[Action] = deque()
        """To do as soon as the move has ended."""
        self._mailed: set[str] = set()
        self._last: tuple[Screen, Move] | None = None
        self._goal: tuple[str, int] | None = None
        """The move that it is walking to, and how far that was."""
        self._slips: dict[str, float] = {}
        self._has_paid = False
        self._twins = 0
        self._is_after_twin = False
        self._last_progress = 0
        self._tried_in: Counter[tuple[str, str]] = Counter()

    async def choose(self, turn: Turn) -> Action | str:
        self._note(turn)
        if self._task and (action := self._task.next(turn.seen)):
            return action
        if self._errands:
            return self._errands.popleft()
        screen, appraiser = screen_of(turn.view), self._appraiser
        if not (move := self._best(turn, screen)):
            return "it found nothing left to try"
        plan = move.plan(appraiser.tries[move.name])
        appraiser.choose(move)
        self._doorman.note(move)
        self._tried_in[turn.state, move.name] += 1
        self._is_after_twin = self._is_twin(move) and turn.seen.responded
        self._last = screen, move
        self._task = Task(plan if isinstance(plan, Generator) else _in_turn(plan))
        if action := self._task.next(None):
            return action
        appraiser.failures[move.name] += 1
        return await self.choose(turn)

    async def close(self, turn: Turn) -> None:
        if self._task:
            self._task.next(turn.seen)

    def _note(self, turn: Turn) -> None:
        appraiser, seen, last = self._appraiser, turn.seen, self._last and self._last[1]
        if turn.is_progress:
            self._has_paid, self._last_progress = True, turn.step
        if appraiser.visit(turn.view.url, self._routes.route_of(turn.view.url)):
            self._last_progress = turn.step
        appraiser.step, appraiser.idle = turn.step, turn.step - self._last_progress
        if seen.outcome != "done" and not turn.recorded.was_refused and last and not last.form:
            appraiser.failures[last.name] += 1
        if (choosers := seen.events.file_choosers) and (target := seen.target):
            tries = appraiser.tries[f"upload {target.selector}"]
            if turn.recorded.action.action != "upload" and tries % 2 == 0:
                self._errands.append(upload(target, choosers[0], tries // 2))
            appraiser.tries[f"upload {target.selector}"] += 1
        for mail in seen.events.mail:
            link = _OWN_LINK.search(mail.text)
            if link and link[0] not in self._mailed and len(self._mailed) < _MAX_MAILED_LINKS:
                self._mailed.add(link[0])
                self._errands.append(Goto(url=link[0]))

    def _moves(self, turn: Turn) -> list[Move]:
        view = turn.view
        moves = Moves(
            view, self._filler, self._doorman, self._routes, self._chance, turn.is_real_time
        )
        # Loading the app again is the way out of a dead end, and runs what restores saved data.
        is_stuck = view.is_blank or (turn.step > 0 and not view.controls)
        reopen = Move("open", once(Navigate(action="open")), weight=1 if is_stuck else 0.02)
        return [*moves, reopen]

    def _best(self, turn: Turn, screen: Screen) -> Move | None:
        appraiser, moves, last = self._appraiser, self._moves(turn), self._last and self._last[1]
        has_shown_more = appraiser.see(moves)
        if self._last:
            self._screens.connect(*self._last, screen)
            appraiser.settle(self._last[1], has_paid=self._has_paid or has_shown_more)
        self._has_paid = False
        if self._doorman.see(turn.view, turn.step, last, is_idle=appraiser.idle > 8):
            appraiser.begin_anew()
            self._screens, self._slips = Screens(), {}
        self._screens.see(screen, moves)
        self._twins = sum(move.name == last.name for move in moves) if last else 0

        def repeats(move: Move, rate: float = 0.25) -> float:
            is_timed = move.control.kind == "canvas" if move.control else move.gesture != "open"
            if self._is_twin(move):
                return 1
            return (0.7 if is_timed else rate) ** self._tried_in[turn.state, move.name]

        far = list(self._screens.elsewhere(screen, self._is_passable))
        for goal, distance, _ in far:
            # A goal that keeps slipping away must lose its pull.
            if self._goal and self._goal[0] == goal.name and distance >= self._goal[1]:
                self._slips[goal.name] = self._slips.get(goal.name, 1) * 0.4
        options: list[tuple[float, Move, tuple[str, int] | None]]
        options = [(self._worth(move) * repeats(move), move, None) for move in moves]
        for goal, distance, first in far:
            pull = self._worth(goal) * _PER_STEP_AWAY**distance * self._slips.get(goal.name, 1)
            pull *= 1.3 if self._goal and self._goal[0] == goal.name else 1
            options.append((pull * repeats(first, 0.85), first, (goal.name, distance)))
        worth, move, self._goal = max(
            options, key=lambda o: o[0] * self._chance.uniform(0.95, 1.05)
        )
        if self._goal:
            self._slips[self._goal[0]] = self._slips.get(self._goal[0], 1) * 0.9
        return None if worth < _WORTHWHILE and appraiser.idle >= self._patience() else move

    def _patience(self) -> int:
        if not (self._code and self._code.unrun_functions()):
            return _PATIENCE
        return self._steps if self._appraiser.has_lead else _LONG_PATIENCE

    def _worth(self, move: Move) -> float:
        worth = self._appraiser.worth(move)
        if self._is_twin(move) and self._appraiser.promise(move) > STATEMENTS_AT_MOST:
            worth = max(worth, 1) * 3
        # A timer that has just been started runs for a while before anything can pause it.
        if move.gesture.startswith("wait for an interval") and self._appraiser.is_fresh(move):
            worth += 20
        return self._doorman.adjust(move, worth)

    def _is_passable(self, move: Move) -> bool:
        """Whether it may be made only to get somewhere."""
        destroys = move.control and words.DESTROYS.search(words.words_on(move.control))
        is_typed = move.gesture == "goto"
        is_broken = self._appraiser.failures[move.name] > 1
        return not (
            is_typed
            or is_broken
            or self._doorman.is_exit(move)
            or (destroys and self._appraiser.idle < 4)
        )

    def _is_twin(self, move: Move) -> bool:
        """Whether it is the only other control like the last, as when things are to be matched."""
        control, last = move.control, self._last and self._last[1]
        if not (control and last and last.control) or self._is_after_twin or move.url:
            return False
        is_other = control.ref != last.control.ref and move.gesture == "click"
        return move.name == last.name and is_other and self._twins == 2
