"""The tester's tools, and turning its replies into actions."""

from dataclasses import dataclass
from typing import Any

from pydantic_ai import ModelResponse, ToolDefinition

from ...models.tools import first_call
from ...records.actions import Action, Skip
from ...records.faults import InputError
from ...records.view import View
from ..forms import delegating
from ..references import ACT_DESCRIPTION, ACT_SCHEMA, resolve

TOOLS = [
    ToolDefinition(name="act", description=ACT_DESCRIPTION, parameters_json_schema=ACT_SCHEMA),
    ToolDefinition(
        name=delegating.NAME,
        description=delegating.DESCRIPTION,
        parameters_json_schema=delegating.SCHEMA,
    ),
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


@dataclass(frozen=True)
class CompleteForm:
    arguments: dict[str, Any]


def read_reply(response: ModelResponse, view: View) -> Action | CompleteForm | Finish:
    """Whatever can't be used becomes a `Skip` that says why."""
    try:
        name, arguments = first_call(response)
        if name == "finish":
            return Finish(str(arguments.get("summary", "")))
        if delegating.NAME in (name, arguments.get("action")):
            return CompleteForm(arguments)
        return resolve({"action": name, **arguments}, view)
    except InputError as error:
        return Skip(reason=str(error)[:300])
