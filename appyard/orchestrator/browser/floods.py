"""Holds back a page's flood of console output, before it can swamp the driver that apps share."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

_HEAD = 200
_CHATTER = tuple(
    b'{"method":"%s"' % method
    for method in (b"Runtime.consoleAPICalled", b"Runtime.exceptionThrown", b"Log.entryAdded")
)
_OURS = (b'"value":"__coverage__', b'"value":"__appyard__')
_MESSAGE_COST = 4096
"""In bytes, on top of its length."""
_BURST = 2000 * _MESSAGE_COST
_PER_SECOND = 200 * _MESSAGE_COST
_FLOOD = 5000 * _MESSAGE_COST


@dataclass
class _Allowance:
    left: float
    since: float


@dataclass
class FloodGate:
    """Filters the debugging pipe's output, in which each message ends with a zero byte."""

    clock: Callable[[], float] = time.monotonic
    _dropped: int = 0
    _head: bytes = b""
    _allowances: dict[tuple[bytes, bool], _Allowance] = field(default_factory=dict)
    _charged: _Allowance | None = None
    _passes: bool | None = None
    """None until enough of the current message has come to tell."""

    @property
    def has_flooded(self) -> bool:
        return self._dropped > _FLOOD

    def filter(self, chunk: bytes) -> bytes:
        *ended, rest = chunk.split(b"\0")
        return b"".join([*(self._take(piece + b"\0") for piece in ended), self._take(rest)])

    def _take(self, piece: bytes) -> bytes:
        is_end = piece.endswith(b"\0")
        if self._passes is None:
            piece, self._head = self._head + piece, b""
            if len(piece) < _HEAD and not is_end:
                self._head = piece
                return b""
            self._charged = self._allowance_for(piece[:_HEAD])
            self._passes = self._charged is None or self._charged.left > 0
        cost, passes = len(piece) + _MESSAGE_COST * is_end, self._passes
        if not passes:
            self._dropped += cost
        elif self._charged:
            self._charged.left -= cost
        self._passes = None if is_end else passes
        return piece if passes else b""

    def _allowance_for(self, head: bytes) -> _Allowance | None:
        """Each kind has its own, so that logging can't hide an error."""
        kind = next(filter(head.startswith, _CHATTER), None)
        if kind is None or any(mark in head for mark in _OURS):
            return None
        now, is_error = self.clock(), b'"params":{"type":"error"' in head
        allowance = self._allowances.setdefault((kind, is_error), _Allowance(_BURST, now))
        allowance.left = min(allowance.left + (now - allowance.since) * _PER_SECOND, _BURST)
        allowance.since = now
        return allowance
