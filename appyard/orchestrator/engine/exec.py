"""A further process in a running container, with a terminal of its own."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress

import docker
from anyio.abc import ByteStream
from docker.errors import APIError

from .client import Engine
from .container import as_stream, own_socket


async def open_terminal(
    engine: Engine,
    container: str,
    command: Sequence[str],
    env: Mapping[str, str],
    cwd: str,
    size: tuple[int, int],
) -> ByteStream:
    """It runs as the container's user, under its limits. `size` is columns and rows."""

    def start(api: docker.APIClient) -> socket.socket:
        process = api.exec_create(
            container, list(command), stdin=True, tty=True, environment=dict(env), workdir=cwd
        )
        attached = own_socket(api.exec_start(process["Id"], tty=True, socket=True))
        with suppress(APIError):
            api.exec_resize(process["Id"], width=size[0], height=size[1])
        return attached

    return await as_stream(await engine.call(start))
