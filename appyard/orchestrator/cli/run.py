"""`appyard run`."""

import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

import anyio
import click

from ..batch.batch import Batch
from ..batch.explorers import choose_explorers
from ..intake.find import find_apps
from ..intake.json_lines import read_script
from ..intake.tasks import read_tasks
from ..rank.entries import Selection, read_entries
from ..rank.leaderboard import rank
from ..records.app import App
from ..records.faults import InputError
from ..records.run_folder import RunFolder
from ..records.settings import ExplorerName, Settings, load_settings
from ..sandbox.yard import open_yard
from .leaderboard import print_board
from .progress import Progress, print_summary
from .score import judge_run
from .signals import until_signal
from .terminal import (
    INTERRUPTED,
    console,
    effort_option,
    json_option,
    layout_option,
    paths_argument,
    say,
)


@click.command()
@paths_argument
@click.option("--out", metavar="DIR", help="The run folder.  [default: runs/DATE-TIME]")
@json_option
@click.option("--tasks", metavar="FILE", help="Requirements and criteria, kept with each app.")
@click.option("--jobs", type=int, help="Apps at once.  [default: from the engine's size]")
@click.option("--steps", type=int, help="Actions per app.  [default: 100]")
@click.option("--seed", type=int, help="Seeds the explorer and the page.  [default: 0]")
@click.option(
    "--explorer",
    type=click.Choice(get_args(ExplorerName)),
    help="Who picks the actions.  [default: guided]",
)
@click.option("--model", metavar="NAME", help="The llm explorer's tester, as provider:name.")
@click.option("--adviser", metavar="NAME", help="Its adviser.  [default: the same model]")
@click.option("--guidance/--no-guidance", default=None, help="Whether the tester gets hints.")
@click.option("--judge", metavar="NAME", help="Score the apps afterwards, with this model.")
@effort_option
@click.option("--verify", is_flag=True, default=None, help="Replay each trace without counters.")
@click.option(
    "--audit/--no-audit", default=None, help="Whether to run axe-core and the phone-width check."
)
@click.option("--script", metavar="FILE", help="Follow these actions in place of an explorer.")
@layout_option
@click.option(
    "--strict-build", is_flag=True, default=None, help="Take the app's commands as they are."
)
@click.option("--live-assets", is_flag=True, default=None, help="Fetch assets from the live_hosts.")
def run(paths: Sequence[str], as_json: bool, **flags: Any) -> None:
    """Run each app under PATH in a sandbox, and keep the evidence."""
    settings = load_settings(**flags)
    if flags["model"] and settings.explorer != "llm":
        raise InputError("--model is for --explorer llm")
    places = [Path(path) for path in paths]
    with find_apps(places, settings.layout) as apps:
        out = settings.out or _default_out(apps, settings)
        progress = Progress(len(apps), as_json=as_json)
        with progress.live:
            anyio.run(_run, places, apps, out, settings, progress)

    results = progress.results
    if results:
        print_summary(results, console(stderr=as_json))
    if len(results) < len(apps):
        say(f"Interrupted. The results of {len(results)} of {len(apps)} apps are in {out}")
        sys.exit(INTERRUPTED)
    is_whole = all(result.status in ("ok", "app_failed") for result in results)
    say(f"The evidence is in {out}")
    if settings.judge:
        from ..batch.scoring import Scoring

        is_whole &= judge_run(Scoring(RunFolder(out), {}), settings, as_json=False)
        board = rank(read_entries([out], Selection()))
        print_board(board, console(stderr=as_json))
        for note in board.notes:
            say(note)
    sys.exit(not is_whole)


async def _run(
    paths: list[Path], apps: list[App], out: Path, settings: Settings, progress: Progress
) -> None:
    tasks = read_tasks(settings.tasks) if settings.tasks else {}
    script = read_script(settings.script) if settings.script else None
    RunFolder.check_free(out)
    explorers = await choose_explorers(settings, script)
    if settings.judge:  # A wrong key should fail now, and not after the exploring.
        from ..batch.scoring import open_judge

        await open_judge(settings)
    async with (
        until_signal(lambda: progress.say("Stopping, and removing the containers.")),
        open_yard(settings, progress.say) as yard,
    ):
        folder = RunFolder.create(out, settings, paths)
        await Batch(yard, folder, tasks, explorers, progress).run(apps)


def _default_out(apps: list[App], settings: Settings) -> Path:
    """`runs/` here, unless that would be inside an app."""
    here = Path.cwd()
    is_inside = any(not app.pages and here.is_relative_to(app.folder.resolve()) for app in apps)
    runs = settings.home / "runs" if is_inside else Path("runs")
    name = datetime.now().strftime("%Y%m%d-%H%M%S")
    candidates = (runs / (f"{name}-{n}" if n else name) for n in range(1000))
    return next(path for path in candidates if not path.exists())
