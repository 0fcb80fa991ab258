"""Folder to first page for an unseen framework app, against `docker build` with npm."""

import random
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import anyio

from appyard.orchestrator.pipeline.attempt import Attempt
from appyard.orchestrator.pipeline.stages import run_stages
from appyard.orchestrator.records.app import App
from appyard.orchestrator.records.faults import AppyardError, Fault
from appyard.orchestrator.records.run_folder import AppFolder
from appyard.orchestrator.records.settings import Settings
from appyard.orchestrator.sandbox.attempt_log import AttemptLog
from appyard.orchestrator.sandbox.install import install
from appyard.orchestrator.sandbox.manifests import clean_manifests
from appyard.orchestrator.sandbox.worker_context import WorkerContext, open_worker
from appyard.stack_detectors import detect

from .common import Figure, prepared
from .docker_build import seconds_to_build

STACKS = ("vite", "next", "cra", "astro")


def _split(apps: Sequence[App], each: int) -> tuple[list[App], list[App]]:
    """A seeded sample of each stack, and the others. One of each is left to warm the store."""
    by_stack: dict[str, list[App]] = {stack: [] for stack in STACKS}
    for app in apps:
        with suppress(AppyardError):
            by_stack.get(detect(app).stack, []).append(app)
    sample: list[App] = []
    others: list[App] = []
    for group in by_stack.values():
        random.Random(0).shuffle(group)
        count = min(each, max(len(group) - 1, 0))
        sample, others = sample + group[:count], others + group[count:]
    return sample, others


async def _warm(worker: WorkerContext, app: App) -> None:
    with suppress(AppyardError):
        ready = await prepared(worker, app)
        files, log = ready.source.files, AttemptLog()
        manifests = clean_manifests(files, ready.plan, ready.added_packages, log.adjust)
        await worker.images.ensure(ready.plan.stack)
        async with install(worker.for_sandbox(log), manifests):
            pass


async def _seconds_to_first_page(worker: WorkerContext, app: App) -> float:
    started = time.perf_counter()
    with TemporaryDirectory() as folder:
        async with run_stages(Attempt(worker, app, AppFolder(Path(folder)))):
            seconds = time.perf_counter() - started
    return seconds


async def measure(settings: Settings, apps: Sequence[App], each: int) -> list[Figure]:
    """In a new store, which has met only the other apps."""
    sample, others = _split(apps, each)
    store, ratios = f"appyard-perf-{secrets.token_hex(3)}", []
    async with open_worker(settings.replace(store_volume=store, audit=False)) as worker:
        try:
            await worker.images.ensure("browser")
            for app in others:
                await _warm(worker, app)
            for app in sample:
                try:
                    ours = await _seconds_to_first_page(worker, app)
                except Fault as fault:
                    print(f"  {app.id}: left out, as it is {fault.status}")
                    continue
                if theirs := await seconds_to_build(worker, await prepared(worker, app)):
                    ratios.append(theirs / ours)
                    print(f"  {app.id}: {ours:.1f} s against {theirs:.1f} s, {ratios[-1]:.1f}x")
                else:
                    print(f"  {app.id}: left out, as its `docker build` fails")
        finally:
            with anyio.CancelScope(shield=True), suppress(AppyardError):
                await worker.engine.call(lambda api: api.remove_volume(store), slow=True)
    if not ratios:
        raise SystemExit(f"this measure needs two apps of one of {', '.join(STACKS)}")
    return [Figure("speed to first page over docker build", geometric_mean(ratios), 3, True)]
