"""A model at work in a workspace, until it finishes or a budget runs out."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import anyio
from pydantic_ai import ModelResponse, ToolCallPart

from ..models.client import MIN_CHARACTERS, BadReply, Caller, ContextFull
from ..models.tools import arguments_of, first_call
from ..records.faults import InputError
from ..records.generation import Ending, ToolUse
from .context import Context
from .toolbox import Toolbox
from .trajectory import Trajectory

_CALLS_A_TURN = 20
_IDLE_TURNS = 3
"""In a row, with no call of a tool."""
_FILE_NAMES = 300
_CUT_SHORT = "The generation ended during this call."


@dataclass
class Coder:
    caller: Caller
    toolbox: Toolbox
    context: Context
    trajectory: Trajectory

    async def work(self) -> Ending:
        settings, idle = self.toolbox.settings, 0
        with anyio.move_on_after(settings.generation_time):
            while self.trajectory.turns < settings.generation_turns:
                if settings.generation_tokens and self.caller.tokens >= settings.generation_tokens:
                    return "tokens"
                idle = 0 if await self._turn() else idle + 1
                if self.toolbox.summary is not None:
                    return "finished"
                if idle == _IDLE_TURNS:
                    return "stopped"
            return "turns"
        return "time"

    async def _turn(self) -> bool:
        """Whether it tried a tool, or may with a shorter context."""
        context, toolbox, uses = self.context, self.toolbox, []
        messages = await context.messages(partial(toolbox.workspace.file_names, _FILE_NAMES))
        may_shrink = False
        try:
            response = await self.caller.ask(messages, toolbox.tools)
            text = response.text or ""
        except BadReply as error:
            response, text = ModelResponse([]), f"({error})"
            may_shrink = isinstance(error, ContextFull) and context.characters > MIN_CHARACTERS
            context.characters //= 2 if may_shrink else 1
        try:
            for call in _calls(response)[:_CALLS_A_TURN]:
                if toolbox.summary is None:
                    uses.append(ToolUse(tool=call.tool_name[:80], output=_CUT_SHORT, failed=True))
                    uses[-1] = await self._use(call)
        finally:
            exchange = self.trajectory.add(text, uses)
        context.add(
            response, exchange, ("" if uses else "Call a tool, or `finish`. ") + self._left()
        )
        return bool(uses) or may_shrink

    async def _use(self, call: ToolCallPart) -> ToolUse:
        try:
            return await self.toolbox.use(call.tool_name, arguments_of(call))
        except InputError as error:
            return ToolUse(tool=call.tool_name[:80], output=f"Not done: {error}"[:300], failed=True)

    def _left(self) -> str:
        settings = self.toolbox.settings
        turns = settings.generation_turns - self.trajectory.turns
        minutes = max(settings.generation_time - self.trajectory.seconds, 0) / 60
        return f"[{turns} turns and {minutes:.0f} minutes are left.]"


def _calls(response: ModelResponse) -> list[ToolCallPart]:
    with suppress(InputError):
        if not response.tool_calls and (response.text or "").lstrip().startswith(("{", "<", "`")):
            return [ToolCallPart(*first_call(response))]
    return response.tool_calls
