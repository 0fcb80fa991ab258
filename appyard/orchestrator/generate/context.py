"""A coding agent's messages, in a context of bounded size."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from pydantic_ai import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    UserPromptPart,
)

from ..models.tools import reply_to, resendable, size_of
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
        response, answers = resendable(response), [use.output for use in exchange.uses] or [""]
        answers[-1] = f"{answers[-1]}\n{note}".lstrip("\n")
        size = size_of(response) + sum(map(len, answers)) + len(response.thinking or "") + 100
        messages = response, reply_to(response, answers, "Not done.")
        self._rounds.append(_Round(messages, size, _digest(exchange)))
