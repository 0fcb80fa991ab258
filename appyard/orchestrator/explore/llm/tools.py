"""The tester's two tools, and turning its replies into actions."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic_ai import ModelResponse, ToolDefinition

from ...models.client import json_in_text
from ...records.actions import Action, Skip
from ...records.faults import InputError
from ...records.view import View
from ..references import ACT_DESCRIPTION, ACT_SCHEMA, resolve

TOOLS = [
    ToolDefinition(name="act", description=ACT_DESCRIPTION, parameters_json_schema=ACT_SCHEMA),
    ToolDefinition(
        name="finish",
        description="End the test.",
        parameters_json_schema={
            "type": "object",
            "required": ["summary"],
            "properties": {"summary": {"type": "string"}},
        },
    ),
]


@dataclass(frozen=True)
class Finish:
    summary: str


def read_reply(response: ModelResponse, view: View) -> Action | Finish:
    """Whatever can't be used becomes a `Skip` that says why."""
    try:
        name, arguments = _call(response)
        if name == "finish":
            return Finish(str(arguments.get("summary", "")))
        return resolve({"action": name, **arguments}, view)
    except InputError as error:
        return Skip(reason=str(error)[:300])


def _call(response: ModelResponse) -> tuple[str, dict[str, Any]]:
    """The first tool call."""
    with suppress(ValueError, AssertionError, RecursionError):
        if response.tool_calls:
            call = response.tool_calls[0]
            name, given = call.tool_name, call.args_as_dict(raise_if_invalid=True)
        else:
            given = json_in_text(response)
            name, given = given.get("name", given.get("action")), given.get("arguments", given)
        if isinstance(given, dict) and isinstance(name, str):
            return name, given
    raise InputError("the reply was not a call of `act` or `finish`")
