"""Where a model writes an app.

The agent's commands run in one container. A second holds the network and the same files, so nothing
that a command does to its own container loses the work.
"""

import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

import anyio

from ...assets.packages import http_client
from ...concurrency import OnDemand, task_group
from ...engine.container import ContainerSpec
from ...engine.volumes import in_memory, open_volume
from ...records.faults import HarnessFault
from ...records.service import SAVED_SCHEMAS
from ...sandbox.journal import Journal
from ...sandbox.namespace import SUPERVISOR, open_namespace
from ...sandbox.services.choice import Backing
from ...sandbox.services.running import open_services
from ...sandbox.supervisor import supervise
from ...sandbox.yard import Yard
from . import registry
from .browsing import Browsing, open_browsing
from .copying import Written, copy_out
from .schema import Database
from .shell import FOLDER, Shell

_DOWNLOADS = 8
_TO_WIND_UP = 3600
_ENVIRONMENT = {
    "npm_config_registry": registry.URL,
    # Or the lock file would name an address that exists only in the workspace.
    "npm_config_omit_lockfile_registry_resolved": "true",
    "npm_config_yes": "true",
    **{f"npm_config_{name}": "false" for name in ("audit", "fund", "update_notifier")},
    **dict.fromkeys(("CI", "NO_COLOR", "DO_NOT_TRACK", "NEXT_TELEMETRY_DISABLED"), "1"),
    "PORT": "3000",
}


@dataclass(frozen=True)
class Workspace:
    shell: OnDemand[Shell]
    browsing: OnDemand[Browsing]
    databases: list[Database]
    _holder: Shell

    async def file_names(self, limit: int) -> list[str]:
        return [entry.path for entry in await self._holder.entries(limit)]

    async def wind_up(self) -> Written:
        """Ends the agent's processes, and takes what it wrote, with its databases' schemas."""
        await self.shell.close()
        written = await copy_out(self._holder)
        for database in self.databases:
            path = SAVED_SCHEMAS[database.service]
            try:
                if sql := await database.additions():
                    written.source.files[path] = sql.encode()
            except HarnessFault as fault:
                written.left_out.append(f"{path}: {fault.cause}")
        return written


@asynccontextmanager
async def open_workspace(yard: Yard, backing: Backing) -> AsyncIterator[Workspace]:
    lifetime = yard.settings.generation_time + _TO_WIND_UP
    yard = replace(yard, settings=yard.settings.model_copy(update={"lifetime": lifetime}))
    image, network = await yard.images.ensure("workspace"), await yard.packages.network()
    env = {**_ENVIRONMENT, **backing.variables}
    if backing.hosts:
        preload = "--require=/opt/appyard/preload.cjs"
        env |= {"APPYARD_HOSTS": json.dumps(backing.hosts), "NODE_OPTIONS": preload}
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        client = await enter(http_client(network))
        volume, _ = await enter(open_volume(yard.engine, "work", in_memory(yard.settings.disk)))
        namespace = await enter(open_namespace(yard.engine, image, yard.limits(), {FOLDER: volume}))
        services = await enter(open_services(yard, namespace, backing, Journal()))
        gateway = registry.Registry(network, client, anyio.Semaphore(_DOWNLOADS))
        await namespace.serve(registry.PORT, gateway.converse)
        await services.ready()
        holder, ours = Shell(namespace.supervisor, {}), [c.name for c in services.containers]
        databases = [await Database.as_found(s, holder) for s in SAVED_SCHEMAS if s in ours]

        @asynccontextmanager
        async def open_shell() -> AsyncIterator[Shell]:
            command, limits = ["/opt/appyard/keeper", *SUPERVISOR], yard.limits(builds=True)
            spec = ContainerSpec("shell", image, command, limits, volumes={FOLDER: volume})
            async with namespace.join(spec) as container, supervise(container) as supervisor:
                yield Shell(supervisor, env)

        tasks = await enter(task_group(wait=False))
        browsing = OnDemand(tasks, lambda: open_browsing(yard, namespace, backing))
        yield Workspace(OnDemand(tasks, open_shell), browsing, databases, holder)
