"""Describing tools to a model, and reading its calls."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, Self

from pydantic import ConfigDict, ValidationError
from pydantic_ai import (
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolDefinition,
    ToolReturnPart,
)

from ..records.base import Record, explain
from ..records.faults import InputError
from ..records.text import encodable
from .client import json_in_text


class Arguments(Record):
    """A tool's arguments. A subclass's docstring is what the model is told of the tool."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @classmethod
    def read(cls, given: dict[str, Any]) -> Self:
        """Some models fill in every argument, with nulls for those that don't apply."""
        try:
            return cls.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            raise InputError(explain(error)) from None


def tool(name: str, arguments: type[Arguments]) -> ToolDefinition:
    schema = arguments.model_json_schema()
    description = " ".join(schema.pop("description").split())
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema)


def arguments_of(call: ToolCallPart) -> dict[str, Any]:
    with suppress(ValueError, AssertionError, RecursionError):
        return call.args_as_dict(raise_if_invalid=True)
    raise InputError(f"the arguments of `{call.tool_name}` are not a JSON object")


def first_call(response: ModelResponse) -> tuple[str, dict[str, Any]]:
    """Its name and arguments. Raises `InputError` with what the model should be told."""
    if response.tool_calls:
        return response.tool_calls[0].tool_name, arguments_of(response.tool_calls[0])
    with suppress(ValueError, RecursionError):
        given = json_in_text(response)
        name, arguments = given.get("name", given.get("action")), given.get("arguments", given)
        if isinstance(arguments, dict) and isinstance(name, str):
            return name, arguments
    raise InputError("the reply was not a call of a tool")


def resendable(response: ModelResponse, longest: float = math.inf) -> ModelResponse:
    """A reply that a provider would reject if it were sent back is kept as plain text."""
    calls = response.tool_calls
    if calls and all(map(_is_well_formed, calls)) and size_of(response) <= longest:
        return response
    text = encodable(response.text or "")
    return replace(response, parts=[TextPart(text if 0 < len(text) <= longest else "(unusable)")])


def _is_well_formed(call: ToolCallPart) -> bool:
    with suppress(InputError, ValueError):
        json.dumps(arguments_of(call), ensure_ascii=False).encode()
        return call.tool_name.isascii() and call.tool_name.replace("-", "_").isidentifier()
    return False


def size_of(response: ModelResponse) -> int:
    """In characters, less its thinking."""
    return len(response.text or "") + sum(len(str(call.args)) for call in response.tool_calls)


def reply_to(response: ModelResponse, answers: Sequence[str], otherwise: str) -> ModelRequest:
    """Each of its calls gets an answer in turn, and `otherwise` once those run out."""
    pairs = zip(response.tool_calls, chain(answers, repeat(otherwise)), strict=False)
    returns = [ToolReturnPart(call.tool_name, text, call.tool_call_id) for call, text in pairs]
    return ModelRequest(returns) if returns else ModelRequest.user_text_prompt("\n".join(answers))
