"""Whether each effect is recorded at its own step when the server is slow and the cores are busy.

It drives one app twice. The second time, every request is held back for up to 2 s and each core
runs an endless loop. Exits with 1 if a step's changes differ.

Usage: python scripts/slow_answers.py APP OUT [WORKFLOWS]
"""

import os
import random
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import zip_longest
from pathlib import Path
from unittest.mock import patch

import anyio
from playwright.async_api import BrowserContext, Error, Route

from appyard.orchestrator.browser.outside import Outside
from appyard.orchestrator.intake.find import find_apps
from appyard.orchestrator.intake.workflows import read_workflows
from appyard.orchestrator.pipeline.attempt import Attempt
from appyard.orchestrator.pipeline.explorers import Explorers
from appyard.orchestrator.pipeline.stages import evaluate
from appyard.orchestrator.records.actions import Action
from appyard.orchestrator.records.app import App
from appyard.orchestrator.records.run_folder import AppFolder
from appyard.orchestrator.records.settings import load_settings
from appyard.orchestrator.records.trace import Step
from appyard.orchestrator.sandbox.worker_context import open_worker
from appyard.orchestrator.scheduler.testing import with_workflows

_CHANCE = random.Random(0)
_ATTACH = Outside.attach


async def _attach_slowly(self: Outside, context: BrowserContext, also: Iterable[str]) -> None:
    async def hold(route: Route) -> None:
        await anyio.sleep(_CHANCE.uniform(0, 2))
        with suppress(Error):
            await route.fallback()

    await context.route(re.compile("^http://localhost"), hold)
    await _ATTACH(self, context, also)


async def drive(app: App, folder: AppFolder, script: Sequence[Action] | None) -> list[Step]:
    async with open_worker(load_settings(audit=False)) as worker:
        attempt = Attempt(worker, app, folder)
        result = (await evaluate(attempt, Explorers.of(worker.settings, script))).result
    folder.write_record("result.json", result)
    print(f"{folder.path}: {result.status}, {result.steps} steps, score {result.score}", flush=True)
    return folder.trace()


def effects(step: Step | None) -> list[str]:
    """Without a workflow's unique names, and ids, which are new in each run."""
    lines = [step.outcome, step.url, *(step.changes or ()), *step.dialogs] if step else []
    return [re.sub(r"[b-df-hj-np-tv-xz]{7}|[\w-]*\d[\w-]{3,}", "", line) for line in lines]


def main(path: str, out: str, workflows: str | None = None) -> None:
    with find_apps([Path(path)]) as [app], ExitStack() as stack:
        if workflows:
            [app] = with_workflows([app], read_workflows(Path(workflows)))
        quick = anyio.run(drive, app, AppFolder(Path(out, "quick")), None)
        for _ in range(os.cpu_count() or 1):
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        stack.enter_context(patch.object(Outside, "attach", _attach_slowly))
        script = None if workflows else [step.action for step in quick[1:]]
        slow = anyio.run(drive, app, AppFolder(Path(out, "slow")), script)
    pairs = enumerate(zip_longest(quick, slow))
    differing = [number for number, (one, other) in pairs if effects(one) != effects(other)]
    print(f"{len(differing)} of {len(quick)} steps differ: {differing}")
    sys.exit(bool(differing))


main(*sys.argv[1:])
