"""All that stands behind an app's first page: its servers and its services."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ..records.coverage import ServerCounts
from ..records.result import Mode
from .attempt_log import AttemptLog
from .namespace import Namespace
from .prepare import Prepared
from .server import Server, open_server
from .services.running import Services, open_services
from .worker_context import WorkerContext


@dataclass
class Deployment:
    """One server, whose `localhost` the services and the browser share."""

    server: Server
    """The one that serves the pages or, after a failure, the one that failed."""
    servers: list[Server]
    namespace: Namespace
    """Where the browser and the services are."""
    services: Services
    log: AttemptLog

    @property
    def url(self) -> str:
        return self.server.url

    @property
    def keeps_real_time(self) -> bool:
        """A page must agree with its servers about the time, and we can't move theirs."""
        return self.server.is_apps_own or bool(self.services.service_config.variables)

    async def bring_up(self) -> None:
        """The services come first, as a build may ask them for data."""
        if self.services.containers:
            with self.log.stage("services"):
                await self.services.ready()
        await self._bring_up_servers()

    async def _bring_up_servers(self) -> None:
        await self.server.bring_up()

    async def check(self) -> None:
        """Raises if a container has ended, or a server has met one of our limits."""
        self.services.check()
        for server in self.servers:
            await server.check()

    async def revive(self) -> None:
        """Starts again each server that has crashed. Raises `AppFault` if one won't."""
        for server in self.servers:
            if await server.has_crashed():
                name = server.builder.member or "the server"
                self.log.adjust("serve", f"started {name} again after it crashed")
                await server.start()

    async def server_counts(self) -> list[ServerCounts]:
        return [counts for server in self.servers if (counts := await server.counts())]

    async def stop(self) -> None:
        """Tells the containers to exit, without waiting for that."""
        for server in self.servers:
            await server.stop()
        for service in self.services.containers:
            await service.container.aclose()


@asynccontextmanager
async def open_single(
    worker: WorkerContext, app: Prepared, mode: Mode, log: AttemptLog
) -> AsyncIterator[Deployment]:
    async with (
        open_server(worker, app, mode, log) as server,
        open_services(worker, server.namespace, app.service_config, log) as services,
    ):
        yield Deployment(server, [server], server.namespace, services, log)
