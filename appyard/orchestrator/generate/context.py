"""A coding agent's messages, in a context of bounded size."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from pydantic_ai import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolReturnPart,
    UserPromptPart,
)

from ..records.generation import Exchange


@dataclass(frozen=True)
class _Round:
    messages: tuple[ModelResponse, ModelRequest]
    size: int
    digest: str


def _digest(exchange: Exchange) -> str:
    uses = (
        f"{use.tool} {json.dumps(use.arguments, ensure_ascii=False)[:160]}"
        + (f" failed: {json.dumps(use.output[-120:], ensure_ascii=False)}" if use.failed else "")
        for use in exchange.uses
    )
    return f"{exchange.turn}. {'; '.join([*filter(None, [exchange.text[:200]]), *uses])}"


@dataclass
class Context:
    """The spec always stays. When the rest grows too long, all but the last turns become a list.

    That happens seldom, so a provider's cached prefix holds in between.
    """

    instructions: str
    spec: str
    characters: int
    _rounds: list[_Round] = field(default_factory=list)
    _earlier: str = ""
    _recap: str = ""

    async def messages(self, file_names: Callable[[], Awaitable[list[str]]]) -> list[ModelMessage]:
        room = max(self.characters - len(self.instructions) - len(self.spec), self.characters // 4)
        if len(self._recap) + self._size > room:
            while self._size > room // 3:
                self._earlier = f"{self._earlier}\n{self._rounds.pop(0).digest}"
            self._earlier = self._earlier[-room // 5 :]
            files = "\n".join(await file_names())[: room // 10]
            self._recap = f"\n\nYour earlier turns, in short:{self._earlier}\n\nThe files:\n{files}"
        told, asked = SystemPromptPart(self.instructions), UserPromptPart(self.spec + self._recap)
        return [
            ModelRequest([told, asked]),
            *(m for round_ in self._rounds for m in round_.messages),
        ]

    @property
    def _size(self) -> int:
        return sum(round_.size for round_ in self._rounds)

    def add(self, response: ModelResponse, exchange: Exchange, note: str) -> None:
        """A reply that a provider would reject if it were sent back is kept as plain text."""
        calls, answers = response.tool_calls, [use.output for use in exchange.uses]
        size = len(response.text or "") + sum(len(call.args_as_json_str()) for call in calls)
        parts: Sequence[ModelRequestPart]
        if calls and all(_is_sound(call.tool_name, call.args) for call in calls):
            answers += ["Not done."] * (len(calls) - len(answers))
            answers[-1] += f"\n{note}"
            pairs = zip(calls, answers, strict=True)
            parts = [
                ToolReturnPart(call.tool_name, text, call.tool_call_id) for call, text in pairs
            ]
        else:
            response = replace(response, parts=[TextPart(exchange.text or "(an unusable reply)")])
            parts = [UserPromptPart("\n".join([*answers, note]))]
        size += sum(map(len, answers)) + len(note) + len(response.thinking or "") + 100
        self._rounds.append(_Round((response, ModelRequest(parts)), size, _digest(exchange)))


def _is_sound(name: str, arguments: object) -> bool:
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        json.dumps(parsed, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return False
    return isinstance(parsed, dict) and name.isascii() and name.replace("-", "_").isidentifier()
