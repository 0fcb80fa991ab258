"""The memory of one live, idle sandbox, with all that it costs the host."""

import anyio
import psutil

from appyard.orchestrator.concurrency import task_group
from appyard.orchestrator.host.room import MIB
from appyard.orchestrator.records.settings import Settings
from appyard.orchestrator.sandbox.sandbox import open_sandbox
from appyard.orchestrator.sandbox.worker_context import WorkerContext, open_worker

from .common import Figure, conditions, prepared, the_page

LIVE = 100
_SETTLE = 20


async def _hold(worker: WorkerContext, opened: anyio.Event, done: anyio.Event) -> None:
    app = await prepared(worker, the_page())
    async with open_sandbox(worker, app, "instrumented", conditions()) as sandbox:
        opened.set()
        await done.wait()
        await sandbox.check()


async def measure(settings: Settings) -> list[Figure]:
    """By the fall in the whole machine's available memory: engine, kernel and driver included."""
    await anyio.sleep(3)
    before, done = psutil.virtual_memory().available, anyio.Event()
    settings = settings.replace(sandboxes=LIVE)
    async with open_worker(settings) as worker, task_group() as tasks:
        if not worker.engine.facts.is_here:
            raise SystemExit("this measure needs an engine on this machine")
        for _ in range(LIVE):
            tasks.start_soon(_hold, worker, opened := anyio.Event(), done)
            await opened.wait()
        await anyio.sleep(_SETTLE)
        used = before - psutil.virtual_memory().available
        done.set()
    print(f"  {used / MIB:,.0f} MiB for {LIVE} sandboxes, idle for {_SETTLE} s or more")
    return [Figure("MiB for a live idle sandbox", used / LIVE / MIB, 120)]
