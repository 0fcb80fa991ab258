"""Waiting for a service's health check."""

import re
from collections.abc import Awaitable, Callable

import anyio

from ...records.app import HealthCheck
from ...records.faults import Failure, FailureCode
from ...records.result import AdjustmentKind
from ..attempt_log import AttemptLog
from ..server import Server
from ..supervisor import Refused

Probe = Callable[[], Awaitable[str | None]]
"""Returns what is wrong, if anything is."""

_FETCHES = re.compile(
    r"""\b(?:curl|wget)\b.*?((?:http://)?(?:localhost|\d+\.0\.0\.\d)[^\s"';|&]*)"""
)
_NOT_FOUND = 127
_LEAST_SECONDS = 10


def probe_of(server: Server, check: HealthCheck, log: AttemptLog) -> Probe:
    async def probe() -> str | None:
        # Our images have neither curl nor wget.
        if fetches := _FETCHES.search(check.command):
            try:
                await server.namespace.get(f"http://{fetches[1].removeprefix('http://')}")
            except Refused as error:
                return error.detail
            return None
        ended = await server.run(check.command, seconds=_LEAST_SECONDS)
        if ended.code == _NOT_FOUND or ": not found" in ended.output:
            log.adjust(
                AdjustmentKind.COMPOSE, f"skipped `{check.command}`, as our image lacks the program"
            )
            return None
        return f"it exited with {ended.code}" if ended.code else None

    return probe


async def wait_for_health(probe: Probe, seconds: float, log: AttemptLog) -> None:
    """Asks far more often than the file says, for as long as it allows."""
    deadline = anyio.current_time() + max(seconds, _LEAST_SECONDS)
    while trouble := await probe():
        if anyio.current_time() > deadline:
            log.ran_short = True
            raise Failure(
                "serve", FailureCode.TIMED_OUT, f"its health check kept failing: {trouble}"
            )
        await anyio.sleep(0.2)
