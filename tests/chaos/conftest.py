"""`make chaos`. It breaks only an engine and a file system of its own, which takes root."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import docker
import pytest
from background import Background, essence, eventually, usual_engine
from steady_apps import built, page, pages, registry, under
from support import appyard, write

from appyard.orchestrator.engine.daemon import PrivateDaemon
from appyard.orchestrator.engine.images import image_tag
from appyard.orchestrator.engine.locate import why_not

IMAGES = ("browser", "static", "vite", "node", "installer")
SERVER = "require('http').createServer((_, r) => r.end(require('fs').readFileSync('index.html'))).listen(process.env.PORT)"
APPS = {
    **pages(6),
    "linked/index.html": page(2, "<script src='https://unpkg.com/tiny@1.0.0/index.js'></script>"),
    **under("built", built(3, "node -e 'require(`tiny`)'", dependencies={"tiny": "1.0.0"})),
    **under("slow", built(2, "sleep 2", dependencies={"tiny": "^1.0.0"})),
    **under("broken", built(1, "false")),
    "served/package.json": {"scripts": {"start": "node server.js"}},
    "served/server.js": SERVER,
    "served/index.html": page(2, "<!doctype html>"),
}


@contextmanager
def small_disk(path, size):
    path.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "none", path], check=True)
    try:
        yield path
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)


class OwnEngine:
    def __init__(self, home):
        self.home = home
        self.daemon = PrivateDaemon(home)
        self.daemon.folder.mkdir()

    def start(self):
        self.process = self.daemon.spawn()
        eventually(lambda: why_not(self.daemon.address) is None)

    def stop(self, *, kill=False):
        self.process.kill() if kill else self.process.terminate()
        self.process.wait(60)


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    assert os.geteuid() == 0, "make chaos must run as root, with dockerd installed"
    assert appyard("images", "--build", *IMAGES).returncode == 0
    with small_disk(tmp_path_factory.mktemp("engine"), "4g") as home:
        own = OwnEngine(home)
        own.start()
        try:
            source, target = (
                docker.APIClient(address, version="auto", timeout=600)
                for address in (usual_engine(), own.daemon.address)
            )
            names = {"names": [image_tag(name, None) for name in IMAGES]}
            with source.get(f"{source.base_url}/images/get", params=names, stream=True) as saved:
                list(target.load_image(saved.iter_content(2**20)))
            yield own
        finally:
            own.stop()
            shutil.rmtree(
                Path(own.daemon.address.removeprefix("unix://")).parent, ignore_errors=True
            )


@pytest.fixture(scope="session")
def packages():
    with registry({"tiny": {"index.js": b"globalThis.tiny = 1"}}) as server:
        yield server


@pytest.fixture(scope="session")
def new_rig(engine, packages, tmp_path_factory):
    """Each has its own store and caches, so that it installs and builds."""

    def new_rig():
        name, folder = secrets.token_hex(4), tmp_path_factory.mktemp("rig")
        env = {
            "DOCKER_HOST": engine.daemon.address,
            "NPM_CONFIG_REGISTRY": packages.url,
            "APPYARD_HOME": str(engine.home / name),
            "APPYARD_STORE_VOLUME": f"store-{name}",
            "APPYARD_MIN_FREE_DISK": "64",
            "APPYARD_RETRY_PAUSE": "1",
        }
        apps = write(folder / "apps", APPS)

        def start(*options, out=folder / "run", more_env=(), prefix=()):
            options = ["--steps", "4", "--no-audit", *options]
            return Background(apps, out, *options, env={**env, **dict(more_env)}, prefix=prefix)

        return SimpleNamespace(folder=folder, apps=apps, env=env, start=start)

    return new_rig


@pytest.fixture
def rig(new_rig):
    return new_rig()


@pytest.fixture(scope="session")
def undisturbed(new_rig):
    with new_rig().start() as run:
        results = run.results()
    assert [name for name, result in results.items() if not result.coverage] == ["broken"]
    return essence(results)


@pytest.fixture
def run_disk(rig):
    with small_disk(rig.folder / "small", "64m") as path:
        yield path
