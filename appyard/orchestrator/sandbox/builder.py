"""Unpacking, instrumenting and building an app inside its container, or restoring that."""

import json
import math
import posixpath
import re
from dataclasses import dataclass, field

import anyio
from pydantic import JsonValue, TypeAdapter

from ..concurrency import BUILD
from ..host.cache import Cache
from ..host.room import MIB
from ..records.base import Record
from ..records.coverage import CoverageMap
from ..records.faults import AppFault, Unsupported
from ..records.inputs import digest
from ..records.result import Adjustment, Mode
from ..records.text import decode
from .attempt_log import AttemptLog
from .build_cache import Build, CachedBuild
from .exits import check_exit, check_health
from .install import Installed, InstallScript
from .prepare import Prepared
from .supervisor import EXIT, Exit, Refused, Supervisor
from .worker_context import WorkerContext

_SCRIPT_TIMEOUT = 60
_FILLS_DATABASE = re.compile(r"migrat|push|seed|\bdb\b")


class _Built(Record):
    exit: Exit | None
    adjustments: list[Adjustment]
    can_serve: bool


_BUILT = TypeAdapter(_Built)
_MAP = TypeAdapter(CoverageMap)


@dataclass
class Builder:
    worker: WorkerContext
    supervisor: Supervisor
    log: AttemptLog
    app: Prepared
    mode: Mode
    installed: Installed | None
    member: str | None = None
    """Its name in the compose file."""
    _notes: AttemptLog = field(default_factory=AttemptLog)
    """The adjustments and logs of the build itself, which are cached with it."""

    def log_name(self, name: str) -> str:
        parts = [name, self.member, "plain" if self.mode == "black_box" else None]
        return "-".join(filter(None, parts))

    async def build(self) -> CoverageMap | None:
        """Raises a `Fault` that names the stage that failed."""
        command, options = self._options()
        cpus = math.ceil(min(self.worker.settings.cpus, self.worker.engine.facts.cpus))
        try:
            with self.log.stage("start"):
                await self.supervisor.call("configure", b"", **options, cpus=cpus)
            if not self.installed:
                return await self._from_source(command)
            cached = await self._cached(self.installed, options)
            with self.log.stage("restore"):
                earlier = await cached.restore(self.supervisor)
            if earlier:
                self._notes = AttemptLog(adjustments=earlier.adjustments, outputs=earlier.outputs)
                return earlier.coverage_map
            async with self.log.queue(self.worker.hold, BUILD):
                coverage_map = await self._from_source(command)
            notes = self._notes
            done = Build(
                coverage_map=coverage_map, adjustments=notes.adjustments, outputs=notes.outputs
            )
            # The next sandbox's database would lack what this build put there.
            has_filled_database = _FILLS_DATABASE.search(command or "")
            if not (notes.ran_short or has_filled_database):
                with self.log.stage("build"):
                    await cached.save(self.supervisor, done)
            return coverage_map
        finally:
            self.log.take_over(self._notes)

    def _options(self) -> tuple[str | None, dict[str, JsonValue]]:
        plan, strict = self.app.plan, self.worker.settings.strict_build
        # Counters never pass a type check, so checks can be kept only in the plain build.
        keeps_checks = strict and self.mode == "black_box"
        command = plan.build
        if command and not keeps_checks:
            emits = plan.stack == "node" or bool(plan.start)
            command, checks = without_checks(command, compiler_emits=emits)
            for check in checks:
                detail = f"the build went on without the verdict of `{check}`"
                self.log.adjust("checks_skipped", detail)
        return command, {
            **plan.model_dump(include={"root", "entry", "start", "port", "proxies"}),
            "build": command,
            "env": dict(self.app.environment.values),
            "strict": strict,
            "checks": keeps_checks,
            "added_packages": list(self.app.added_packages),
        }

    async def _cached(self, installed: Installed, options: dict[str, JsonValue]) -> CachedBuild:
        settings = self.worker.settings
        source = await anyio.to_thread.run_sync(self.app.source.digest)
        image = self.worker.images.tag(self.app.plan.stack)
        key = digest([image, installed.id, source, self.mode, options])
        return CachedBuild(Cache(settings.build_cache_folder), key, settings.build_cache_size * MIB)

    async def _from_source(self, command: str | None) -> CoverageMap | None:
        with self.log.stage("start"):
            archive = await anyio.to_thread.run_sync(self.app.source.archive)
            for start in [*range(0, len(archive), MIB), len(archive)]:
                await self.supervisor.call("unpack", archive[start : start + MIB])
        if self.installed:
            with self.log.stage("install"):
                for script in [*self.installed.scripts, *self._own_install_scripts()]:
                    await self._run_install_script(script)
        if self.mode == "instrumented":
            with self.log.stage("instrument"):
                seconds = self.worker.settings.build_timeout
                ended = await self.supervisor.ask(EXIT, "instrument", timeout=seconds)
                self._notes.add_output("instrument", ended.output)
                self._check("instrument", "instrumenting", ended)
        with self.log.stage("build"):
            await self._run_build(command)
            if self.mode == "black_box":
                return None
            try:
                return await self.supervisor.ask(_MAP, "denominator")
            except Refused as error:
                raise AppFault("instrument", error.cause) from error

    def _own_install_scripts(self) -> list[InstallScript]:
        found, plan = [], self.app.plan
        for folder in dict.fromkeys([plan.install_root or ".", plan.root]):
            manifest = self.app.source.files.get(posixpath.normpath(f"{folder}/package.json"))
            scripts = json.loads(decode(manifest or b"{}")).get("scripts")
            command = scripts.get("postinstall") if isinstance(scripts, dict) else None
            if isinstance(command, str):
                found.append(InstallScript(cwd=folder, command=command))
        return found

    async def _run_install_script(self, script: InstallScript) -> None:
        """Many only fetch what is optional, so a failure is noted and the build decides."""
        ended = await self.supervisor.ask(
            EXIT, "run", command=script.command, cwd=script.cwd, timeout=_SCRIPT_TIMEOUT
        )
        self._notes.add_output("install", f"$ cd {script.cwd} && {script.command}\n{ended.output}")
        self._notes.ran_short |= ended.timed_out or ended.limit is not None
        if ended.code:
            package = script.cwd.rpartition("node_modules/")[2]
            self._notes.adjust("install", f"went on after the install script of {package} failed")

    async def _run_build(self, command: str | None) -> None:
        settings, what = self.worker.settings, f"`{command}`"
        built = await self.supervisor.ask(
            _BUILT, "build", timeout=settings.build_timeout, idle=settings.idle_timeout
        )
        for adjustment in built.adjustments:
            self._notes.adjust(adjustment.kind, adjustment.detail)
        if built.exit:
            self._notes.add_output(self.log_name("build"), f"$ {command}\n{built.exit.output}")
            try:
                self._check("build", what, built.exit)
            except AppFault as fault:
                left_out = self.installed.left_out if self.installed else {}
                if name := next((name for name in left_out if name in fault.output), None):
                    cause = (
                        f"{name} comes from {left_out[name]}, and only the registry can be reached"
                    )
                    raise Unsupported("build", cause) from fault
                raise
            check_health("build", what, built.exit, self._notes, failed=not built.can_serve)
        if not built.can_serve:
            raise Unsupported("build", f"{what} wrote no page; a manifest can give a start command")

    def _check(self, stage: str, what: str, ended: Exit) -> None:
        check_exit(stage, what, ended, "build_timeout", self.worker.settings, self._notes)


_CHECK = re.compile(
    r"(npx )?((vue-)?tsc|tsgo|astro check|svelte-check|next lint|eslint|prettier --check"
    r"|vitest|jest|biome (check|lint)|oxlint)( [^;|()]*)?"
)


def without_checks(command: str, *, compiler_emits: bool = False) -> tuple[str, list[str]]:
    """The command, and the steps taken out.

    A dev server runs an app whatever its types say, so its author may never have seen them fail.
    Where tsc writes the JavaScript that runs, it stays, and its complaints are ignored.
    """
    kept, checks = [], []
    for step in (step.strip() for step in command.split("&&")):
        if not _CHECK.fullmatch(step):
            kept.append(step)
            continue
        checks.append(step)
        if compiler_emits and re.match(r"(npx )?tsc(?!.*--noEmit\b)", step):
            kept.append(f"({step} || true)")
    return (" && ".join(kept) or "true", checks) if checks else (command, [])
