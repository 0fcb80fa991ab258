"""Waiting out a shortage."""

from collections.abc import Awaitable, Callable

import anyio

from ..records.events import Event, Tell
from ..records.faults import Stopped


async def wait_out(
    shortage: Callable[[], Awaitable[str | None]], patience: float, tell: Tell
) -> None:
    """Returns once there is none. Raises `Stopped` if it outlasts `patience` seconds."""
    if (problem := await shortage()) is None:
        return
    tell(Event(event="waiting", detail=problem))
    deadline = anyio.current_time() + patience
    while problem:
        if anyio.current_time() >= deadline:
            raise Stopped(problem)
        await anyio.sleep(0.5)
        problem = await shortage()
