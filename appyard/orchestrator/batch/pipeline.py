"""One app, from its folder to its result."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field

import anyio

from ...stack_detectors import detect
from ..code import Code
from ..explore.explorer import Explorer
from ..findings.dead_controls import dead_controls
from ..findings.in_trace import distinct, in_trace
from ..intake.source import read_source
from ..records.actions import Navigate
from ..records.app import App, Plan
from ..records.faults import Fault, HarnessFault, Status
from ..records.result import Conditions, Finding, Result, Verification
from ..records.run_folder import AppFolder
from ..records.task import Task
from ..sandbox.fallback import open_with_fallback
from ..sandbox.journal import Journal
from ..sandbox.pair import Sandbox
from ..sandbox.prepare import prepare
from ..sandbox.yard import Yard
from .audit import audit
from .explorers import Explorers
from .recorder import Recorder
from .replay import Recording, hangs_only_with_counters, verify

_MAX_HANGS = 3


@dataclass
class Evaluation:
    """One attempt at one app."""

    yard: Yard
    app: App
    task: Task | None
    folder: AppFolder
    explorers: Explorers
    on_stage: Callable[[str], None]
    _plan: Plan | None = None
    _recorder: Recorder | None = None
    _conditions: Conditions | None = None
    _explorer: Explorer | None = None
    _ended: str = "it was cut short"
    _audited: list[Finding] = field(default_factory=list)
    _is_slowed: bool = False
    _verification: Verification | None = None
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
            self._conditions = conditions = sandbox.session.site.conditions
            coverage_map = sandbox.server.coverage_map
            # Reports on the coverage need the source as it was.
            for file in coverage_map.files if coverage_map else []:
                if file.path in app.as_written:
                    self.folder.write(f"source/{file.path}", app.as_written[file.path])
            code = Code(coverage_map, app.as_written) if coverage_map else None
            self._recorder = recorder = Recorder(self.folder, sandbox.session, code)
            self._explorer = self.explorers.new(code, conditions)
            with self._journal.stage("explore"):
                self._ended = await self._explore(sandbox, self._explorer, recorder)
            # If the app's container died meanwhile, the steps above say nothing about the app.
            await sandbox.server.log()
            if self.yard.settings.audit:
                with self._journal.stage("audit"):
                    self._audited = await audit(
                        self.yard, sandbox, recorder.trace, self.folder, self._journal.adjust
                    )
        recording = Recording(self.folder, recorder.trace, [*recorder.states.values()], conditions)
        if code and await hangs_only_with_counters(self.yard, app, recording):
            self._journal.adjust(
                "slowed", "the page hung only with counters, so that isn't counted"
            )
            self._is_slowed = True
        if code and self.yard.settings.verify:
            with self._journal.stage("verify"):
                self._verification = await verify(self.yard, app, recording)
        return reason

    async def _explore(self, sandbox: Sandbox, explorer: Explorer, recorder: Recorder) -> str:
        """Returns why it stopped."""
        turn = await recorder.record(Navigate(action="open"), sandbox.opening)
        steps, hangs = self.explorers.steps, 0
        while turn and turn.step < steps and hangs < _MAX_HANGS:
            self.on_stage(f"explore {turn.step + 1}/{steps}")
            if isinstance(action := await explorer.choose(turn), str):
                return action
            seen = await sandbox.session.perform(action, explorer.patience)
            hangs += seen.outcome == "hung"
            turn = await recorder.record(action, seen)
        if turn:
            await explorer.close(turn)
        return "the steps ran out" if turn and turn.step == steps else "the page stopped answering"

    def _findings(self, recorder: Recorder) -> list[Finding]:
        lacks_scripts = any(
            request.kind == "script" and not request.url.startswith("http://localhost")
            for step in recorder.trace
            for request in step.failed_requests
            if request.status is None
        )
        found = [*in_trace(recorder.trace, lacks_scripts=lacks_scripts), *self._audited]
        if not lacks_scripts:
            found += dead_controls(recorder.trace, recorder.code)
        return distinct(f for f in found if not (self._is_slowed and f.kind == "hang"))

    def _result(self, status: Status, reason: str | None) -> Result:
        recorder = self._recorder
        coverage_map = recorder.code.map if recorder and recorder.code else None
        return Result(
            **self.app.model_dump(include={"id", "model", "task", "sample"}),
            stack=self._plan.stack if self._plan else None,
            status=status,
            mode="instrumented" if coverage_map else "black_box",
            reason=reason,
            coverage=recorder.coverage if recorder else None,
            excluded=coverage_map.excluded if coverage_map else [],
            errors=recorder.errors(with_hangs=not self._is_slowed) if recorder else [],
            findings=self._findings(recorder) if recorder else [],
            adjustments=self._journal.adjustments,
            conditions=self._conditions,
            exploration=self._explorer.report(self._ended) if self._explorer else None,
            verification=self._verification,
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
