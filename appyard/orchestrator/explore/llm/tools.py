"""The tester's two tools, and turning its replies into actions."""

from dataclasses import dataclass

from pydantic_ai import ModelResponse, ToolDefinition

from ...models.tools import first_call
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
        name, arguments = first_call(response)
        if name == "finish":
            return Finish(str(arguments.get("summary", "")))
        return resolve({"action": name, **arguments}, view)
    except InputError as error:
        return Skip(reason=str(error)[:300])
