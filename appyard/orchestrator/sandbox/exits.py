"""Whose fault it is that a command in the app's container failed."""

import re

from ..records.faults import AppFault, Unsupported
from ..records.settings import Settings
from .attempt_log import AttemptLog, gist
from .supervisor import Exit, Health

_OTHER_TOOLCHAIN = re.compile(
    r"\b(python3?|git|make|cargo|go|ruby|bundle|php|java|hugo|deno|docker|wasm-pack): not found"
)
_LIMITS = {
    "memory": "ran out of memory; raise memory or build_memory",
    "processes": "started too many processes; raise processes",
    "disk": "filled its disk; raise disk",
}


def check_health(stage: str, what: str, health: Health, log: AttemptLog, *, failed: bool) -> None:
    """A limit is ours, so an app that fails at one is unsupported and not broken."""
    if health.is_flood:
        log.adjust("limit", f"{what} flooded its log, of which only the end is kept")
    if health.limit and failed:
        log.ran_short |= health.limit == "memory"
        raise Unsupported(stage, f"{what} {_LIMITS[health.limit]}")


def check_exit(
    stage: str, what: str, ended: Exit, timeout: str, settings: Settings, log: AttemptLog
) -> None:
    """`timeout` is the name of the setting that applied."""
    check_health(stage, what, ended, log, failed=ended.code != 0)
    if ended.timed_out:
        log.ran_short = True
        allowed = f"{getattr(settings, timeout):g} s ({timeout})"
        raise AppFault(stage, f"{what} timed out after {allowed}", ended.output)
    if ended.was_idle:
        idle = f"{settings.idle_timeout:g} s (idle_timeout)"
        raise AppFault(
            stage, f"{what} hung: it timed out after doing nothing for {idle}", ended.output
        )
    if ended.code == 0:
        return
    if tool := _OTHER_TOOLCHAIN.search(ended.output):
        raise Unsupported(stage, f"{what} needs {tool[1]}, which the sandbox doesn't have")
    raise AppFault(stage, f"{what} failed: {gist(ended.output)}", ended.output)
