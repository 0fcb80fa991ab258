"""A judge's calls. Each is stored, so that none is paid for twice."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import orjson
from pydantic import JsonValue
from pydantic_ai import BinaryContent, ModelMessage, ModelRequest, ModelResponse, ToolDefinition

from ..models.client import Caller
from ..records.base import Record
from ..records.faults import InputError
from ..records.run_folder import AppFolder
from ..records.score import judge_folder
from ..records.settings import JudgeSettings
from .prompts import version


class BudgetSpent(Exception):
    pass


class Budget:
    """For all the new calls of one command. Calls that are under way when it runs out still end."""

    def __init__(self, settings: JudgeSettings) -> None:
        self.dollars = self.tokens = 0.0
        self.calls = 0
        self._settings = settings

    def check(self) -> None:
        dollars, tokens = self._settings.budget, self._settings.budget_tokens
        if dollars is not None and self.dollars >= dollars:
            raise BudgetSpent(f"the budget of ${dollars:g} is spent")
        if tokens is not None and self.tokens >= tokens:
            raise BudgetSpent(f"the budget of {tokens:,} tokens is spent")


class StoredCall(Record):
    purpose: str
    model: str
    settings: dict[str, JsonValue]
    prompt_version: str
    asked: list[str]
    """The text of the last request. Earlier ones are in earlier calls, and images are left out."""
    response: ModelResponse


def _content(message: ModelMessage) -> list[Any]:
    """What a message says, without the times at which it was made."""
    if isinstance(message, ModelResponse):
        return [message.text, *((c.tool_name, c.args_as_json_str()) for c in message.tool_calls)]
    contents = (getattr(part, "content", None) for part in message.parts)
    items = [
        i for content in contents for i in (content if isinstance(content, list) else [content])
    ]
    return [
        {"image": hashlib.sha256(item.data).hexdigest()}
        if isinstance(item, BinaryContent)
        else item
        for item in items
        if isinstance(item, str | BinaryContent)
    ]


@dataclass(frozen=True)
class Calls:
    caller: Caller
    budget: Budget
    folder: AppFolder | None = None
    """Where they are stored."""
    names: list[str] = field(default_factory=list)

    def fork(self) -> "Calls":
        """The same, with its own list of the calls made."""
        return replace(self, names=[])

    def set_aside(self) -> None:
        """Keeps these calls on record, and lets the next attempt ask again."""
        for path in (self.folder.path / name for name in self.names if self.folder):
            with suppress(FileNotFoundError):
                path.rename(path.with_name(f"{path.stem}-unusable-{secrets.token_hex(3)}.json"))

    async def ask(
        self, purpose: str, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition]
    ) -> ModelResponse:
        """`purpose` tells apart calls that ask the same, as the judge's five runs do."""
        model, settings = self.caller.usage.model, self.caller.usage.settings
        contents = [_content(message) for message in messages]
        asked = [
            purpose,
            settings,
            contents,
            [tool.parameters_json_schema for tool in tools],
        ]
        key = hashlib.sha256(orjson.dumps(asked, option=orjson.OPT_SORT_KEYS)).hexdigest()[:20]
        self.names.append(name := f"{judge_folder(model)}/calls/{key}.json")
        if self.folder:
            with suppress(InputError, ValueError):
                response = StoredCall.model_validate_json(self.folder.read(name)).response
                self.caller.count(response)
                return response
        response = await self.caller.ask(messages, tools, before=self.budget.check)
        self.budget.calls += 1
        self.budget.tokens += response.usage.total_tokens
        self.budget.dollars += self.caller.cost(response) or 0
        if self.folder and isinstance(messages[-1], ModelRequest):
            stored = StoredCall(
                purpose=purpose,
                model=model,
                settings=settings,
                prompt_version=version(),
                asked=[item for item in contents[-1] if isinstance(item, str)],
                response=response,
            )
            self.folder.write_record(name, stored)
        return response
