"""Taking an app from its source to a listening server, inside its container."""

import json
import math
import posixpath
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

import anyio
from pydantic import Field, TypeAdapter

from ..browser.events import Frame
from ..engine.container import MIB
from ..intake.source import Source
from ..records.app import Plan
from ..records.base import Record
from ..records.coverage import CoverageMap
from ..records.faults import AppFault, HarnessFault, Unsupported
from ..records.result import Adjustment, Mode
from ..records.text import decode
from .commands import without_checks
from .install import InstallScript, install
from .journal import Journal, gist
from .manifests import clean_manifests
from .namespace import Namespace, open_namespace
from .prepare import Prepared
from .supervisor import Exit, Refused
from .yard import Yard

_OTHER_TOOLCHAIN = re.compile(
    r"\b(python3?|git|make|cargo|go|ruby|bundle|php|java|hugo|deno|docker|wasm-pack): not found"
)
_SCRIPT_TIMEOUT = 60


class _Built(Record):
    exit: Exit | None
    adjustments: list[Adjustment]
    can_serve: bool


class _Served(Record):
    url: str | None = Field(None, pattern=r"^http://localhost:\d+/")
    exit: Exit | None = None
    has_files: bool
    has_server: bool


_BUILT = TypeAdapter(_Built)
_EXIT = TypeAdapter(Exit)
_SERVED = TypeAdapter(_Served)
_PLACE: TypeAdapter[str | None] = TypeAdapter(str | None)
_MAP = TypeAdapter(CoverageMap)
_TEXT = TypeAdapter(str)


@dataclass
class Server:
    yard: Yard
    namespace: Namespace
    journal: Journal
    mode: Mode
    url: str = ""
    is_apps_own: bool = False
    """Whether the app's own code answers requests, and not our file server."""
    coverage_map: CoverageMap | None = None

    async def run(self, command: str, *, cwd: str | None = None, seconds: float = 60) -> Exit:
        """Runs a shell command in the app's container, by default in the app's root."""
        return await self.namespace.supervisor.ask(
            _EXIT, "run", command=command, cwd=cwd, timeout=seconds
        )

    async def start(self) -> None:
        """Starts the server, or starts it again. The other members stay as they are."""
        seconds = self.yard.settings.load_timeout
        served = await self.namespace.supervisor.ask(_SERVED, "serve", timeout=seconds)
        if served.exit and served.has_files and not self.yard.settings.strict_build:
            cause = gist(served.exit.output)
            self.journal.adjust(
                "serve", f"served the built pages alone, as the server failed: {cause}"
            )
            served = await self.namespace.supervisor.ask(_SERVED, "serve", files_only=True)
        if ended := served.exit:
            self._check("serve", "the server's start", ended, f"{seconds:g} s (load_timeout)")
            raise AppFault(
                "serve", f"the server exited without listening: {gist(ended.output)}", ended.output
            )
        self.url, self.is_apps_own = served.url or "", served.has_server

    async def locate(self, frames: list[Frame]) -> str | None:
        """The author's `path:line` for the first frame that is in the app's own code."""
        return await self.namespace.supervisor.ask(_PLACE, "locate", frames=frames)

    async def log(self) -> str:
        return await self.namespace.supervisor.ask(_TEXT, "server_log")

    async def unpack(self, source: Source) -> None:
        archive = await anyio.to_thread.run_sync(source.archive)
        for start in [*range(0, len(archive), MIB), len(archive)]:
            await self.namespace.supervisor.call("unpack", archive[start : start + MIB])

    async def run_install_scripts(self, scripts: list[InstallScript]) -> None:
        """Many only fetch what is optional, so a failure is noted and the build decides."""
        for script in scripts:
            ended = await self.run(script.command, cwd=script.cwd, seconds=_SCRIPT_TIMEOUT)
            self.journal.log("install", f"$ cd {script.cwd} && {script.command}\n{ended.output}")
            if ended.code:
                package = script.cwd.rpartition("node_modules/")[2]
                self.journal.adjust(
                    "install", f"went on after the install script of {package} failed"
                )

    async def instrument(self) -> None:
        seconds = self.yard.settings.build_timeout
        ended = await self.namespace.supervisor.ask(_EXIT, "instrument", timeout=seconds)
        self._keep_log("instrument", ended.output)
        self._check("instrument", "instrumenting", ended, f"{seconds:g} s (build_timeout)")

    async def build(self, command: str | None) -> None:
        seconds = self.yard.settings.build_timeout
        idle = self.yard.settings.idle_timeout
        built = await self.namespace.supervisor.ask(_BUILT, "build", timeout=seconds, idle=idle)
        for adjustment in built.adjustments:
            self.journal.adjust(adjustment.kind, adjustment.detail)
        if built.exit:
            self._keep_log("build", f"$ {command}\n{built.exit.output}")
            self._check("build", f"`{command}`", built.exit, f"{seconds:g} s (build_timeout)")
        if not built.can_serve:
            raise Unsupported(
                "build", f"`{command}` wrote no page; a manifest can give a start command"
            )
        if self.mode == "instrumented":
            try:
                self.coverage_map = await self.namespace.supervisor.ask(_MAP, "denominator")
            except Refused as error:
                raise AppFault("instrument", error.cause) from error

    def _keep_log(self, name: str, text: str) -> None:
        self.journal.log(name if self.mode == "instrumented" else f"{name}-plain", text)

    def _check(self, stage: str, what: str, ended: Exit, allowed: str) -> None:
        if ended.timed_out:
            raise AppFault(stage, f"{what} timed out after {allowed}", ended.output)
        if ended.was_idle:
            idle = f"{self.yard.settings.idle_timeout:g} s (idle_timeout)"
            raise AppFault(
                stage, f"{what} hung: it timed out after doing nothing for {idle}", ended.output
            )
        if ended.code == 0:
            return
        if "ENOSPC" in ended.output:
            raise HarnessFault(stage, f"{what} ran out of disk space")
        if tool := _OTHER_TOOLCHAIN.search(ended.output):
            raise Unsupported(stage, f"{what} needs {tool[1]}, which the sandbox doesn't have")
        if ended.out_of_memory:
            raise Unsupported(stage, f"{what} ran out of memory; raise memory or build_memory")
        raise AppFault(stage, f"{what} failed: {gist(ended.output)}", ended.output)

    async def keep_server_log(self) -> None:
        with anyio.move_on_after(2, shield=True), suppress(HarnessFault):
            self._keep_log("server", await self.log())


