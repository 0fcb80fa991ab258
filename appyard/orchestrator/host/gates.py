"""Named limits on what may happen at once."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager

import anyio

Hold = Callable[[str], AbstractAsyncContextManager[None]]
"""Waits for a place behind the named gate, and keeps it for the block."""

INSTALL, BUILD, SANDBOX, MODEL = "install", "build", "sandbox", "model"


class Gates:
    """First come, first served. A gate with no given size is a lock."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self._sizes = sizes
        self._open: dict[str, anyio.Semaphore] = {}
        self._users: Counter[str] = Counter()

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        gate = self._open.setdefault(name, anyio.Semaphore(self._sizes.get(name, 1)))
        self._users[name] += 1
        try:
            async with gate:
                yield
        finally:
            self._users[name] -= 1
            if not self._users[name]:
                del self._users[name], self._open[name]
