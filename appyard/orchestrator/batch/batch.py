"""Many apps over some machines, with exactly one result for each."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

import anyio

from ..concurrency import task_group
from ..host.room import MIB, disk_shortage
from ..records.app import App
from ..records.events import Event, Tell
from ..records.faults import AppyardError, Stopped
from ..records.result import Adjustment, Exploration, Result
from ..records.run_folder import AppFolder
from .ledger import Ledger, content_of
from .outcome import Outcome
from .queue import Job, Queue
from .stations.station import Candidate, Station
from .waiting import wait_out

Recruit = Callable[[], Awaitable[Sequence[Candidate]]]
"""Gives the machines that have appeared since it was last called."""

_FOR_EVIDENCE = 32 * MIB
_PAUSE_GROWTH = 6
_OVERLOADED = "other work kept the machine overloaded"


class Batch:
    def __init__(self, ledger: Ledger, tell: Tell, finished: Callable[[Result], None]) -> None:
        self._ledger = ledger
        self._settings = ledger.assignment.settings
        self._tell = tell
        self._finished = finished
        self._queue = Queue()
        self._unsettled = 0
        self._stations = 0
        self._losses: list[AppyardError] = []
        self._changed = anyio.Event()
        self._admitting = anyio.Lock()

    async def run(self, apps: Sequence[App], recruit: Recruit) -> None:
        """One app's failure never stops another. Raises when no machine is left."""
        self._queue.add(apps)
        self._unsettled = len(apps)
        async with task_group() as stations:
            while self._unsettled:
                for candidate in await recruit():
                    self._stations += 1
                    stations.start_soon(self._staff, candidate)
                if not self._stations:
                    raise self._losses[-1] if self._losses else Stopped("there is no machine")
                await self._change()

    async def _change(self) -> None:
        with anyio.move_on_after(0.5):
            await self._changed.wait()

    def _announce_change(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    async def _staff(self, candidate: Candidate) -> None:
        def tell(event: Event) -> None:
            self._tell(event.model_copy(update={"station": candidate.name}))

        running: set[Job] = set()
        try:
            async with candidate.open(tell) as station, task_group() as attempts:
                tell(Event(event="station_joined", detail=str(station.capacity)))
                while self._unsettled:
                    job = self._queue.take(running, station.capacity, anyio.current_time())
                    if not job:
                        await self._change()
                        continue
                    running.add(job)
                    for other in running:
                        other.had_company = len(running) > 1 and not job.wants_quiet
                    attempts.start_soon(self._attempt, station, job, running, tell)
        except AppyardError as error:
            self._losses.append(error)
            tell(Event(event="station_lost", detail=str(error)))
            for job in running:
                self._queue.put_back(job)
        self._stations -= 1
        self._announce_change()

    async def _attempt(self, station: Station, job: Job, running: set[Job], tell: Tell) -> None:
        async def lack_of_disk() -> str | None:
            return disk_shortage(self._ledger.run.path, _FOR_EVIDENCE)

        async with self._admitting:
            await wait_out(lack_of_disk, self._settings.patience, tell)
        app, draft = job.app, self._ledger.run.draft()
        content = await anyio.to_thread.run_sync(content_of, app)
        tell(Event(event="app_started", id=app.id, attempt=job.attempts + 1))
        outcome = await station.attempt(app, draft, partial(_tell_stage, tell, app.id))
        job.attempts += 1
        is_doubtful = outcome.ran_short and job.had_company
        is_blamed = outcome.ran_short and outcome.result.status != "unsupported"
        if is_blamed and not job.had_company and await station.is_overloaded():
            outcome = _excused(outcome)
            is_doubtful = job.attempts < self._settings.attempts
        # Nothing below waits, so a lost station can't leave the app both recorded and queued.
        running.remove(job)
        explored = _with_usage_of(job.paid, outcome.result.exploration)
        job.paid = explored if explored and explored.usage else None
        result = outcome.result.model_copy(
            update={"attempts": job.attempts, "exploration": explored}
        )
        if is_doubtful:
            job.wants_quiet = True
            self._retry(job, "it ran short of time or memory on a busy machine", tell)
        elif result.status == "harness_failed" and not outcome.is_final and self._may_retry(job):
            self._retry(job, str(result.reason), tell)
        else:
            self._settle(job, draft, content, result, tell)
        draft.remove()
        self._announce_change()

    def _may_retry(self, job: Job) -> bool:
        """The last attempt is made alone, in case a neighbour took the worker down."""
        job.failures += 1
        pause = self._settings.retry_pause * _PAUSE_GROWTH ** min(job.failures - 1, 2)
        job.not_before = anyio.current_time() + pause
        job.wants_quiet |= job.failures + 1 == self._settings.attempts
        return job.failures < self._settings.attempts

    def _retry(self, job: Job, why: str, tell: Tell) -> None:
        tell(Event(event="app_retried", id=job.app.id, detail=why))
        self._queue.put_back(job)

    def _settle(self, job: Job, draft: AppFolder, content: str, result: Result, tell: Tell) -> None:
        try:
            self._ledger.commit(draft, job.app, content, result)
        except OSError as error:
            reason = f"record: {error.strerror}"
            if self._may_retry(job):
                return self._retry(job, reason, tell)
            result = Outcome.lost(job.app, reason).result
        self._unsettled -= 1
        tell(Event(event="app_finished", id=result.id, status=result.status, detail=result.reason))
        return self._finished(result)


def _tell_stage(tell: Tell, app_id: str, stage: str) -> None:
    tell(Event(event="app_stage", id=app_id, detail=stage))


def _with_usage_of(earlier: Exploration | None, latest: Exploration | None) -> Exploration | None:
    """A retry drops the earlier evidence, but the earlier model calls were paid for."""
    if not earlier:
        return latest
    latest = latest or Exploration(explorer=earlier.explorer, ended="it didn't start")
    usage = dict(latest.usage)
    for role, spent in earlier.usage.items():
        usage[role] = spent + usage[role] if role in usage else spent
    return latest.model_copy(update={"usage": usage})


def _excused(outcome: Outcome) -> Outcome:
    """For an app that ran short even alone, while something else had the processors."""
    result = outcome.result
    if result.status == "ok":
        note = Adjustment(kind="overloaded", detail=_OVERLOADED)
        changes: dict[str, object] = {"adjustments": [*result.adjustments, note]}
    else:
        changes = {"status": "harness_failed", "reason": f"{result.reason}, but {_OVERLOADED}"}
    return replace(outcome, result=result.model_copy(update=changes), is_final=True)
