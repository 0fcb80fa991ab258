"""How long the report of 6,000 apps takes to write, and its first page to respond.

Usage: python scripts/time_report.py RUN. Its apps are repeated, as hard links, to make 6,000.
"""

import itertools
import os
import shutil
import sys
import time
from pathlib import Path

import anyio
from playwright.sync_api import sync_playwright

from appyard.orchestrator.host.scratch import scratch_folder
from appyard.orchestrator.records.run_folder import RunFolder
from appyard.orchestrator.report.site import write_report

APPS, MODELS = 6000, 16


def fill(run: RunFolder, source: RunFolder) -> None:
    run.write_info(source.info())
    for number, app_id in zip(range(APPS), itertools.cycle(source.app_ids()), strict=False):
        model, task = f"model-{number % MODELS}", f"task-{number // MODELS}"
        folder = run.app(f"{model}--{task}")
        shutil.copytree(source.app(app_id).path, folder.path, copy_function=os.link)
        labels = {"id": folder.path.name, "model": model, "task": task}
        folder.write_record("result.json", folder.result().model_copy(update=labels))


def seconds_to_respond(index: Path) -> float:
    """From asking for the page to seeing the answer to a search."""
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        started = time.perf_counter()
        page.goto(index.absolute().as_uri())
        page.fill("#search", "model-7--task-374")
        page.wait_for_selector(f"#matches:text('1 of {APPS}')")
        return time.perf_counter() - started


def main(source: RunFolder) -> None:
    with scratch_folder(source.path.parent) as scratch:
        fill(run := RunFolder(scratch / "run"), source)
        started = time.perf_counter()
        for folder in map(run.app, run.app_ids()):
            folder.result(), folder.trace()
        reading, started = time.perf_counter() - started, time.perf_counter()
        index = anyio.run(write_report, run)
        writing = time.perf_counter() - started
        print(f"written in {writing:.1f} s, {writing / reading:.1f} times only reading the records")
        print(f"first page loaded and searched in {seconds_to_respond(index):.2f} s")


if __name__ == "__main__":
    main(RunFolder(Path(sys.argv[1])))
