"""What all the sandboxes of one process share."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

import anyio

from ..assets.converter import Converter
from ..assets.packages import Packages
from ..browser.driver import Driver, open_driver
from ..engine.client import Engine, connect
from ..engine.container import ContainerSpec, Limits, open_container
from ..engine.images import Images
from ..engine.network_config import NetworkConfig, network_config
from ..engine.provision import Say, ensure_engine
from ..engine.sweep import sweep
from ..records.settings import Settings


@dataclass(frozen=True)
class Yard:
    settings: Settings
    engine: Engine
    images: Images
    driver: Driver
    packages: Packages
    converter: Converter
    installs: dict[str, anyio.Lock] = field(default_factory=lambda: defaultdict(anyio.Lock))
    """Apps with the same dependencies wait for one install."""

    def limits(self, *, builds: bool = False) -> Limits:
        return Limits.of(self.settings, builds=builds)


async def reach_engine(settings: Settings, say: Say, *, install: bool = False) -> Engine:
    address = await anyio.to_thread.run_sync(
        lambda: ensure_engine(settings.home, say, install=install)
    )
    return await connect(address)


@asynccontextmanager
async def open_yard(settings: Settings, say: Say = lambda _: None) -> AsyncIterator[Yard]:
    engine = await reach_engine(settings, say)
    await sweep(engine)
    images = Images(engine, settings, say)
    assets = settings.home / "assets"
    packages = Packages(assets / "packages", partial(_network, engine, images, Limits.of(settings)))
    converter = Converter(assets / "converted", engine, images, Limits.of(settings))
    async with open_driver(settings.home) as driver:
        yield Yard(settings, engine, images, driver, packages, converter)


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
