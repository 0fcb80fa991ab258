"""Getting a well-formed answer out of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_ai import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolDefinition,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)

from ..models.client import BadReply, json_in_text
from ..records.base import explain
from .calls import Calls

A = TypeVar("A", bound=BaseModel)

_RETRIES = 2


class Unscored(Exception):
    """The judge gave no usable answer."""


def submit_tool(answer: type[BaseModel]) -> ToolDefinition:
    schema = answer.model_json_schema()
    return ToolDefinition(name="submit", description="Answer.", parameters_json_schema=schema)


@dataclass
class Dialogue(Generic[A]):
    calls: Calls
    purpose: str
    answer: type[A]
    tools: Sequence[ToolDefinition] = ()
    messages: list[ModelMessage] = field(default_factory=list)
    _malformed: int = 0

    def open(self, rules: str, content: Sequence[UserContent]) -> None:
        self.calls = self.calls.fork()
        self.messages = [ModelRequest([SystemPromptPart(rules), UserPromptPart(list(content))])]

    async def hear(self) -> ModelResponse:
        try:
            tools = [*self.tools, submit_tool(self.answer)]
            response = await self.calls.ask(self.purpose, self.messages, tools)
        except BadReply as error:
            raise self.give_up(str(error)) from None
        if not (response.text or response.tool_calls):
            response = replace(response, parts=[TextPart("(no answer)")])
        self.messages.append(response)
        return response

    def reply(self, results: Sequence[str], attached: Sequence[UserContent] = ()) -> None:
        """Answers each tool call of the last response in turn, with the last result to spare."""
        last = self.messages[-1]
        assert isinstance(last, ModelResponse)
        parts: list[ModelRequestPart] = [
            ToolReturnPart(call.tool_name, results[min(n, len(results) - 1)], call.tool_call_id)
            for n, call in enumerate(last.tool_calls)
        ]
        content = list(attached) if parts else [*results, *attached]
        self.messages.append(
            ModelRequest([*parts, *([UserPromptPart(content)] if content else [])])
        )

    def read(self, response: ModelResponse, check: Callable[[A], str | None]) -> A | None:
        """None if it is malformed, in which case the model has been told so."""
        try:
            submitted = [call for call in response.tool_calls if call.tool_name == "submit"]
            given = submitted[0].args_as_dict() if submitted else json_in_text(response)
            answer = self.answer.model_validate(given)
            if not (problem := check(answer)):
                return answer
        except ValidationError as error:
            problem = explain(error)[:500]
        except (ValueError, RecursionError):
            problem = "it didn't call `submit`"
        self._malformed += 1
        if self._malformed > _RETRIES:
            raise self.give_up(f"the answer was malformed {self._malformed} times: {problem}")
        self.reply([f"That answer can't be used: {problem}. Call `submit` again."])
        return None

    async def ask(self, check: Callable[[A], str | None] = lambda _: None) -> A:
        while (answer := self.read(await self.hear(), check)) is None:
            pass
        return answer

    def give_up(self, why: str) -> Unscored:
        self.calls.set_aside()
        return Unscored(f"{self.purpose}: {why}")

    def send_back(self, flaws: Sequence[str]) -> None:
        listed = "\n".join(f"- {flaw}" for flaw in list(dict.fromkeys(flaws))[:30])
        self.reply(
            [f"Some citations don't hold:\n{listed}\nCorrect them, and submit it all again."]
        )
