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
from ..records.faults import Fault, HarnessFault, ModelOutage, Status
from ..records.result import Conditions, Finding, Result, Verification
from ..records.run_folder import AppFolder
from ..sandbox.fallback import open_with_fallback
from ..sandbox.journal import Journal
from ..sandbox.pair import Sandbox
from ..sandbox.prepare import prepare
from ..sandbox.yard import Yard
from .audit import audit
from .explorers import Explorers
from .outcome import Outcome
from .recorder import Recorder
from .replay import Recording, hangs_only_with_counters, verify

_MAX_HANGS = 3


@dataclass
class Evaluation:
    """One attempt at one app."""

    yard: Yard
    app: App
    folder: AppFolder
    explorers: Explorers
    on_stage: Callable[[str], None]
    _plan: Plan | None = None
    _recorder: Recorder | None = None
    _conditions: Conditions | None = None
    _explorer: Explorer | None = None
    _ended: str = "it was cut short"
    _audited: list[Finding] = field(default_factory=list)
    _verification: Verification | None = None
    _journal: Journal = field(init=False)

    async def run(self) -> Outcome:
        """Whatever goes wrong becomes the result's status and reason. The caller records it."""
        self._journal = journal = Journal(self.on_stage)
        status: Status = "ok"
        is_final = False
        try:
            self.folder.reset()
            with journal.deadline:
                journal.deadline.deadline = anyio.current_time() + self.yard.settings.lifetime
                reason = await self._evaluate()
            if journal.deadline.cancelled_caught:
                raise HarnessFault("sandbox", "it outlived the `lifetime` setting")
        except Fault as fault:
            status, reason, is_final = fault.status, str(fault), isinstance(fault, ModelOutage)
        except Exception as error:
            journal.log("appyard", traceback.format_exc())
            status, reason = "harness_failed", f"appyard: {type(error).__name__}: {error}"
        try:
            self._save()
        except OSError as error:
            status, reason = "harness_failed", f"record: {error.strerror}"
        ran_short = journal.ran_short and status != "harness_failed"
        return Outcome(self._result(status, reason), ran_short, is_final, journal.grew_store)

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
            await sandbox.check()
            if self.yard.settings.audit:
                with self._journal.stage("audit"):
                    self._audited = await audit(
                        self.yard, sandbox, recorder.trace, self.folder, self._journal.adjust
                    )
                sandbox.session.check_browser()
        recording = Recording(self.folder, recorder.trace, [*recorder.states.values()], conditions)
        if code and await hangs_only_with_counters(self.yard, app, recording):
            self._journal.adjust(
                "slowed", "the page hung only with counters, so that isn't counted"
            )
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
            self._journal.ran_short |= seen.outcome in ("hung", "crashed")
            if seen.outcome == "crashed":
                self._journal.adjust("limit", str(seen.detail))
            turn = await recorder.record(action, seen)
        if turn:
            await explorer.close(turn)
        return "the steps ran out" if turn and turn.step == steps else "the page stopped answering"

    @property
    def _is_slowed(self) -> bool:
        return bool(self._journal.details_of("slowed"))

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
        if limits := self._journal.details_of("limit"):
            reason = "; ".join([reason, *limits]) if reason else f"limit: {'; '.join(limits)}"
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

    def _save(self) -> None:
        if self._recorder:
            self._recorder.finish()
        for name, text in self._journal.logs.items():
            self.folder.write(f"logs/{name}.log", text.encode())
