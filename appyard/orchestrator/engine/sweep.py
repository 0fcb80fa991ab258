"""Removing what dead runs left in the engine."""

import socket
from contextlib import suppress

import docker
import psutil
from docker.errors import APIError

from .client import OWNER_LABEL, RUN_LABEL, Engine, owner_of
from .container import remove_container
from .images import REPOSITORY_PREFIX
from .volumes import STORE


async def sweep(engine: Engine) -> list[str]:
    """Returns the names removed. Live runs, and runs from other hosts, are spared."""
    return await engine.call(_sweep)


async def purge(engine: Engine) -> list[str]:
    """Removes the package store and the images, except what a live run is using."""
    return await engine.call(_purge, slow=True)


def _sweep(api: docker.APIClient) -> list[str]:
    removed = []
    for container in api.containers(all=True, filters={"label": RUN_LABEL}):
        if _is_orphan(container["Labels"]):
            remove_container(api, container["Id"])
            removed.append(container["Names"][0].lstrip("/"))
    for volume in api.volumes(filters={"label": RUN_LABEL})["Volumes"] or []:
        if _is_orphan(volume["Labels"]):
            with suppress(APIError):
                api.remove_volume(volume["Name"])
                removed.append(volume["Name"])
    return removed


def _purge(api: docker.APIClient) -> list[str]:
    if api.containers(filters={"label": RUN_LABEL}):
        # An overlay's lower layer doesn't count as a use of the store, so the engine won't object.
        return []
    removed = []
    with suppress(APIError):
        api.remove_volume(STORE)
        removed.append(STORE)
    for image in api.images(filters={"reference": f"{REPOSITORY_PREFIX}*"}):
        for tag in image["RepoTags"] or []:
            with suppress(APIError):
                api.remove_image(tag)
                removed.append(tag)
    return removed


def _is_orphan(labels: dict[str, str]) -> bool:
    owner = labels.get(OWNER_LABEL, "")
    host, _, rest = owner.partition("/")
    if host != socket.gethostname():
        return False
    try:
        return owner_of(int(rest.partition("/")[0])) != owner
    except psutil.NoSuchProcess:
        return True
    except (psutil.Error, ValueError):
        return False
