"""An app's container, from its start to a listening server."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Literal

import anyio
from anyio.abc import ByteStream
from pydantic import Field, TypeAdapter

from ..browser.events import Frame
from ..engine.exec import open_terminal
from ..records.base import Record
from ..records.coverage import CoverageMap, ServerCounts
from ..records.faults import AppFault, HarnessFault
from ..records.result import Mode
from .attempt_log import AttemptLog, gist
from .builder import Builder
from .exits import check_exit, check_health
from .install import install
from .manifests import clean_manifests
from .namespace import Address, Namespace, open_namespace
from .prepare import Prepared
from .supervisor import EXIT, Exit, Health, Refused
from .worker_context import WorkerContext


class _Served(Record):
    url: str | None = Field(None, pattern=r"^http://localhost:\d+/")
    exit: Exit | None = None
    has_files: bool
    has_server: bool


class _Surroundings(Record):
    cwd: str
    env: dict[str, str]


_SURROUNDINGS = TypeAdapter(_Surroundings)
_SERVED = TypeAdapter(_Served)
_HEALTH = TypeAdapter(Health)
_PLACE: TypeAdapter[str | None] = TypeAdapter(str | None)
_TEXT = TypeAdapter(str)
_FLAG = TypeAdapter(bool)
_COUNTERS = TypeAdapter(list[int])
_SILENT_SECONDS = 3


@dataclass
class Server:
    worker: WorkerContext
    namespace: Namespace
    log: AttemptLog
    builder: Builder
    url: str = ""
    is_apps_own: bool = False
    """Whether the app's own code answers requests, and not our file server."""
    coverage_map: CoverageMap | None = None
    role: Literal["server", "worker", "job"] = "server"
    """A worker may listen nowhere, and a job runs to its end."""

    async def bring_up(self) -> None:
        """Instrument, build, serve. Raises a `Fault` that names the stage that failed."""
        try:
            self.coverage_map = await self.builder.build()
            with self.log.stage("serve"):
                await (self._run_job() if self.role == "job" else self.start())
        except Refused:
            # The supervisor shares the app's limits, and fails when the app has used them up.
            await self.check("build", "the app")
            raise

    async def run(self, command: str, *, cwd: str | None = None, seconds: float = 60) -> Exit:
        """Runs a shell command in the app's container, by default in the app's root."""
        return await self.namespace.supervisor.ask(
            EXIT, "run", command=command, cwd=cwd, timeout=seconds
        )

    async def open_shell(self, size: tuple[int, int]) -> ByteStream:
        """Bash on a terminal, in the app's root and with the environment that its commands get."""
        place = await self.namespace.supervisor.ask(_SURROUNDINGS, "surroundings")
        env = {**place.env, "TERM": "ansi", "PS1": r"app:\w\$ "}
        name, command = self.namespace.holder.name, ["bash", "--norc"]
        return await open_terminal(self.worker.engine, name, command, env, place.cwd, size)

    async def start(self) -> None:
        """Starts the server, or starts it again. The other members stay as they are."""
        settings = self.worker.settings
        is_worker = self.role == "worker"
        seconds = _SILENT_SECONDS if is_worker else settings.load_timeout
        served = await self.namespace.supervisor.ask(
            _SERVED, "serve", timeout=seconds, may_be_silent=is_worker
        )
        if served.exit and served.has_files and not settings.strict_build:
            self.log.ran_short |= served.exit.timed_out
            cause = gist(served.exit.output)
            self.log.adjust("serve", f"served the built pages alone, as the server failed: {cause}")
            served = await self.namespace.supervisor.ask(_SERVED, "serve", files_only=True)
        if (ended := served.exit) and (ended.code or not is_worker):
            check_exit("serve", "the server's start", ended, "load_timeout", settings, self.log)
            raise AppFault(
                "serve", f"the server exited without listening: {gist(ended.output)}", ended.output
            )
        self.url, self.is_apps_own = served.url or "", served.has_server

    async def _run_job(self) -> None:
        settings, command = self.worker.settings, self.builder.app.plan.start or "true"
        ended = await self.run(command, seconds=settings.build_timeout)
        self.log.add_output(self.builder.log_name("server"), ended.output)
        check_exit("serve", f"`{command}`", ended, "build_timeout", settings, self.log)
        self.is_apps_own = True

    async def has_crashed(self) -> bool:
        return await self.namespace.supervisor.ask(_FLAG, "has_crashed")

    async def counts(self) -> ServerCounts | None:
        """None unless some of the app's code runs only here."""
        if not (self.is_apps_own and self.coverage_map and self.coverage_map.server_files):
            return None
        hits = await self.namespace.supervisor.ask(_COUNTERS, "hits")
        return ServerCounts.of(self.coverage_map, hits)

    async def check(self, stage: str = "serve", what: str = "the server") -> None:
        """Raises if the container has ended, or met a limit: what it served can't be trusted."""
        health = await self.namespace.supervisor.ask(_HEALTH, "health")
        check_health(stage, what, health, self.log, failed=True)

    async def locate(self, frames: list[Frame]) -> str | None:
        """The author's `path:line` for the first frame that is in the app's own code."""
        return await self.namespace.supervisor.ask(_PLACE, "locate", frames=frames)

    async def output(self) -> str:
        return await self.namespace.supervisor.ask(_TEXT, "server_log")

    async def stop(self) -> None:
        """Keeps the log and tells the container to exit, without waiting for that."""
        with anyio.CancelScope(shield=True):
            with anyio.move_on_after(2), suppress(HarnessFault):
                self.log.add_output(self.builder.log_name("server"), await self.output())
            await self.namespace.holder.aclose()


@asynccontextmanager
async def open_server(
    worker: WorkerContext,
    app: Prepared,
    mode: Mode,
    log: AttemptLog,
    address: Address | None = None,
) -> AsyncIterator[Server]:
    """Installs the app's packages and starts its container. `bring_up` does the rest."""
    plan = app.plan
    async with AsyncExitStack() as stack:
        with log.stage("images"):
            image = await worker.images.ensure(plan.stack)
        installed = None
        if plan.install_root is not None:
            manifests = clean_manifests(app.source.files, plan, app.added_packages, log.adjust)
            installed = await stack.enter_async_context(install(worker, manifests, log))
        with log.stage("start"):
            volumes = {"/app": installed.view, "/scratch": installed.scratch} if installed else {}
            limits, has_services = (
                worker.limits(builds=bool(installed)),
                bool(app.service_config.services),
            )
            namespace = await stack.enter_async_context(
                open_namespace(
                    worker.engine, image, limits, volumes, address, has_services=has_services
                )
            )
            if installed:
                await installed.hand_over()
        member = address.names[0] if address else None
        builder = Builder(worker, namespace.supervisor, log, app, mode, installed, member)
        server = Server(worker, namespace, log, builder)
        stack.push_async_callback(server.stop)
        yield server
