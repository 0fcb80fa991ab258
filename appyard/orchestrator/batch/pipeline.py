"""One app, from its folder to its result."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field

import anyio

from ...stack_detectors import detect
from ..explore.explorer import Explorer
from ..intake.source import read_source
from ..records.actions import Navigate
from ..records.app import App, Plan
from ..records.faults import Fault, HarnessFault, Status
from ..records.result import Result
from ..records.run_folder import AppFolder
from ..records.task import Task
from ..sandbox.fallback import open_with_fallback
from ..sandbox.journal import Journal
from ..sandbox.pair import Sandbox
from ..sandbox.prepare import prepare
from ..sandbox.yard import Yard
from .recorder import Recorder

_MAX_HANGS = 3


@dataclass
class Evaluation:
    """One attempt at one app."""

    yard: Yard
    app: App
    task: Task | None
    folder: AppFolder
    explorer: Explorer
    steps: int
    on_stage: Callable[[str], None]
    _plan: Plan | None = None
    _recorder: Recorder | None = None
    _journal: Journal = field(init=False)

    async def run(self) -> Result:
        """Whatever goes wrong becomes the result's status and reason."""
        self._journal = Journal(self.on_stage)
        status: Status = "ok"
        try:
            self.folder.reset()
            with anyio.move_on_after(self.yard.settings.lifetime) as deadline:
                reason = await self._evaluate()
            if deadline.cancelled_caught:
                raise HarnessFault("sandbox", "it outlived the `lifetime` setting")
        except Fault as fault:
            status, reason = fault.status, str(fault)
        except Exception as error:
            self._journal.log("appyard", traceback.format_exc())
            status, reason = "harness_failed", f"appyard: {type(error).__name__}: {error}"
        result = self._result(status, reason)
        try:
            self._save(result)
        except OSError as error:
            return self._result("harness_failed", f"record: {error}")
        return result

    async def _evaluate(self) -> str | None:
        with self._journal.stage("detect"):
            self._plan = plan = await anyio.to_thread.run_sync(detect, self.app)
            source = await anyio.to_thread.run_sync(read_source, self.app)
        with self._journal.stage("prepare"):
            strict = self.yard.settings.strict_build
            app = await prepare(source, plan, self.yard.packages, self._journal, strict=strict)
        async with open_with_fallback(self.yard, app, self._journal) as (sandbox, reason):
            with self._journal.stage("explore"):
                await self._explore(sandbox)
        # Reports on the coverage need the source as it was.
        for file in sandbox.server.coverage_map.files if sandbox.server.coverage_map else []:
            if file.path in app.as_written:
                self.folder.write(f"source/{file.path}", app.as_written[file.path])
        return reason

    async def _explore(self, sandbox: Sandbox) -> None:
        self._recorder = recorder = Recorder(
            self.folder, sandbox.session, sandbox.server.coverage_map
        )
        seen, hangs = sandbox.opening, 0
        await recorder.record(Navigate(action="open"), seen)
        for number in range(1, self.steps + 1):
            if not seen.view or hangs == _MAX_HANGS:
                break
            if not (action := await self.explorer.choose(seen.view)):
                break
            self.on_stage(f"explore {number}/{self.steps}")
            seen = await sandbox.session.perform(action, self.explorer.patience)
            hangs += seen.outcome == "hung"
            await recorder.record(action, seen)
        # If the app's container died meanwhile, the steps above say nothing about the app.
        await sandbox.server.log()

    def _result(self, status: Status, reason: str | None) -> Result:
        recorder = self._recorder
        coverage_map = recorder.coverage_map if recorder else None
        return Result(
            **self.app.model_dump(include={"id", "model", "task", "sample"}),
            stack=self._plan.stack if self._plan else None,
            status=status,
            mode="instrumented" if coverage_map else "black_box",
            reason=reason,
            coverage=recorder.coverage if recorder else None,
            excluded=coverage_map.excluded if coverage_map else [],
            errors=recorder.errors if recorder else [],
            adjustments=self._journal.adjustments,
            steps=len(recorder.trace[1:]) if recorder else 0,
            states=len(recorder.states) if recorder else 0,
            timings=self._journal.timings,
        )

    def _save(self, result: Result) -> None:
        if self._recorder:
            self._recorder.finish()
        if self.task:
            self.folder.write_record("task.json", self.task)
        for name, text in self._journal.logs.items():
            self.folder.write(f"logs/{name}.log", text.encode())
        self.folder.write_record("result.json", result)
