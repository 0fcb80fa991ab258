"""Small helpers over anyio."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import ByteStream, TaskGroup

from .records.faults import first_cause

STREAM_ENDED = (anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


@asynccontextmanager
async def task_group(*, wait: bool = True) -> AsyncIterator[TaskGroup]:
    """Raises its first error bare. Unless `wait`, its tasks end with the block."""
    try:
        async with anyio.create_task_group() as tasks:
            yield tasks
            if not wait:
                tasks.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        raise first_cause(group) from group.__cause__


async def copy(source: ByteStream, target: ByteStream) -> None:
    """Copies until `source` ends or either breaks, then tells `target` that no more is coming."""
    with suppress(*STREAM_ENDED):
        while True:
            await target.send(await source.receive())
    with suppress(*STREAM_ENDED):
        await target.send_eof()
