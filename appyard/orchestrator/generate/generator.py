"""One app, from its job to its folder."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cached_property

import anyio
from pydantic_ai import ModelRequest, SystemPromptPart, UserPromptPart

from ..intake.replies import extract_files
from ..intake.source import Source
from ..models.client import CHARACTERS_PER_TOKEN, BadReply, Caller
from ..records.app import Plan
from ..records.faults import HarnessFault, InputError
from ..records.generation import Ending, Generation
from ..records.inputs import digest
from ..records.settings import Settings
from ..records.task import Task
from ..records.text import encodable
from ..sandbox.services.choice import ServiceConfig, choose_services
from ..sandbox.worker_context import WorkerContext
from .coder import Coder
from .context import Context
from .outside_tools import OutsideTools
from .prompts import instructions
from .store import GenerationJob, GenerationStore
from .toolbox import Toolbox
from .trajectory import Trajectory
from .workspace import open_workspace
from .workspace.copying import Written, is_plain, without_clashes

_TO_RESCUE = 30


def inputs_of(model: str, task: Task, settings: Settings, *, one_shot: bool) -> str:
    asked = settings.model_dump(include={"services", "reasoning_effort", "model_settings"})
    return digest([model, task.requirement, task.services, asked, one_shot])


@dataclass
class Generator:
    job: GenerationJob
    store: GenerationStore
    settings: Settings
    on_turn: Callable[[int], None] = lambda _: None

    @cached_property
    def service_config(self) -> ServiceConfig:
        plan = Plan(stack="node", services=self.job.task.services)
        return choose_services({}, plan, self.settings, lambda _kind, _detail: None)

    @cached_property
    def trajectory(self) -> Trajectory:
        return Trajectory(self.store.begin(self.job), self.on_turn)

    @asynccontextmanager
    async def toolbox(self, worker: WorkerContext, outside: OutsideTools) -> AsyncIterator[Toolbox]:
        """If the block is cut short, the files so far are kept with the trajectory."""
        async with open_workspace(worker, self.service_config) as workspace:
            _ = self.trajectory  # The budget of time starts once the workspace is ready.
            try:
                yield Toolbox(workspace, self.settings, outside)
            except BaseException:
                with anyio.move_on_after(_TO_RESCUE, shield=True), suppress(HarnessFault):
                    self.store.keep_unfinished(self.job, (await workspace.wind_up()).source)
                raise

    async def in_workspace(
        self, caller: Caller, worker: WorkerContext, outside: OutsideTools
    ) -> Generation:
        characters = self.settings.generation_context_tokens * CHARACTERS_PER_TOKEN
        told = instructions(self.service_config, one_shot=False)
        context = Context(told, self.job.task.requirement, characters)
        async with self.toolbox(worker, outside) as toolbox:
            ended = await Coder(caller, toolbox, context, self.trajectory).work()
            return self.conclude(ended, await toolbox.workspace.wind_up(), toolbox, caller)

    async def in_one_shot(self, caller: Caller) -> Generation:
        trajectory, written, reply = self.trajectory, Written(), ""
        told = SystemPromptPart(instructions(self.service_config, one_shot=True))
        request = ModelRequest([told, UserPromptPart(self.job.task.requirement)])
        with anyio.move_on_after(self.settings.generation_time) as deadline:
            try:
                reply = encodable((await caller.ask([request])).text or "")
                files = extract_files(reply)
                kept = {path: text.encode() for path, text in files.items() if is_plain(path)}
                source = without_clashes(Source(kept))
                unusable = sorted(files.keys() - source.files.keys())
                written = Written(source, [f"{path}: its name can't be used" for path in unusable])
            except (BadReply, InputError) as error:
                written.left_out.append(str(error))
        trajectory.add(reply)
        return self.conclude(
            "time" if deadline.cancelled_caught else "finished", written, None, caller
        )

    def conclude(
        self, ended: Ending, written: Written, toolbox: Toolbox | None, caller: Caller | None
    ) -> Generation:
        job, settings, trajectory = self.job, self.settings, self.trajectory
        shares = [
            trajectory.turns / settings.generation_turns,
            trajectory.seconds / settings.generation_time,
            caller.tokens / settings.generation_tokens
            if caller and settings.generation_tokens
            else 0,
        ]
        made = Generation(
            model=job.model,
            task=job.task.id,
            sample=job.sample,
            one_shot=not toolbox,
            inputs=job.inputs,
            started=trajectory.started,
            seconds=trajectory.seconds,
            ended=ended,
            turns=trajectory.turns,
            budget_used=round(min(max(shares), 1), 4),
            tools=dict(trajectory.tools.most_common()),
            failed_installs=trajectory.failed_installs,
            opened_app=bool(toolbox and toolbox.opened_app),
            files=len(written.source.files),
            left_out=written.left_out,
            summary=((toolbox and toolbox.summary) or "")[:5000],
            usage=caller.usage if caller else None,
        )
        self.store.commit(job, written.source, made)
        return made
