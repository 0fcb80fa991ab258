"""A browser in a container of its own, on a namespace's `localhost`."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager

from anyio.abc import ByteStream

from ..engine.container import BROWSER_USER, ContainerSpec, Limits
from .namespace import Namespace


def chromium_in(
    namespace: Namespace, image: str, limits: Limits, hosts: Mapping[str, int]
) -> Callable[[list[str]], AbstractAsyncContextManager[ByteStream]]:
    """For `Driver.launch`. `hosts` has the port that answers each hard-coded host."""

    def start(arguments: list[str]) -> AbstractAsyncContextManager[ByteStream]:
        rules = ",".join(f"MAP {host} 127.0.0.1:{port}" for host, port in hosts.items())
        command = ["sh", "/opt/appyard/launch.sh", *arguments]
        command += [f"--host-resolver-rules={rules}"] if rules else []
        return namespace.join(ContainerSpec("browser", image, command, limits, user=BROWSER_USER))

    return start
