"""`appyard mcp`."""

from pathlib import Path
from typing import Any

import anyio
import click

from ..live.hosting import Whereabouts, driven_by, open_run
from ..records.settings import load_settings
from .signals import until_signal
from .stdin import stdin_lines
from .terminal import layout_option, sandbox_options, say


@click.command()
@click.argument("path", metavar="APP", type=click.Path(path_type=Path))
@click.argument("app_id", required=False)
@click.option("--out", metavar="DIR", help="The run folder.  [default: runs/DATE-TIME]")
@click.option("--tasks", metavar="FILE", help="Requirements and criteria, kept for the judge.")
@click.option("--steps", type=int, help="Actions that the agent may take.  [default: 100]")
@click.option("--seed", type=int, help="Seeds the page.  [default: 0]")
@click.option("--show-source", is_flag=True, help="Let the agent read the app's source.")
@layout_option
@sandbox_options
def mcp(path: Path, app_id: str | None, show_source: bool, **flags: Any) -> None:
    """Let an outside agent explore one app, as an MCP server on stdin and stdout."""
    from ..live.mcp_server import Examiner, serve  # The SDK is slow to import.

    settings = driven_by("mcp-with-source" if show_source else "mcp", load_settings(**flags))
    where = Whereabouts([path], settings.layout, app_id)

    async def main() -> None:
        with where.find() as app, open_run(where, app, settings) as run:
            say(f"The evidence goes to {run.folder.path}")
            async with until_signal(lambda: None):
                await serve(Examiner(app, run, say, shows_source=show_source), stdin_lines())

    anyio.run(main)
