"""`appyard replay`."""

import sys
from pathlib import Path

import anyio
import click

from ...stack_detectors import detect
from ..intake.find import find_apps
from ..intake.source import read_source
from ..pipeline.replay import Recording
from ..pipeline.replay import replay as replay_recording
from ..records.app import App
from ..records.base import Record
from ..records.faults import InputError
from ..records.result import Difference, Mode
from ..records.run_folder import RunFolder
from ..records.settings import Settings, load_settings
from ..records.text import counted, printable
from ..sandbox.attempt_log import AttemptLog
from ..sandbox.prepare import prepare
from ..sandbox.worker_context import open_worker
from .terminal import json_option


class ReplayLine(Record):
    id: str
    mode: Mode
    steps: int
    difference: Difference | None


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("app_id")
@click.option("--app", "moved", type=click.Path(path_type=Path), help="Where the app is now.")
@click.option("--plain", is_flag=True, help="Replay on the build without counters.")
@json_option
def replay(run: Path, app_id: str, moved: Path | None, plain: bool, as_json: bool) -> None:
    """Repeat an app's trace, and report the first step that differs. Exits with 1 if one does."""
    folder = RunFolder(run)
    info, evidence = folder.info(), folder.finished_app(app_id)
    result, recording = evidence.result(), Recording.of(evidence)
    mode: Mode = "black_box" if plain else result.mode
    settings = evidence.inputs().restore(load_settings(), result.services)
    with find_apps([moved] if moved else info.paths, None if moved else info.layout) as apps:
        found = [app for app in apps if app.id == app_id or (moved and len(apps) == 1)]
        if not found:
            raise InputError(f"{app_id} is no longer where it was; give its path with --app")
        difference = anyio.run(_replay, found[0], mode, recording, settings)

    if as_json:
        line = ReplayLine(id=app_id, mode=mode, steps=result.steps, difference=difference)
        click.echo(line.model_dump_json(ensure_ascii=True))
    elif difference:
        action = recording.trace[difference.step].action.model_dump_json()
        click.echo(printable(f"Step {difference.step} differs: {action}"))
        click.echo(printable(f"{difference.what}: {difference.detail}"))
    else:
        click.echo(f"No difference in {counted(result.steps, 'step')}.")
    sys.exit(difference is not None)


async def _replay(
    app: App, mode: Mode, recording: Recording, settings: Settings
) -> Difference | None:
    async with open_worker(settings) as worker:
        source, plan = read_source(app), detect(app)
        ready = await prepare(source, plan, worker.packages, AttemptLog(), settings)
        return await replay_recording(worker, ready, mode, recording)