@asynccontextmanager
async def open_server(
    yard: Yard, app: Prepared, mode: Mode, journal: Journal
) -> AsyncIterator[Server]:
    """Install, instrument, build, serve. Raises a `Fault` that names the stage that failed."""
    source, plan, strict = app.source, app.plan, yard.settings.strict_build
    # Counters never pass a type check, so checks can be kept only in the plain build.
    keeps_checks = strict and mode == "black_box"
    async with AsyncExitStack() as stack:
        with journal.stage("images"):
            image = await yard.images.ensure(plan.stack)
        volumes, scripts, left_out = {}, [], {}
        if plan.install_root is not None:
            manifests = clean_manifests(source.files, plan, app.added_packages, journal.adjust)
            installed = await stack.enter_async_context(install(yard, manifests, journal))
            volumes, left_out = {"/app": installed.volume}, manifests.left_out
            scripts = [*installed.scripts, *_own_install_scripts(source, plan)]
        command = plan.build
        if command and not keeps_checks:
            command, checks = without_checks(
                command, compiler_emits=plan.stack == "node" or bool(plan.start)
            )
            for check in checks:
                journal.adjust(
                    "checks_skipped", f"the build went on without the verdict of `{check}`"
                )

        with journal.stage("start"):
            limits = yard.limits(builds=plan.install_root is not None)
            namespace = await stack.enter_async_context(
                open_namespace(yard.engine, image, limits, volumes)
            )
            server = Server(yard, namespace, journal, mode)
            await namespace.supervisor.call(
                "configure",
                root=plan.root,
                build=command,
                entry=plan.entry,
                start=plan.start,
                port=plan.port,
                env=app.environment.values,
                strict=strict,
                checks=keeps_checks,
                cpus=math.ceil(min(limits.cpus, yard.engine.facts.cpus)),
                added_packages=list(app.added_packages),
            )
            await server.unpack(source)
        if scripts:
            with journal.stage("install"):
                await server.run_install_scripts(scripts)
        if mode == "instrumented":
            with journal.stage("instrument"):
                await server.instrument()
        with journal.stage("build"):
            try:
                await server.build(command)
            except AppFault as fault:
                if name := next((name for name in left_out if name in fault.output), None):
                    cause = (
                        f"{name} comes from {left_out[name]}, and only the registry can be reached"
                    )
                    raise Unsupported("build", cause) from fault
                raise
        stack.push_async_callback(server.keep_server_log)
        with journal.stage("serve"):
            await server.start()
        yield server


def _own_install_scripts(source: Source, plan: Plan) -> list[InstallScript]:
    found = []
    for folder in dict.fromkeys([plan.install_root or ".", plan.root]):
        manifest = source.files.get(posixpath.normpath(f"{folder}/package.json"), b"{}")
        scripts = json.loads(decode(manifest)).get("scripts")
        command = scripts.get("postinstall") if isinstance(scripts, dict) else None
        found += [InstallScript(cwd=folder, command=command)] if isinstance(command, str) else []
    return found
