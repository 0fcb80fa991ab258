"""A worker process: one browser driver, and the apps that its executor hands it.

When the executor closes the socket, or is killed, it removes its containers and exits.
"""

import itertools
import os
import resource
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from ...concurrency import RawSocketStream, task_group
from ...engine.client import connect
from ...host.scratch import scratch_folder
from ...pipeline.explorers import Explorers
from ...pipeline.stages import Evaluation
from ...records.faults import AppyardError
from ...sandbox.attempt_log import AttemptLog
from ...sandbox.worker_context import WorkerContext, open_worker_on
from .wire import Ask, Attempt, Begin, Done, Grant, Note, Pulse, Release, Stage, Wire


class _Worker:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._tickets = itertools.count()
        self._granted: dict[int, anyio.Event] = {}

    async def work(self) -> None:
        messages = self._wire.messages()
        if not isinstance(begin := await anext(messages, None), Begin):
            return
        settings, script = begin.assignment.settings, begin.assignment.script
        explorers = Explorers.of(settings, script, self._hold)
        engine = await connect(begin.engine, begin.assignment.run_id)
        async with (
            open_worker_on(engine, settings, self._say, self._hold) as worker,
            task_group(wait=False) as tasks,
        ):
            tasks.start_soon(self._wire.carry)
            tasks.start_soon(self._pulse)
            async for message in messages:
                if isinstance(message, Attempt):
                    tasks.start_soon(self._attempt, worker, explorers, message)
                elif isinstance(message, Grant) and message.ticket in self._granted:
                    self._granted[message.ticket].set()

    async def _attempt(self, worker: WorkerContext, explorers: Explorers, job: Attempt) -> None:
        def on_stage(name: str) -> None:
            self._wire.send(Stage(job.app.id, name))

        self._wire.send(
            Done(await Evaluation(worker, job.app, job.folder, AttemptLog(on_stage)).run(explorers))
        )

    def _say(self, text: str) -> None:
        self._wire.send(Note(text))

    async def _pulse(self) -> None:
        while True:
            self._wire.send(Pulse())
            await anyio.sleep(5)

    @asynccontextmanager
    async def _hold(self, gate: str) -> AsyncIterator[None]:
        ticket = next(self._tickets)
        self._granted[ticket] = anyio.Event()
        self._wire.send(Ask(ticket, gate))
        try:
            await self._granted[ticket].wait()
            yield
        finally:
            del self._granted[ticket]
            self._wire.send(Release(ticket))


async def _main() -> None:
    executor = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    async with RawSocketStream(executor) as stream:
        await _Worker(Wire(stream)).work()


if __name__ == "__main__":
    with suppress(ValueError, OSError):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536) if hard > 0 else 10240, hard))
    try:
        with scratch_folder() as scratch:
            os.environ["TMPDIR"] = str(scratch)  # For what Playwright leaves behind.
            anyio.run(_main)
    except (AppyardError, OSError) as error:
        sys.exit(f"A worker ended: {error}")
