"""What each move is worth, going by the code that it may run and by how its like have fared."""

from collections import Counter
from collections.abc import Sequence

from ...code import STATEMENTS_AT_MOST, Code, Piece
from ...records.view import Handler
from .. import words
from ..forms.meanings import is_field
from .move import Move, completing
from .routes import NO_SUCH_PAGE

_ONCE_WHEN_IDLE = ("narrow", "open")
_SURE = 4
"""For a handler of the control's own that has never run."""
_NEW_PAGE = 2.5
_LATE = 0.8
"""After this share of the steps, nothing need be spared."""


class Appraiser:
    def __init__(self, code: Code | None, steps: int) -> None:
        self.tries: Counter[str] = Counter()
        """By a move's name."""
        self.failures: Counter[str] = Counter()
        self.step = 0
        self.idle = 0
        """Steps since the last that found something."""
        self._code, self._steps = code, steps
        self._barren: Counter[str] = Counter()
        """Tries since the last that found something, by name and by family."""
        self._first_seen: dict[str, int] = {}
        self._promises: dict[str | Piece, float] = {}
        self._visited: set[str] = set()
        """Addresses and routes."""
        self._ever_visited: set[str] = set()
        self._chosen_at = 0

    @property
    def has_lead(self) -> bool:
        return any(promise > STATEMENTS_AT_MOST for promise in self._promises.values())

    def visit(self, url: str, route: str) -> bool:
        """Returns whether the route is new."""
        is_new = route not in self._ever_visited
        self._visited |= {url, route}
        self._ever_visited.add(route)
        return is_new

    def see(self, moves: Sequence[Move]) -> bool:
        """Returns whether there is a new kind of control among them."""
        self._promises.clear()
        is_new = any(move.control and move.family not in self._first_seen for move in moves)
        for move in moves:
            for key in (move.name, move.family):
                self._first_seen.setdefault(key, self.step)
        return is_new

    def choose(self, move: Move) -> None:
        self.tries[move.name] += 1
        self._chosen_at = self.step

    def settle(self, move: Move, *, has_paid: bool) -> None:
        for key in {move.name, move.family}:
            self._barren[key] = 0 if has_paid else self._barren[key] + 1

    def begin_anew(self) -> None:
        """For another user, to whom the same pages may show other things."""
        self._visited.clear()
        self._barren.clear()
        self.tries = Counter(
            {n: t for n, t in self.tries.items() if not n.startswith(("click to", "complete"))}
        )

    def is_fresh(self, move: Move) -> bool:
        """Whether the last move brought it up."""
        return not self.tries[move.name] and self._first_seen[move.name] > self._chosen_at

    def promise(self, move: Move) -> float:
        return min(sum(map(self._promise, move.causes)), 4)

    def worth(self, move: Move) -> float:
        name, tries = move.name, self.tries[move.name]
        barren, kin = self._barren[name], self._barren[move.family]
        # A list's next option is new until its options stop paying.
        used = min(tries, barren + 0.3) if move.gesture == "select" else tries
        worth: float = self._weight(move) / (1 + used) ** 2 / (1 + kin) ** 0.7
        worth += 2 * self.promise(move) ** 0.7 / (1 + barren) ** 1.2 / (1 + kin) ** 0.5
        if self._is_sure(move):
            worth += _SURE / (1 + tries) ** 2 / (1 + kin)
        if name in _ONCE_WHEN_IDLE and not tries:
            worth += self.idle > 6
        worth *= 0.1 ** self.failures[name]
        # What has just appeared may not stay.
        if not tries and self.step - self._first_seen[name] <= 2 < self.step:
            worth *= 1.5
        return float(worth * self._timing(move))

    def _weight(self, move: Move) -> float:
        if move.route is None:
            return move.weight
        share = self.step / max(self._steps, 1)
        if move.gesture == "goto":
            # Typing an address reloads the app, and a link may yet turn up.
            is_time = share > (0.96 if move.route == NO_SUCH_PAGE else _LATE) or self.idle > 8
            is_done = move.route in self._ever_visited or self.tries[move.name] > (
                move.route != NO_SUCH_PAGE
            )
            return 0 if is_done else 6 if is_time else 0.25
        if move.route not in self._ever_visited:
            return _NEW_PAGE + 8 * min(self.step / 100, 1)
        if move.route not in self._visited:
            return _NEW_PAGE / 2
        return 0.02 if move.url in self._visited else 0.7

    def _is_sure(self, move: Move) -> bool:
        handlers = (cause for cause in move.causes if isinstance(cause, Handler))
        is_direct = move.control or move.form
        return bool(self._code and is_direct) and any(
            self._code.is_unrun(handler) for handler in handlers if self._code
        )

    def _timing(self, move: Move) -> float:
        """What would end a dialog, or take things away, waits until the rest has been used."""
        control, form = move.control, move.part_of
        said = words.words_on(control) if control else move.gesture
        if form and control and not self.tries[completing(form)]:
            is_entry = (
                is_field(control)
                or control in form.adders
                or any(control in g for g in form.choices)
            )
            if move.is_submit or is_entry:
                return 0.1
            if not (words.LEAVES.search(said) or control.href) and form.submit:
                return 1.6 if self._is_sure(move) and not words.EVERYTHING.search(said) else 0.5
        about = f"{said} {control.hint}" if control and not control.label else said
        if words.DESTROYS.search(about) and self.step < self._steps * _LATE:
            if control and control.layout.layer and not words.EVERYTHING.search(said):
                return 0.6
            is_undoing = self.is_fresh(move) or words.SEARCHES.search(said)
            if not words.EVERYTHING.search(said):
                return 0.3 + self.step / self._steps
            return 0.3 if is_undoing else 0.05
        if words.LEAVES.search(said) and move.gesture != "pause":
            return 0.3
        return 0.7 if control and control.layout.is_navigation and not move.url else 1

    def _promise(self, cause: Handler | Piece) -> float:
        key = cause.key if isinstance(cause, Handler) else cause
        if key not in self._promises:
            self._promises[key] = self._code.promise(cause) if self._code else 0
        is_delegated = isinstance(cause, Handler) and not cause.is_own
        return self._promises[key] * (0.5 if is_delegated else 1)
