"""Stopping cleanly on Ctrl-C or SIGTERM."""

import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio

from ..concurrency import task_group


@asynccontextmanager
async def until_signal(on_signal: Callable[[], None]) -> AsyncIterator[None]:
    """Cancels the block. The handlers stay through its teardown, so a second one is harmless."""
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with task_group(wait=False) as background:

            async def stop() -> None:
                await anext(signals)
                on_signal()
                background.cancel_scope.cancel()

            background.start_soon(stop)
            yield
