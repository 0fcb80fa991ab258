"""What happened on the way to a live sandbox: times, adjustments and logs."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..records.result import Adjustment

Adjust = Callable[[str, str], None]
"""Records an adjustment's kind and detail."""

_MAX_OF_A_KIND = 200
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TROUBLE = re.compile(r"error|failed|cannot|can't|could not|not found", re.IGNORECASE)
_NOISE = re.compile(r"\s*(at |npm (warn|notice)|$)|.*(warn|⚠)", re.IGNORECASE)


@dataclass
class Journal:
    on_stage: Callable[[str], None] = lambda _: None
    timings: dict[str, float] = field(default_factory=dict)
    adjustments: list[Adjustment] = field(default_factory=list)
    logs: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.on_stage(name)
        started = time.monotonic()
        try:
            yield
        finally:
            self.timings[name] = round(self.timings.get(name, 0) + time.monotonic() - started, 3)

    def adjust(self, kind: str, detail: str) -> None:
        adjustment = Adjustment(kind=kind, detail=detail[:500])
        if adjustment in self.adjustments:
            return
        if sum(other.kind == kind for other in self.adjustments) < _MAX_OF_A_KIND:
            self.adjustments.append(adjustment)
        elif (more := Adjustment(kind=kind, detail="and more, not listed")) not in self.adjustments:
            self.adjustments.append(more)

    def log(self, name: str, text: str) -> None:
        if text:
            self.logs[name] = self.logs.get(name, "") + _COLOUR.sub("", text)


def gist(output: str) -> str:
    """The few lines of a failed command's output that most likely name the cause."""
    lines = [
        line.strip() for line in _COLOUR.sub("", output).splitlines() if not _NOISE.match(line)
    ]
    first = next(
        (i for i, line in enumerate(lines) if _TROUBLE.search(line)), max(len(lines) - 3, 0)
    )
    return " ".join(lines[first : first + 5])[:600] or "it printed nothing"
