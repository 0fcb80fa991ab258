"""Loads a seeded sample of apps plain and instrumented, and compares their uncaught errors.

Usage: python scripts/compare_load_errors.py COUNT PATH...
"""

import random
import sys
from pathlib import Path

import anyio

from appyard.orchestrator.concurrency import task_group
from appyard.orchestrator.intake.find import find_apps
from appyard.orchestrator.intake.source import read_source
from appyard.orchestrator.records.actions import Wait
from appyard.orchestrator.records.app import App
from appyard.orchestrator.records.faults import AppFault
from appyard.orchestrator.records.result import Mode
from appyard.orchestrator.records.settings import load_settings
from appyard.orchestrator.records.text import printable
from appyard.orchestrator.sandbox.journal import Journal
from appyard.orchestrator.sandbox.pair import open_sandbox
from appyard.orchestrator.sandbox.prepare import prepare
from appyard.orchestrator.sandbox.yard import Yard, open_yard
from appyard.stack_detectors import detect


async def errors_at_load(yard: Yard, app: App, mode: Mode) -> set[str]:
    """Each message with its place, up to 200 ms after the page has settled."""
    ready = await prepare(read_source(app), detect(app), yard.packages, Journal(), strict=False)
    try:
        async with open_sandbox(yard, ready, mode, Journal()) as sandbox:
            later = await sandbox.session.perform(Wait(ms=200))
            errors = [*sandbox.opening.events.errors, *later.events.errors]
    except AppFault as fault:
        return {str(fault)}
    return {f"{error.message} at {error.location}" for error in errors}


async def main(apps: list[App]) -> int:
    waiting, with_errors, different = iter(apps), [], []

    async def work(yard: Yard) -> None:
        for app in waiting:
            plain = await errors_at_load(yard, app, "black_box")
            counted = await errors_at_load(yard, app, "instrumented")
            if plain:
                with_errors.append(app)
            if plain != counted:
                different.append(app)
                print(printable(f"{app.id}: plain {plain}, instrumented {counted}"), flush=True)

    async with open_yard(load_settings()) as yard, task_group() as workers:
        for _ in range(yard.engine.facts.cpus + 1):
            workers.start_soon(work, yard)
    print(f"{len(apps) - len(different)} of {len(apps)} apps have the same errors both ways")
    print(f"{len(with_errors)} have errors when plain")
    return 1 if different else 0


if __name__ == "__main__":
    with find_apps([Path(path) for path in sys.argv[2:]]) as found:
        sys.exit(anyio.run(main, random.Random(0).sample(found, min(int(sys.argv[1]), len(found)))))
