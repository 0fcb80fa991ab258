"""One app, from its folder to its result."""

import traceback
from collections import ChainMap
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio

from ...stack_detectors import detect
from ..code import Code
from ..explore.recorder import Recorder
from ..explore.visit import Visit
from ..intake.source import read_source
from ..records.actions import Navigate
from ..records.app import App, Plan
from ..records.coverage import CoverageMap, ServerCounts, total_of
from ..records.faults import Fault, HarnessFault, ModelOutage, Status
from ..records.result import Finding, Result, Verification
from ..records.run_folder import AppFolder
from ..records.workflow import WorkflowResult
from ..sandbox.attempt_log import AttemptLog
from ..sandbox.prepare import Prepared, prepare
from ..sandbox.sandbox import OnFailure
from ..sandbox.worker_context import WorkerContext
from ..workflows import scores
from ..workflows.runner import WorkflowRunner, with_the_rest_failed
from .audit import audit
from .dead_controls import dead_controls
from .explorers import Explorers
from .fallback import open_with_fallback
from .findings import distinct, in_trace
from .outcome import Outcome
from .replay import Recording, hangs_only_with_counters, verify


@dataclass
class Evaluation:
    """One attempt at one app."""

    worker: WorkerContext
    app: App
    folder: AppFolder
    log: AttemptLog
    _plan: Plan | None = None
    _prepared: Prepared | None = None
    _visit: Visit | None = None
    _on_servers: list[ServerCounts] = field(default_factory=list)
    _tested: list[WorkflowResult] = field(default_factory=list)
    _reason: str | None = None
    _audited: list[Finding] = field(default_factory=list)
    _verification: Verification | None = None

    async def run(self, explorers: Explorers) -> Outcome:
        """Whatever goes wrong becomes the result's status and reason. The caller records it."""
        try:
            with self.log.deadline as deadline:
                deadline.deadline = anyio.current_time() + self.worker.settings.lifetime
                async with self.visit() as visit:
                    await (self._test if self.app.workflows else self._explore)(visit, explorers)
            if deadline.cancelled_caught:
                raise HarnessFault("sandbox", "it outlived the `lifetime` setting")
        except Fault as fault:
            return self.conclude(fault)
        except Exception as error:
            self.log.add_output("appyard", traceback.format_exc())
            return self.conclude(HarnessFault("appyard", f"{type(error).__name__}: {error}"))
        return self.conclude(None)

    @asynccontextmanager
    async def visit(
        self, cuts: Sequence[int] = (), on_failure: OnFailure | None = None
    ) -> AsyncIterator[Visit]:
        """Everything before the exploring and, if the block ends normally, everything after."""
        worker, log = self.worker, self.log
        self.folder.reset()
        with log.stage("detect"):
            self._plan = plan = await anyio.to_thread.run_sync(detect, self.app)
            source = await anyio.to_thread.run_sync(read_source, self.app)
        with log.stage("prepare"):
            self._prepared = app = await prepare(
                source, plan, worker.packages, log, worker.settings
            )
        async with open_with_fallback(worker, app, log, cuts, on_failure) as opened:
            sandbox, self._reason = opened
            coverage_map = sandbox.server.coverage_map
            if coverage_map:
                self._keep_source(coverage_map, app)
            code = Code(coverage_map, app.as_written) if coverage_map else None
            recorder = Recorder(self.folder, sandbox.users, code)
            self._visit = Visit(sandbox, recorder, log)
            with log.stage("explore"):
                await self._visit.record(Navigate(action="open"), sandbox.opening)
                yield self._visit
            await sandbox.check()
            self._on_servers = await sandbox.deployment.server_counts()
            for server in self._on_servers:
                self._keep_source(server.map, app)
            if worker.settings.audit:
                with log.stage("audit"):
                    self._audited = await audit(
                        worker, sandbox, recorder.trace, self.folder, log.adjust
                    )
                sandbox.session.check_browser()
        conditions = sandbox.users.conditions
        recording = Recording(self.folder, recorder.trace, [*recorder.states.values()], conditions)
        if code and await hangs_only_with_counters(worker, app, recording):
            log.adjust("slowed", "the page hung only with counters, so that isn't counted")
        if code and worker.settings.verify:
            with log.stage("verify"):
                self._verification = await verify(worker, app, recording)

    def _keep_source(self, coverage_map: CoverageMap, app: Prepared) -> None:
        """Reports on the coverage need the source as it was."""
        for file in coverage_map.files:
            if file.path in app.as_written:
                self.folder.write(f"source/{file.path}", app.as_written[file.path])

    def conclude(self, fault: Fault | None) -> Outcome:
        try:
            self._save()
        except OSError as error:
            fault = HarnessFault("record", str(error.strerror))
        result = (
            self._result(fault.status, str(fault)) if fault else self._result("ok", self._reason)
        )
        ran_short = self.log.ran_short and result.status != "harness_failed"
        return Outcome(result, ran_short, isinstance(fault, ModelOutage), self.log.grew_store)

    async def _explore(self, visit: Visit, explorers: Explorers) -> None:
        explorer = explorers.new(visit.recorder.code, visit.sandbox.session.site.conditions)
        ended, steps = "it was cut short", explorers.steps
        try:
            ended = await visit.explore(
                explorer, steps, lambda step: self.log.on_stage(f"explore {step.step}/{steps}")
            )
        finally:
            visit.exploration = explorer.report(ended)

    async def _test(self, visit: Visit, explorers: Explorers) -> None:
        runner = WorkflowRunner(visit, self.folder, self.worker.settings, explorers.agent())
        self._tested, ended = runner.results, "it was cut short"
        try:
            await runner.perform(self.app.workflows)
            ended = "the workflows ended"
        finally:
            visit.exploration = runner.report(ended)

    @property
    def _is_slowed(self) -> bool:
        return bool(self.log.details_of("slowed"))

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
        visit = self._visit
        recorder = visit.recorder if visit else None
        coverage_map = recorder.code.map if recorder and recorder.code else None
        if limits := self.log.details_of("limit"):
            reason = "; ".join([reason, *limits]) if reason else f"limit: {'; '.join(limits)}"
        tested = self._tested
        if status == "app_failed":
            tested = with_the_rest_failed(tested, self.app.workflows, str(reason))
        scored = tested if status in ("ok", "app_failed") else []
        return Result(
            **self.app.model_dump(include={"id", "model", "task", "sample"}),
            stack=self._plan.stack if self._plan else None,
            status=status,
            mode="instrumented" if coverage_map else "black_box",
            reason=reason,
            coverage=recorder.coverage if recorder else None,
            server_coverage=total_of(self._on_servers),
            services=[s.name for s in self._prepared.service_config.services]
            if self._prepared
            else [],
            workflows=tested if self.app.workflows else None,
            score=scores.score(scored),
            score_without_unable=scores.score_without_unable(scored),
            excluded=coverage_map.excluded if coverage_map else [],
            errors=recorder.errors(with_hangs=not self._is_slowed) if recorder else [],
            findings=self._findings(recorder) if recorder else [],
            adjustments=self.log.adjustments,
            conditions=visit.sandbox.users.conditions if visit else None,
            exploration=visit.exploration if visit else None,
            verification=self._verification,
            steps=len(recorder.trace[1:]) if recorder else 0,
            states=len(recorder.states) if recorder else 0,
            timings=self.log.timings,
        )

    def _save(self) -> None:
        if self._visit:
            self._visit.recorder.finish()
        if self._on_servers:
            files = (server.map.to_istanbul(server.counts) for server in self._on_servers)
            self.folder.write_json("coverage/server-coverage-final.json", dict(ChainMap(*files)))
        for name, text in self.log.outputs.items():
            self.folder.write(f"logs/{name}.log", text.encode())
