"""Removing what dead runs left in the engine."""

import time
from contextlib import suppress
from datetime import datetime

import docker
import psutil
from docker.errors import APIError

from .client import OWNER_LABEL, RUN_LABEL, Engine, owner_of, this_place
from .container import remove_container
from .images import REPOSITORY_PREFIX

_DAY = 24 * 3600


async def sweep(engine: Engine) -> list[str]:
    """Returns the names removed. Live runs, and what isn't Appyard's, are spared."""
    return await engine.call(_sweep)


async def purge(engine: Engine, store: str) -> list[str]:
    """Removes the package store and the images, except what a live run is using."""
    return await engine.call(lambda api: _purge(api, store), slow=True)


def _sweep(api: docker.APIClient) -> list[str]:
    ours = {"label": [RUN_LABEL, OWNER_LABEL]}
    containers = api.containers(all=True, filters=ours)
    active = {c["Labels"][OWNER_LABEL] for c in containers if c["State"] == "running"}

    def is_orphan(labels: dict[str, str], created: float) -> bool:
        owner = labels[OWNER_LABEL]
        if owner.partition("/")[0] == this_place():
            return _has_ended(owner)
        # We can't see its process, as with another CI job on the same engine.
        return owner not in active and time.time() - created > _DAY

    removed = []
    for container in containers:
        if is_orphan(container["Labels"], container["Created"]):
            remove_container(api, container["Id"])
            removed.append(container["Names"][0].lstrip("/"))
    for volume in api.volumes(filters=ours)["Volumes"] or []:
        if is_orphan(volume["Labels"], datetime.fromisoformat(volume["CreatedAt"]).timestamp()):
            with suppress(APIError):
                api.remove_volume(volume["Name"])
                removed.append(volume["Name"])
    for network in api.networks(filters=ours):
        if is_orphan(network["Labels"], datetime.fromisoformat(network["Created"]).timestamp()):
            with suppress(APIError):
                api.remove_network(network["Id"])
                removed.append(network["Name"])
    for image in api.images(filters=ours):
        if is_orphan(image["Labels"], image["Created"]):
            with suppress(APIError):
                api.remove_image(image["Id"], force=True)
                removed += image["RepoTags"] or []
    return removed


def _has_ended(owner: str) -> bool:
    try:
        pid = int(owner.split("/")[1])
        return owner_of(pid) != owner or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except (psutil.Error, ValueError, IndexError):
        return False


def _purge(api: docker.APIClient, store: str) -> list[str]:
    if api.containers(filters={"label": RUN_LABEL}):
        # An overlay's lower layer doesn't count as a use of the store, so the engine won't object.
        return []
    removed = []
    with suppress(APIError):
        api.remove_volume(store)
        removed.append(store)
    for image in api.images(filters={"reference": f"{REPOSITORY_PREFIX}*"}):
        for tag in image["RepoTags"] or []:
            with suppress(APIError):
                api.remove_image(tag)
                removed.append(tag)
    return removed
