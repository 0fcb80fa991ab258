"""The shared package store, and each app's copy-on-write view of it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from ..records.faults import HarnessFault
from .client import RUN_LABEL, Engine
from .container import APP_USER

_TREE_LABEL = "appyard.tree"


async def ensure_store(engine: Engine, name: str) -> str:
    """Returns the store's path as the engine sees it."""
    volume = await engine.call(lambda api: api.create_volume(name, labels={RUN_LABEL: "store"}))
    return str(volume["Mountpoint"])


async def trees_in_use(engine: Engine) -> list[str]:
    """By any run on this engine."""
    listed = await engine.call(lambda api: api.volumes(filters={"label": _TREE_LABEL}))
    return [volume["Labels"][_TREE_LABEL] for volume in listed["Volumes"] or []]


@asynccontextmanager
async def open_volume(
    engine: Engine, role: str, options: dict[str, str], tree: str | None = None
) -> AsyncIterator[tuple[str, str]]:
    """Yields the volume's name, and its path as the engine sees it.

    While it exists, `tree` isn't evicted from the store.
    """
    name, labels = engine.new_name(role), {**engine.labels, **({_TREE_LABEL: tree} if tree else {})}
    try:
        volume = await engine.call(
            lambda api: api.create_volume(name, driver_opts=options, labels=labels)
        )
        yield name, volume["Mountpoint"]
    finally:
        with anyio.CancelScope(shield=True), suppress(HarnessFault):
            await engine.call(lambda api: api.remove_volume(name))


def in_memory(size: int) -> dict[str, str]:
    """Options for a volume of `size` MiB. It is emptied when its last container ends."""
    owned = f"uid={APP_USER},gid={APP_USER},mode=0755"
    return {"type": "tmpfs", "device": "tmpfs", "o": f"size={size}m,nr_inodes=500k,{owned}"}


def overlay(lower: str, scratch: str) -> dict[str, str]:
    """Options for a volume that shows `lower` and writes to `scratch`'s `upper` and `work`."""
    folders = f"lowerdir={lower},upperdir={scratch}/upper,workdir={scratch}/work"
    return {"type": "overlay", "device": "overlay", "o": folders}
