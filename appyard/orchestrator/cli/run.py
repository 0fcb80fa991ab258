"""`appyard run`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, get_args

import anyio
import click

from ..batch.running import Run, plan_run
from ..intake.find import find_apps
from ..rank.entries import Selection, read_entries
from ..rank.leaderboard import rank
from ..records.faults import InputError, Stopped
from ..records.settings import ExplorerName, Settings, load_settings
from .leaderboard import print_board
from .progress import Progress
from .report import renew_report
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
@click.option(
    "--out", metavar="DIR", help="The run folder, new or to resume.  [default: runs/DATE-TIME]"
)
@json_option
@click.option("--tasks", metavar="FILE", help="Requirements and criteria, kept with each app.")
@click.option("--jobs", type=int, help="Apps at once on each machine.  [default: from its size]")
@click.option("--shard", metavar="I/N", help="Take only the Ith of N shares of the apps.")
@click.option("--ray", metavar="ADDRESS", help="Spread the apps over this Ray cluster's nodes.")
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
    progress = Progress(as_json=as_json, names_stations=bool(settings.ray))
    with find_apps(places, settings.layout) as apps:
        planned = plan_run(places, apps, settings)
        with progress.live, redirect_stdout(sys.stderr):  # Ray prints its warnings.
            stopped = anyio.run(_run, planned, settings, progress)

    out, statuses = planned.folder.path, progress.summary.statuses
    if statuses:
        progress.summary.print(console(stderr=as_json))
    if statuses.total() < len(planned.apps):
        say(f"Stopped, as {stopped}" if stopped else "Interrupted.")
        kept = f"The results of {statuses.total()} of {len(planned.apps)} apps are in {out}."
        say(f"{kept} The same command goes on from there.")
        sys.exit(1 if stopped else INTERRUPTED)
    is_whole = statuses.keys() <= {"ok", "app_failed"}
    say(f"The evidence is in {out}")
    if settings.judge:
        from ..batch.scoring import Scoring

        is_whole &= judge_run(Scoring(planned.folder, {}), settings, as_json=False)
        board = rank(read_entries([out], Selection()))
        print_board(board, console(stderr=as_json))
        for note in board.notes:
            say(note)
    renew_report(planned.folder)
    sys.exit(not is_whole)


async def _run(planned: Run, settings: Settings, progress: Progress) -> Stopped | None:
    if settings.judge:  # A wrong key should fail now, and not after the exploring.
        from ..batch.scoring import open_judge

        await open_judge(settings)
    try:
        async with until_signal(lambda: progress.say("Stopping, and removing the containers.")):
            await planned.evaluate(progress.watch, progress.finished)
    except Stopped as stopped:
        return stopped
    return None
