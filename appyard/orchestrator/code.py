"""The app's own source, with what has run of it. Read by name and position, and never parsed."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePosixPath

from .records.coverage import CoverageMap, FileMap, Position
from .records.text import decode
from .records.view import Handler

_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_BEFORE_LISTENER = re.compile(
    r"""(addEventListener\(\s*.\w+.\s*,|\.on[a-z]+\s*=|\bon[A-Z]\w+=\{)"""
    r"""\s*(async\s*)?(function\s*\w*\s*)?(\([^()]*\)|\w+)\s*(=>)?\s*$"""
)
_NAMED_LISTENER = re.compile(
    r"""\bon[a-z]+=\\?"[^"]*"|\bon[A-Z]\w+=\{\w+\}|addEventListener\(\s*.\w+.\s*,\s*\w+\s*\)"""
)
_WRAPPED = re.compile(r"(\w+)\s*=\s*(?:React\.)?useCallback\(\s*(?:async\s*)?$")
_PROPERTY = re.compile(r"<([A-Z]\w*)|\b(on[A-Z]\w+)=\{\s*(?:(\w+)\s*\})?")
_CALLS_PROPERTY = re.compile(r"\b(on[A-Z]\w+)(?:\?\.)?\(")
_MAX_DEPTH = 5
_CONTEXT_LINES = 3
_MAX_LINE = 240

STATEMENTS_AT_MOST = 0.2
"""What unrun statements add to a promise: less than the most distant unrun function does."""


@dataclass(frozen=True)
class Piece:
    """A stretch of one file."""

    path: str
    start: int
    end: int


@dataclass(frozen=True)
class Reach:
    """The code that a piece holds or may call. Each function has its distance in calls."""

    functions: Mapping[int, int]
    statements: frozenset[int]
    pieces: tuple[Piece, ...]


class _File:
    def __init__(self, file: FileMap, text: str) -> None:
        self.text = text
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.functions = sorted((self.offset(f.loc.start), f.counter) for f in file.functions)
        self.statements = sorted((self.offset(s.loc.start), s.counter) for s in file.statements)
        bodies = ((self.offset(f.loc.start), self.offset(f.loc.end)) for f in file.functions)
        self._listeners = sorted(
            (start, end)
            for start, end in bodies
            if _BEFORE_LISTENER.search(text[max(start - 120, 0) : start])
        )

    def without_listeners(self, piece: Piece) -> Iterator[Piece]:
        """Code that adds a listener doesn't run it."""
        at = piece.start
        for start, end in self._listeners:
            if at < start < piece.end:
                yield Piece(piece.path, at, start)
                at = end
        yield Piece(piece.path, at, max(at, piece.end))

    def offset(self, position: Position) -> int:
        return self._lines[min(position.line, len(self._lines)) - 1] + position.column


def _within(starts: list[tuple[int, int]], piece: Piece) -> list[int]:
    first, last = bisect_left(starts, (piece.start, 0)), bisect_left(starts, (piece.end, 0))
    return [counter for _, counter in starts[first:last]]


