"""A further process in a running container."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress

import docker
from anyio.abc import ByteStream
from docker.errors import APIError

from ..concurrency import RawSocketStream
from .client import Engine
from .container import own_socket


async def exit_code_of(engine: Engine, container: str, command: Sequence[str]) -> int:
    def run(api: docker.APIClient) -> int:
        process = api.exec_create(container, list(command))
        for _ in api.exec_start(process["Id"], stream=True):
            pass
        return int(api.exec_inspect(process["Id"])["ExitCode"] or 0)

    return await engine.call(run, slow=True)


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

    return RawSocketStream(await engine.call(start))
