"""Adding up the counts that pages, frames and workers report."""

from contextlib import suppress
from pathlib import Path

import orjson
from pydantic import TypeAdapter, ValidationError

from ..records.base import Record
from ..records.coverage import CoverageMap

CONSOLE_PREFIX = "__coverage__"
_RUNTIME = Path(__file__).parents[2] / "images/static/instrument/runtime.js"


class _Report(Record):
    realm: str
    counts: list[int]
    """Pairs of a counter and its total in that realm."""


_REPORTS = TypeAdapter(list[_Report])


def runtime_script(coverage_map: CoverageMap) -> str:
    install = _RUNTIME.read_text().rstrip().removesuffix(";")
    events = orjson.dumps(coverage_map.sidecar_events).decode()
    return f"{install}({coverage_map.counters}, {events});"


class Counters:
    def __init__(self, size: int) -> None:
        self._size = size
        self._totals: dict[str, dict[int, int]] = {}
        self._risen: dict[int, int] = {}

    def add(self, reports: str) -> None:
        """Takes a JSON list of reports, in any order and any number of times."""
        with suppress(ValidationError):
            for report in _REPORTS.validate_json(reports):
                totals = self._totals.setdefault(report.realm, {})
                for counter, total in zip(report.counts[::2], report.counts[1::2], strict=False):
                    rise = total - totals.get(counter, 0)
                    if rise > 0 and 0 <= counter < self._size and total < 2**53:
                        totals[counter] = total
                        self._risen[counter] = self._risen.get(counter, 0) + rise

    def peek(self) -> dict[int, int]:
        return dict(self._risen)

    def take(self) -> dict[int, int]:
        """How far each counter has risen since the last call."""
        risen, self._risen = self._risen, {}
        return risen
