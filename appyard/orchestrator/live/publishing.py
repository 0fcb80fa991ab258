"""Relaying a loopback port to the app's server, for a person's own browser."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import anyio
from anyio.abc import SocketAttribute, SocketStream

from ..concurrency import copy, task_group
from ..records.faults import HarnessFault, InputError
from ..sandbox.deployment import Deployment


@asynccontextmanager
async def publish(port: int, current: Callable[[], Deployment | None]) -> AsyncIterator[int]:
    """Yields the port, which stays the same while sandboxes come and go."""

    async def carry(browser: SocketStream) -> None:
        with suppress(HarnessFault):
            async with browser:
                if app := current():
                    inside = await app.namespace.connect(urlsplit(app.url).port or 80)
                    async with inside, task_group(wait=False) as tasks:
                        tasks.start_soon(copy, browser, inside)
                        await copy(inside, browser)

    try:
        listener = await anyio.create_tcp_listener(local_host="127.0.0.1", local_port=port)
    except OSError as error:
        raise InputError(f"can't publish on port {port}: {error.strerror}") from None
    async with listener, task_group(wait=False) as tasks:
        tasks.start_soon(listener.serve, carry)
        yield listener.extra(SocketAttribute.local_port)
