"""What all the sandboxes of one process share."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio

from ..browser.driver import Driver, open_driver
from ..engine.client import Engine, connect
from ..engine.container import MIB, Limits
from ..engine.images import Images
from ..engine.provision import Say, ensure_engine
from ..engine.sweep import sweep
from ..records.settings import Settings


@dataclass(frozen=True)
class Yard:
    settings: Settings
    engine: Engine
    images: Images
    driver: Driver
    installs: dict[str, anyio.Lock] = field(default_factory=lambda: defaultdict(anyio.Lock))
    """Apps with the same dependencies wait for one install."""

    def limits(self, *, builds: bool = False) -> Limits:
        return Limits(
            memory=self.settings.build_memory if builds else self.settings.memory,
            cpus=self.settings.cpus,
            processes=self.settings.processes,
            lifetime=self.settings.lifetime,
            log_bytes=int(self.settings.log_size * MIB),
        )


async def reach_engine(settings: Settings, say: Say, *, install: bool = False) -> Engine:
    address = await anyio.to_thread.run_sync(
        lambda: ensure_engine(settings.home, say, install=install)
    )
    return await connect(address)


@asynccontextmanager
async def open_yard(settings: Settings, say: Say = lambda _: None) -> AsyncIterator[Yard]:
    engine = await reach_engine(settings, say)
    await sweep(engine)
    async with open_driver(settings.home) as driver:
        yield Yard(settings, engine, Images(engine, settings, say), driver)
