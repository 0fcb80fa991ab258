"""Finding an engine that answers."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import docker
from docker.context import ContextAPI
from docker.errors import DockerException

from ..records.faults import HarnessFault
from .daemon import PrivateDaemon

DEFAULT_SOCKET = "unix:///var/run/docker.sock"
INSTALL_HINT = (
    "install Docker (Docker Desktop on macOS, `apt-get install docker.io` on Debian and Ubuntu), "
    "start it, and check that `docker info` works for your user; "
    "as root on Debian, `appyard doctor --fix` does this for you"
)


def locate(home: Path) -> str:
    """The address of the first engine that answers.

    A `DOCKER_HOST` that doesn't answer is an error: its user meant that engine and no other.
    """
    if chosen := os.environ.get("DOCKER_HOST"):
        if problem := why_not(chosen):
            cure = "start that engine, or unset DOCKER_HOST"
            raise HarnessFault("engine", f"DOCKER_HOST={chosen} can't be used ({problem}); {cure}")
        return chosen
    problems = {}
    for address in _candidates(home):
        if (problem := why_not(address)) is None:
            return address
        problems[address] = problem
    tried = ", ".join(f"{address}: {problem}" for address, problem in problems.items())
    raise HarnessFault("engine", f"no Docker engine answers ({tried}); {INSTALL_HINT}")


def why_not(address: str) -> str | None:
    """None if an engine answers at `address`."""
    if not address.startswith(("unix://", "tcp://")) or os.environ.get("DOCKER_TLS_VERIFY"):
        return "only unix:// and plain tcp:// work; forward the engine's socket with `ssh -L`"
    try:
        with closing(docker.APIClient(address, version="auto", timeout=10)):
            return None
    except (DockerException, OSError) as error:
        known = ("Permission denied", "No such file or directory", "Connection refused")
        return next((words.lower() for words in known if words in str(error)), str(error))


def _candidates(home: Path) -> Iterator[str]:
    with suppress(DockerException, OSError, ValueError):
        name = os.environ.get("DOCKER_CONTEXT")
        context = ContextAPI.get_context(name) if name else ContextAPI.get_current_context()
        if context and context.Name != "default" and context.Host:
            yield context.Host
    yield DEFAULT_SOCKET
    yield PrivateDaemon(home).address
