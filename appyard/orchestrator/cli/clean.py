"""`appyard clean`."""

import anyio
import click

from ..engine.sweep import purge, sweep
from ..records.settings import load_settings
from ..sandbox.yard import reach_engine
from .terminal import say


@click.command()
@click.option("--all", "everything", is_flag=True, help="Remove the package store and images too.")
def clean(everything: bool) -> None:
    """Remove the containers and volumes that killed runs left behind."""
    removed = anyio.run(_clean, everything)
    click.echo("\n".join(f"Removed {name}" for name in removed) or "Nothing to remove.")


async def _clean(everything: bool) -> list[str]:
    engine = await reach_engine(load_settings(), say)
    return await sweep(engine) + (await purge(engine) if everything else [])
