"""`result.json`, which is also the `--json` line."""

from typing import Literal

from .app import Stack
from .base import Record
from .coverage import Coverage, Excluded
from .faults import Status
from .trace import PageError

FORMAT = 1

Mode = Literal["instrumented", "black_box"]


class AppError(PageError):
    step: int


class Adjustment(Record):
    """Something that we changed or stood in for, to make the app run."""

    kind: str
    detail: str


class Result(Record):
    format: int = FORMAT
    id: str
    model: str | None = None
    task: str | None = None
    sample: str | None = None
    stack: Stack | None = None
    status: Status
    mode: Mode = "black_box"
    reason: str | None = None
    coverage: Coverage | None = None
    server_coverage: Coverage | None = None
    excluded: list[Excluded] = []
    errors: list[AppError] = []
    adjustments: list[Adjustment] = []
    steps: int = 0
    states: int = 0
    timings: dict[str, float] = {}
