"""These tests run on the real engine. Without one they fail."""

import fcntl
import itertools
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import Evidence, write

from appyard.orchestrator.browser.floods import FloodGate
from appyard.orchestrator.engine.container import ContainerSpec, Limits, open_container
from appyard.orchestrator.intake.find import find_apps
from appyard.orchestrator.intake.source import Source, read_source
from appyard.orchestrator.pipeline import stages
from appyard.orchestrator.pipeline.attempt import Attempt
from appyard.orchestrator.pipeline.explorers import Explorers
from appyard.orchestrator.records.actions import ACTION
from appyard.orchestrator.records.app import Overrides
from appyard.orchestrator.records.result import Conditions
from appyard.orchestrator.records.run_folder import RunFolder
from appyard.orchestrator.records.settings import load_settings
from appyard.orchestrator.records.workflow import Workflow
from appyard.orchestrator.sandbox.attempt_log import AttemptLog
from appyard.orchestrator.sandbox.prepare import prepare as prepare_source
from appyard.orchestrator.sandbox.sandbox import open_sandbox
from appyard.orchestrator.sandbox.worker_context import open_worker
from appyard.stack_detectors import detect


@pytest.fixture(scope="module")
async def worker(anyio_backend):
    async with open_worker(load_settings(audit=False)) as opened:
        yield opened


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder for all the processes of one test run."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(autouse=True)
def _turn(request, shared):
    """A test marked `alone` waits for the others to end, and they wait for it."""
    with (shared / "queue.lock").open("a") as queue, (shared / "engine.lock").open("a") as engine:
        fcntl.flock(queue, fcntl.LOCK_EX)
        is_alone = request.node.get_closest_marker("alone")
        fcntl.flock(engine, fcntl.LOCK_EX if is_alone else fcntl.LOCK_SH)
        fcntl.flock(queue, fcntl.LOCK_UN)
        yield


@pytest.fixture(scope="session")
def builds(shared):
    """Tests of the same app share its build, and none is left from an earlier test run."""
    return shared / "builds"


@pytest.fixture
def prepare(worker, builds, tmp_path):
    """From a folder or a dict of files, and settings, to an app and a worker."""
    numbers = itertools.count()

    def prepare(files, settings):
        folder = files if isinstance(files, Path) else write(tmp_path / f"in{next(numbers)}", files)
        with find_apps([folder]) as [app]:
            overrides = Overrides(**settings.pop("overrides", {}))
            workflows = tuple(
                Workflow(id=name, steps=[[step] for step in steps])
                for name, steps in settings.pop("workflows", {}).items()
            )
            app = app.model_copy(update={"overrides": overrides, "workflows": workflows})
        overloaded = settings.pop("overloaded", False)

        async def is_overloaded():
            return overloaded

        changed = worker.settings.replace(**{"build_cache": builds, **settings})
        own = replace(worker, settings=changed, is_overloaded=is_overloaded)
        return app, own, tmp_path / f"run{next(numbers)}"

    return prepare


@pytest.fixture
def evaluate(prepare):
    """Runs one app through the whole pipeline. With `script=None`, an explorer drives."""

    async def evaluate(files, script=(), **settings):
        app, worker, out = prepare(files, settings)
        folder = RunFolder.create(out, worker.settings).app(app.id)
        actions = None if script is None else [ACTION.validate_python(a) for a in script]
        explorers = Explorers.of(worker.settings, actions)
        await explorers.check()
        outcome = await stages.evaluate(Attempt(worker, app, folder), explorers)
        folder.write_record("result.json", outcome.result)
        return Evidence(folder)

    return evaluate


@pytest.fixture
def sandbox_of(prepare):
    @asynccontextmanager
    async def sandbox_of(files, mode="instrumented", **settings):
        app, worker, _ = prepare(files, settings)
        source, plan = read_source(app), detect(app)
        ready = await prepare_source(source, plan, worker.packages, AttemptLog(), worker.settings)
        conditions = Conditions.current(0, worker.settings.clock_start or datetime.now(UTC))
        async with open_sandbox(worker, ready, mode, conditions) as sandbox:
            yield sandbox

    return sandbox_of


@pytest.fixture
def own_browser(worker):
    """A person's browser, which has a copy of `folder` at /tmp/disk, or else the host's network."""

    @asynccontextmanager
    async def own_browser(folder=None, **options):
        files = (path for path in (folder.rglob("*") if folder else ()) if path.is_file())
        archive = Source({f"disk/{p.relative_to(folder)}": p.read_bytes() for p in files}).archive()
        unpack = f'head -c {len(archive)} | tar -xC /tmp && exec sh /opt/appyard/launch.sh "$@"'
        image, network = await worker.images.ensure("browser"), "none" if folder else "host"

        @asynccontextmanager
        async def start(arguments):
            command = ["sh", "-c", unpack, "sh", *arguments]
            spec = ContainerSpec("own", image, command, Limits.of(worker.settings), network=network)
            async with open_container(worker.engine, spec) as container:
                await container.send(archive)
                yield container

        async with worker.driver.launch(start, FloodGate()) as browser:
            page, problems = await browser.new_page(**options), []
            page.on("pageerror", problems.append)
            page.on(
                "console", lambda message: message.type == "error" and problems.append(message.text)
            )
            yield page
            assert problems == []

    return own_browser
