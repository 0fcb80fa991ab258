"""The workflow agent's tools."""

from typing import Literal

from pydantic_ai import ToolDefinition

from ..explore.references import ACT_DESCRIPTION, ACT_SCHEMA
from ..models.tools import Arguments, tool


class GotoCall(Arguments):
    """Type an address, such as /settings or a link from a message."""

    url: str


class SwitchUserCall(Arguments):
    """Turn to a user's own browser, such as that of `first` or `second`."""

    user: str


class InboxCall(Arguments):
    """Read the newest e-mails to an address, by default the current user's."""

    to: str = ""


class ReportCall(Arguments):
    """End the current substep with a verdict."""

    verdict: Literal["passed", "failed", "unable"]
    reason: str = ""
    quote: str = ""
    absent: str = ""


TOOLS = [
    ToolDefinition(name="act", description=ACT_DESCRIPTION, parameters_json_schema=ACT_SCHEMA),
    tool("goto", GotoCall),
    tool("switch_user", SwitchUserCall),
    tool("inbox", InboxCall),
    tool("report", ReportCall),
]
