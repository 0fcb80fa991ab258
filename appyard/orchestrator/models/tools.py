"""Describing tools to a model, and reading its calls."""

from contextlib import suppress
from typing import Any, Self

from pydantic import ConfigDict, ValidationError
from pydantic_ai import ModelResponse, ToolCallPart, ToolDefinition

from ..records.base import Record, explain
from ..records.faults import InputError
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