class Code:
    def __init__(self, coverage_map: CoverageMap, sources: Mapping[str, bytes]) -> None:
        self.ran: set[int] = set()
        """The counters that have risen. Whoever records the steps adds to it."""
        self.map = coverage_map
        self._files: dict[str, _File] = {}
        self._bodies: dict[int, Piece] = {}
        self._statements: set[int] = set()
        self._named: dict[str, list[int]] = defaultdict(list)
        self._reaches: dict[str | Piece, Reach] = {}
        for file in coverage_map.files:
            self._files[file.path] = known = _File(file, decode(sources.get(file.path, b"")))
            self._statements.update(statement.counter for statement in file.statements)
            for function in file.functions:
                start, end = known.offset(function.loc.start), known.offset(function.loc.end)
                self._bodies[function.counter] = Piece(file.path, start, end)
                self._named[function.name].append(function.counter)
                head = known.offset(function.decl.start)
                if wrapped := _WRAPPED.search(known.text[max(head - 80, 0) : head]):
                    self._named[wrapped[1]].append(function.counter)
        self._passed: dict[tuple[str, str], list[int]] = defaultdict(list)
        """The functions that a component is given, by its name and the property's."""
        for known in self._files.values():
            self._note_properties(known)

    def _note_properties(self, file: _File) -> None:
        component = ""
        for found in _PROPERTY.finditer(file.text):
            component = found[1] or component
            if found[3]:
                self._passed[component, found[2]] += self._named.get(found[3], ())
            elif found[2]:
                after = Piece("", found.end(), found.end() + 80)
                self._passed[component, found[2]] += _within(file.functions, after)[:1]

    def text(self, piece: Piece) -> str:
        return self._files[piece.path].text[piece.start : piece.end]

    def lines(self, path: str) -> list[str]:
        return self._files[path].text.split("\n")

    def whole_files(self) -> list[Piece]:
        return [Piece(path, 0, len(file.text)) for path, file in self._files.items()]

    def unrun_functions(self) -> int:
        return len(self._bodies.keys() - self.ran)

    def unrun_listing(self, ran: set[int]) -> list[str]:
        """Each unrun statement's line, marked with `>`, and the lines around it."""
        listing = []
        for file in self.map.files:
            lines = self.lines(file.path)
            unrun = {s.loc.start.line for s in file.statements if s.counter not in ran}
            near = {n + d for n in unrun for d in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
            for n in sorted(near & set(range(1, len(lines) + 1))):
                listing += [] if n - 1 in near and n > 1 else [f"--- {file.path}:{n}"]
                listing.append(f"{'>' if n in unrun else ' '} {lines[n - 1].strip()[:_MAX_LINE]}")
        return listing

    def has_new_statement(self, counters: Iterable[int]) -> bool:
        return any(c in self._statements and c not in self.ran for c in counters)

    def is_unrun(self, handler: Handler) -> bool:
        """Whether it is the control's own, and a function of the app's that has never run."""
        counters = [handler.counter, *(c for n in handler.calls for c in self._named.get(n, ()))]
        return handler.is_own and any(c in self._bodies and c not in self.ran for c in counters)

    def names_of(self, handler: Handler) -> list[str]:
        return [name for name, counters in self._named.items() if handler.counter in counters]

    def body_of(self, counter: int) -> Piece | None:
        """None unless it is a function's counter."""
        return self._bodies.get(counter)

    def bodies(self, handler: Handler) -> list[Piece]:
        """The handler's own function, or those that it names. Empty for a library's."""
        if handler.counter in self._bodies:
            return [self._bodies[handler.counter]]
        return [self._bodies[c] for name in handler.calls for c in self._named.get(name, ())]

    def reach(self, origin: Handler | Piece) -> Reach:
        key = origin.key if isinstance(origin, Handler) else origin
        if key not in self._reaches:
            pieces = self.bodies(origin) if isinstance(origin, Handler) else [origin]
            self._reaches[key] = self._follow(pieces)
        return self._reaches[key]

    def _follow(self, pieces: list[Piece]) -> Reach:
        functions: dict[int, int] = {}
        statements: set[int] = set()
        seen = dict.fromkeys(pieces)
        for depth in range(_MAX_DEPTH):
            names: dict[str, None] = {}
            passed: list[int] = []
            for piece in (
                part for p in pieces for part in self._files[p.path].without_listeners(p)
            ):
                file = self._files[piece.path]
                for counter in _within(file.functions, piece):
                    functions.setdefault(counter, depth)
                statements.update(_within(file.statements, piece))
                names |= dict.fromkeys(_NAME.findall(_NAMED_LISTENER.sub("", self.text(piece))))
                component = PurePosixPath(piece.path).stem
                for name in _CALLS_PROPERTY.findall(self.text(piece)):
                    passed += self._passed.get((component, name), ())
            named = (counter for name in names for counter in self._named.get(name, ()))
            called = dict.fromkeys(self._bodies[counter] for counter in (*named, *passed))
            pieces = [piece for piece in called if piece not in seen]
            seen |= dict.fromkeys(pieces)
        return Reach(functions, frozenset(statements), tuple(seen))

    def promise(self, origin: Handler | Piece) -> float:
        """How much unrun code may follow from it. An unrun function right there counts 1."""
        reach = self.reach(origin)
        functions = sum(0.7**depth for c, depth in reach.functions.items() if c not in self.ran)
        return functions + min(len(reach.statements - self.ran) * 0.03, STATEMENTS_AT_MOST)
