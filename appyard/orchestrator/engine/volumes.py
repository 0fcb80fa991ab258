"""The shared package store, and each app's copy-on-write view of it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from ..records.faults import HarnessFault
from .client import RUN_LABEL, Engine

STORE = "appyard-store"


async def ensure_store(engine: Engine) -> str:
    """Returns the store's path as the engine sees it."""
    volume = await engine.call(lambda api: api.create_volume(STORE, labels={RUN_LABEL: "store"}))
    return str(volume["Mountpoint"])


@asynccontextmanager
async def open_volume(
    engine: Engine, role: str, options: dict[str, str] | None = None
) -> AsyncIterator[tuple[str, str]]:
    """Yields the volume's name, and its path as the engine sees it."""
    name = engine.new_name(role)
    try:
        volume = await engine.call(
            lambda api: api.create_volume(name, driver_opts=options, labels=engine.labels)
        )
        yield name, volume["Mountpoint"]
    finally:
        with anyio.CancelScope(shield=True), suppress(HarnessFault):
            await engine.call(lambda api: api.remove_volume(name))


def overlay(lower: str, scratch: str) -> dict[str, str]:
    """Options for a volume that shows `lower` and writes to `scratch`'s `upper` and `work`."""
    folders = f"lowerdir={lower},upperdir={scratch}/upper,workdir={scratch}/work"
    return {"type": "overlay", "device": "overlay", "o": folders}
