"""One sandbox's services, from their start to what they turn out to lack."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

import anyio
from anyio.abc import ByteStream

from ...records.faults import HarnessFault
from ...records.service import Relay
from ..attempt_log import AttemptLog
from ..namespace import Namespace
from ..worker_context import WorkerContext
from .choice import ServiceConfig
from .container import ServiceContainer, open_service
from .inbox import Inbox

_REALTIME = "supabase lacks Realtime"
_START_SECONDS = 120
_CONNECT_SECONDS = 10


@dataclass
class Services:
    service_config: ServiceConfig
    log: AttemptLog
    inbox: Inbox | None = None
    containers: list[ServiceContainer] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Each request that a service couldn't serve, in order."""
    lasting_gaps: list[str] = field(default_factory=list)
    """What the app lacks all along."""
    needs_reloads: bool = False
    """The app listens for changes to its rows, and only a reload can show them."""

    def note_gap(self, gap: str, is_lasting: bool) -> None:
        self.log.adjust("service_gap", gap)
        if gap == _REALTIME and not self.service_config.uses_broadcasts:
            self.needs_reloads = True
        else:
            (self.lasting_gaps if is_lasting else self.gaps).append(gap)

    async def ready(self) -> None:
        for container in self.containers:
            await container.ready(_START_SECONDS)

    def check(self) -> None:
        for container in self.containers:
            container.check()


@asynccontextmanager
async def open_services(
    worker: WorkerContext, namespace: Namespace, service_config: ServiceConfig, log: AttemptLog
) -> AsyncIterator[Services]:
    """They listen on the namespace's `localhost`, and hold nothing from any other sandbox."""
    has_inbox = any(s.name == "mail" and not s.relay for s in service_config.services)
    services = Services(service_config, log, Inbox(namespace) if has_inbox else None)
    async with AsyncExitStack() as stack:
        for chosen in service_config.services:
            with log.stage("services"):
                if chosen.relay:
                    await _check_reachable(chosen.relay)
                    await namespace.relay(chosen.kind.port, partial(_connect, chosen.relay))
                else:
                    opening = open_service(
                        worker,
                        namespace.join,
                        chosen.name,
                        chosen.options,
                        log,
                        services.note_gap,
                    )
                    services.containers.append(await stack.enter_async_context(opening))
                if chosen.kind.tls_port:
                    await namespace.forward(
                        chosen.kind.tls_port, "127.0.0.1", chosen.kind.port, tls=True
                    )
        yield services


async def _connect(relay: Relay) -> ByteStream:
    with anyio.fail_after(_CONNECT_SECONDS):
        if relay.url.lower().startswith("https:"):
            return await anyio.connect_tcp(
                relay.host, relay.port, tls=True, tls_standard_compatible=False
            )
        return await anyio.connect_tcp(relay.host, relay.port)


async def _check_reachable(relay: Relay) -> None:
    try:
        await (await _connect(relay)).aclose()
    except OSError as error:
        raise HarnessFault("services", f"{relay} doesn't answer: {error!r}") from None
