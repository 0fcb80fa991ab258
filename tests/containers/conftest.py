"""These tests run on the real engine. Without one they fail."""

import itertools
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from support import Evidence, write

from appyard.orchestrator.batch.explorers import Explorers
from appyard.orchestrator.batch.pipeline import Evaluation
from appyard.orchestrator.browser.floods import FloodGate
from appyard.orchestrator.engine.container import ContainerSpec, open_container
from appyard.orchestrator.intake.find import find_apps
from appyard.orchestrator.intake.source import Source, read_source
from appyard.orchestrator.records.actions import ACTION
from appyard.orchestrator.records.app import Overrides
from appyard.orchestrator.records.run_folder import RunFolder
from appyard.orchestrator.records.settings import load_settings
from appyard.orchestrator.sandbox.journal import Journal
from appyard.orchestrator.sandbox.pair import open_sandbox
from appyard.orchestrator.sandbox.prepare import prepare as prepare_source
from appyard.orchestrator.sandbox.yard import open_yard
from appyard.stack_detectors import detect


@pytest.fixture(scope="module")
async def yard(anyio_backend):
    async with open_yard(load_settings(audit=False)) as opened:
        yield opened


@pytest.fixture
def prepare(yard, tmp_path):
    """From a folder or a dict of files, and settings, to an app and a yard."""
    numbers = itertools.count()

    def prepare(files, settings):
        folder = files if isinstance(files, Path) else write(tmp_path / f"in{next(numbers)}", files)
        with find_apps([folder]) as [app]:
            app = app.model_copy(update={"overrides": Overrides(**settings.pop("overrides", {}))})
        # A test of a build must run it.
        changed = yard.settings.model_copy(update={"build_cache": tmp_path / "builds", **settings})
        return app, replace(yard, settings=changed), tmp_path / f"run{next(numbers)}"

    return prepare


@pytest.fixture
def evaluate(prepare):
    """Runs one app through the whole pipeline. With `script=None`, an explorer drives."""

    async def evaluate(files, script=(), **settings):
        app, yard, out = prepare(files, settings)
        folder = RunFolder.create(out, yard.settings).app(app.id)
        actions = None if script is None else [ACTION.validate_python(a) for a in script]
        explorers = Explorers.of(yard.settings, actions)
        await explorers.check()
        outcome = await Evaluation(yard, app, folder, Journal()).run(explorers)
        folder.write_record("result.json", outcome.result)
        return Evidence(folder)

    return evaluate


@pytest.fixture
def sandbox_of(prepare):
    @asynccontextmanager
    async def sandbox_of(files, mode="instrumented", **settings):
        app, yard, _ = prepare(files, settings)
        source, plan = read_source(app), detect(app)
        ready = await prepare_source(source, plan, yard.packages, Journal(), yard.settings)
        async with open_sandbox(yard, ready, mode, Journal()) as sandbox:
            yield sandbox

    return sandbox_of


@pytest.fixture
def own_browser(yard):
    """A person's browser, which has a copy of `folder` at /tmp/disk, or else the host's network."""

    @asynccontextmanager
    async def own_browser(folder=None, **options):
        files = (path for path in (folder.rglob("*") if folder else ()) if path.is_file())
        archive = Source({f"disk/{p.relative_to(folder)}": p.read_bytes() for p in files}).archive()
        unpack = f'head -c {len(archive)} | tar -xC /tmp && exec sh /opt/appyard/launch.sh "$@"'
        image, network = await yard.images.ensure("browser"), "none" if folder else "host"

        @asynccontextmanager
        async def start(arguments):
            command = ["sh", "-c", unpack, "sh", *arguments]
            spec = ContainerSpec("own", image, command, yard.limits(), network=network)
            async with open_container(yard.engine, spec) as container:
                await container.send(archive)
                yield container

        async with yard.driver.launch(start, FloodGate()) as browser:
            page, problems = await browser.new_page(**options), []
            page.on("pageerror", problems.append)
            page.on(
                "console", lambda message: message.type == "error" and problems.append(message.text)
            )
            yield page
            assert problems == []

    return own_browser
