"""`appyard debug`: one sandbox after another, with a prompt and a live view that outlast them."""

from contextlib import AsyncExitStack, nullcontext
from dataclasses import dataclass, field
from functools import partial

import anyio

from ..explore.visit import Visit
from ..pipeline.attempt import Attempt
from ..pipeline.replay import Recording, compare, repeat
from ..records.faults import Fault, InputError, Status
from ..records.trace import Step
from ..sandbox.attempt_log import AttemptLog
from ..sandbox.deployment import Deployment
from ..sandbox.server import Server
from ..sandbox.worker_context import WorkerContext
from ..scheduler.run import PlannedRun
from .commands import Commands, Terminal
from .describing import step_lines
from .hosting import AppLocator, open_visit
from .publishing import publish
from .viewer import open_viewer

_OUTSIDE = (
    "Warning: there the page runs in your browser, outside the sandbox, with your network and your"
    " other localhost ports in reach. Nothing is stood in for, and no coverage is counted."
)


@dataclass
class Debugger:
    worker: WorkerContext
    where: AppLocator
    run: PlannedRun
    terminal: Terminal
    recording: Recording | None = None
    """Replayed whole on each new sandbox."""
    port: int | None = None
    """To publish the app on. 0 takes any."""
    visit: Visit | None = None
    turns: anyio.Lock = field(default_factory=anyio.Lock)
    """The prompt and the live view take turns at the page."""

    async def debug(self) -> Status:
        """Returns the status of the last build."""
        async with AsyncExitStack() as stack:
            published = None
            if self.port is not None:
                published = await stack.enter_async_context(publish(self.port, self._deployment))
            url = await stack.enter_async_context(open_viewer(self, is_paused=bool(self.recording)))
            self.terminal.show(f"Live view: {url}")
            while True:
                status, ending = await self._one_build(published)
                if ending == "quit":
                    return status

    def _deployment(self) -> Deployment | None:
        return self.visit.sandbox.deployment if self.visit else None

    def show_step(self, step: Step) -> None:
        self.terminal.show(*step_lines(step))

    async def _one_build(self, published: int | None) -> tuple[Status, str | None]:
        log = AttemptLog(on_stage=self.terminal.stage)
        commands = Commands(self.terminal, self.worker.settings, log)

        async def on_failure(server: Server, fault: Fault) -> None:
            self.terminal.show(
                f"Failed: {fault}",
                "Its container is still there: try `shell`, `logs` or `rebuild`.",
            )
            commands.server = server
            await self._prompt(commands)

        try:
            with self.where.find() as app:
                draft = self.run.folder.draft()
                attempt = Attempt(self.worker, app, draft, log, self.recording, on_failure)
                async with open_visit(attempt, self.run) as visit:
                    await self._replay(visit)
                    self.visit = commands.visit = visit
                    commands.server = visit.sandbox.server
                    if published:
                        path = visit.sandbox.deployment.url.split("/", 3)[3]
                        self.terminal.show(
                            f"Published: http://127.0.0.1:{published}/{path}", _OUTSIDE
                        )
                    try:
                        await self._prompt(commands)
                    finally:
                        self.visit = None
        except (Fault, InputError) as error:
            if not commands.ending:
                commands.visit = commands.server = None
                self.terminal.show(f"Failed: {error}", "Try `logs` or `rebuild`.")
                await self._prompt(commands)
            return error.status if isinstance(error, Fault) else "unsupported", commands.ending
        return "ok", commands.ending

    async def _replay(self, visit: Visit) -> None:
        self.show_step(visit.recorder.trace[0])
        if not self.recording:
            return
        difference = None
        for step in self.recording.trace:
            seen = await repeat(step, visit.sandbox)
            if step.step:
                self.show_step(await visit.record(step.action, seen))
            if not difference and (difference := compare(step, seen, self.recording)):
                self.terminal.show(
                    f"   This differs from the run: {difference.what} {difference.detail}"
                )

    async def _prompt(self, commands: Commands) -> None:
        while not commands.ending:
            line = await self.terminal.read(commands.completions)
            if line is None:
                commands.ending = "quit"
            elif (line := line.strip()) and not line.startswith(("#", "//")):
                await self.terminal.interruptibly(partial(self._carry_out, commands, line))

    async def _carry_out(self, commands: Commands, line: str) -> None:
        try:
            async with nullcontext() if line.startswith("shell") else self.turns:
                await commands.run(line)
        except InputError as error:
            self.terminal.show(f"Error: {error}")
