"""The JavaScript that runs first in every document."""

from functools import cache
from pathlib import Path

import orjson

from ..records.coverage import CoverageMap
from ..records.result import Conditions
from .counters import runtime_script

_PARTS = (
    *("natives", "handover", "chance", "causes", "clock", "animations", "listeners", "reach"),
    *("controls", "names", "markup", "loading", "waiting", "settle", "widgets", "calendar"),
    *("whole", "forms", "components", "clipped", "main"),
)


@cache
def read_script(name: str) -> str:
    return (Path(__file__).parent / "page" / f"{name}.js").read_text()


def init_script(coverage_map: CoverageMap | None, conditions: Conditions) -> str:
    start = conditions.clock_start
    time = start and round(start.timestamp() * 1000)
    options = {"seed": str(conditions.seed), "time": time, "waits": conditions.waits_for_answers}
    parts = [*_PARTS, "facts", *(["permissions"] if conditions.grants_permissions else [])]
    body = "\n".join(map(read_script, parts))
    # The counters' runtime comes first, as it needs real randomness.
    runtime = runtime_script(coverage_map) if coverage_map else ""
    script = f"{runtime}\n((options) => {{\n{body}\n}})({orjson.dumps(options).decode()});"
    # A new tab is now and then given it twice.
    return f'if (!("__appyard__" in globalThis)) {{\n{script}\n}}'
