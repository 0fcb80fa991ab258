"""Counters, the denominator, and Istanbul's file format.

A build numbers all of its counters from 0. A page reports counts by number, and the
`CoverageMap` says which statement, function or branch of the author's source each one is.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from .base import Record

Counts = Mapping[int, int]

_VERY_OFTEN = 100_000


class Tally(Record):
    covered: int
    total: int

    @property
    def share(self) -> float | None:
        return self.covered / self.total if self.total else None


class Coverage(Record):
    functions: Tally
    statements: Tally
    branches: Tally


class Position(Record):
    line: int
    column: int


class Span(Record):
    start: Position
    end: Position


class Statement(Record):
    counter: int
    loc: Span


class Function(Record):
    counter: int
    name: str
    decl: Span
    loc: Span


class Branch(Record):
    type: str
    loc: Span
    arms: list[Statement]


class FileMap(Record):
    path: str
    statements: list[Statement]
    functions: list[Function]
    branches: list[Branch]

    def to_istanbul(self, counts: Counts) -> dict[str, Any]:
        def numbered(items: list[Any]) -> dict[str, Any]:
            return {str(index): item for index, item in enumerate(items)}

        functions = [
            {**f.model_dump(exclude={"counter"}), "line": f.loc.start.line} for f in self.functions
        ]
        branches = [
            {
                **b.model_dump(exclude={"arms"}),
                "locations": [arm.loc.model_dump() for arm in b.arms],
                "line": b.loc.start.line,
            }
            for b in self.branches
        ]
        return {
            "path": self.path,
            "statementMap": numbered([s.loc.model_dump() for s in self.statements]),
            "fnMap": numbered(functions),
            "branchMap": numbered(branches),
            "s": numbered([counts.get(s.counter, 0) for s in self.statements]),
            "f": numbered([counts.get(f.counter, 0) for f in self.functions]),
            "b": numbered([[counts.get(a.counter, 0) for a in b.arms] for b in self.branches]),
        }


class Excluded(Record):
    """Code that is left out of the denominator."""

    path: str
    kind: Literal["vendored", "unused", "server_only", "tooling", "syntax_error", "uninstrumented"]
    reason: str


class CoverageMap(Record):
    """The denominator, fixed at build time."""

    counters: int
    files: list[FileMap]
    excluded: list[Excluded]
    sidecar_events: list[str] = []
    """Events whose `on*` attributes stay as written, because the app reads them."""
    server_files: list[FileMap] = []
    """The code that runs only on a server, which is counted apart."""
    ran_in_build: list[int] = []

    def tally(self, counts: Counts) -> Coverage:
        def of(counters: list[int]) -> Tally:
            return Tally(covered=sum(1 for c in counters if counts.get(c)), total=len(counters))

        return Coverage(
            functions=of([f.counter for file in self.files for f in file.functions]),
            statements=of([s.counter for file in self.files for s in file.statements]),
            branches=of([a.counter for f in self.files for b in f.branches for a in b.arms]),
        )

    def loop_in(self, counts: Counts) -> str | None:
        """`path:line` of the loop that a page spun in.

        Of the statements that ran very often, those in the outermost loop's body ran least.
        """
        spinning = [
            (counts[s.counter], file.path, s.loc.start.line)
            for file in self.files
            for s in file.statements
            if counts.get(s.counter, 0) >= _VERY_OFTEN
        ]
        return "{1}:{2}".format(*min(spinning)) if spinning else None

    def to_istanbul(self, counts: Counts) -> dict[str, Any]:
        """The content of `coverage-final.json`."""
        return {file.path: file.to_istanbul(counts) for file in self.files}


class ServerCounts(Record):
    """What ran on one of the app's servers. It is known whether a counter ran, not how often."""

    map: CoverageMap
    counts: dict[int, int]

    @classmethod
    def of(cls, built: CoverageMap, hits: Iterable[int]) -> Self:
        on_server = CoverageMap(counters=built.counters, files=built.server_files, excluded=[])
        return cls(map=on_server, counts=dict.fromkeys([*built.ran_in_build, *hits], 1))


def total_of(servers: Sequence[ServerCounts]) -> Coverage | None:
    parts = [dict(server.map.tally(server.counts)) for server in servers]
    sums = {
        name: Tally(
            covered=sum(part[name].covered for part in parts),
            total=sum(part[name].total for part in parts),
        )
        for name in Coverage.model_fields
    }
    return Coverage(**sums) if parts else None
