"""What all the sandboxes of one process share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import anyio

from ..assets.converter import Converter
from ..assets.packages import Packages
from ..browser.driver import Driver, open_driver
from ..concurrency import ConcurrencyLimits, Hold
from ..engine.client import Engine, connect
from ..engine.container import ContainerSpec, Limits, open_container
from ..engine.images import Images
from ..engine.network_config import NetworkConfig, network_config
from ..engine.provision import Say, ensure_engine
from ..engine.sweep import sweep
from ..records.faults import InputError
from ..records.settings import Settings
from .capacity import Capacity


@dataclass(frozen=True)
class WorkerContext:
    settings: Settings
    engine: Engine
    images: Images
    driver: Driver
    packages: Packages
    converter: Converter
    hold: Hold

    def limits(self, *, builds: bool = False) -> Limits:
        return Limits.of(self.settings, builds=builds)


async def reach_engine(settings: Settings, say: Say, *, install: bool = False) -> Engine:
    address = await anyio.to_thread.run_sync(
        lambda: ensure_engine(settings.home, say, install=install)
    )
    engine = await connect(address)
    if settings.runtime and settings.runtime not in engine.facts.runtimes:
        known = ", ".join(engine.facts.runtimes)
        raise InputError(f"the engine has no runtime {settings.runtime!r}; it has {known}")
    return engine


@asynccontextmanager
async def open_worker(
    settings: Settings, say: Say = lambda _: None
) -> AsyncIterator[WorkerContext]:
    """For a process that works by itself."""
    engine = await reach_engine(settings, say)
    await sweep(engine)
    gates = ConcurrencyLimits(Capacity.of(settings, engine.facts).gates)
    async with open_worker_on(engine, settings, say, gates.hold) as worker:
        yield worker


@asynccontextmanager
async def open_worker_on(
    engine: Engine, settings: Settings, say: Say, hold: Hold
) -> AsyncIterator[WorkerContext]:
    images = Images(engine, settings, say, hold)
    assets = settings.home / "assets"
    packages = Packages(assets / "packages", partial(_network, engine, images, Limits.of(settings)))
    converter = Converter(assets / "converted", engine, images, Limits.of(settings))
    async with open_driver(settings.home) as driver:
        yield WorkerContext(settings, engine, images, driver, packages, converter, hold)


async def _network(engine: Engine, images: Images, limits: Limits) -> NetworkConfig:
    """On a host with no npm, the npm in our base image says which registry is the default."""
    network = await anyio.to_thread.run_sync(network_config)
    if "registry" not in network.npmrc:
        ask = ["npm", "config", "get", "registry"]
        async with open_container(
            engine, ContainerSpec("npm", await images.ensure("base"), ask, limits)
        ) as npm:
            network.npmrc["registry"] = (await npm.receive()).decode().strip()
    return network
