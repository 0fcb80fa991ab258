"""A coding agent's tools, as it is told of them."""

from pydantic import Field
from pydantic_ai import ToolDefinition

from ..explore.references import ACT_DESCRIPTION, ACT_SCHEMA
from ..models.tools import Arguments, tool


class Bash(Arguments):
    """Run a command in a new shell in /app. To leave a server running, end it with
    `>/tmp/server.log 2>&1 &`. `timeout` is in seconds."""

    command: str
    timeout: float = Field(0, ge=0)


class View(Arguments):
    """Show a file with line numbers, from the line `start`."""

    path: str
    start: int = Field(1, ge=0)


class Write(Arguments):
    """Write a whole file."""

    path: str
    content: str


class Edit(Arguments):
    """Replace the text `old`, which must occur exactly once in the file, with `new`."""

    path: str
    old: str = Field(min_length=1)
    new: str


class Sql(Arguments):
    """Run SQL as the database's owner, in one transaction."""

    query: str


class Finish(Arguments):
    """Say that the app is done. Nothing can be changed afterwards."""

    summary: str = ""


_TEXT = {"type": "string"}
_BROWSER = ToolDefinition(
    name="browser",
    description="Use your running app. Start with `open` and a `url`. You see the page's outline, "
    "with references like e3, and its errors; afterwards only what changed. A CSS `selector` may "
    f"stand in for `ref`. {ACT_DESCRIPTION}",
    parameters_json_schema={
        **ACT_SCHEMA,
        "properties": {**ACT_SCHEMA["properties"], "url": _TEXT, "selector": _TEXT},
    },
)


def own_tools(*, has_database: bool) -> list[ToolDefinition]:
    files = [tool("view", View), tool("write", Write), tool("edit", Edit)]
    sql = [tool("sql", Sql)] if has_database else []
    return [tool("bash", Bash), *files, *sql, _BROWSER, tool("finish", Finish)]
