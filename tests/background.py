"""`appyard run` as a process of its own, for tests to disturb."""

import json
import os
import subprocess
import time
from contextlib import suppress

import docker
import psutil
from support import APPYARD

from appyard.orchestrator.engine.client import RUN_LABEL
from appyard.orchestrator.engine.locate import locate
from appyard.orchestrator.records.run_folder import RunFolder
from appyard.orchestrator.records.settings import load_settings


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def usual_engine():
    return locate(load_settings().home)


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        top = psutil.Process(pid)
        for process in [top, *top.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Background:
    def __init__(self, apps, out, *options, env=(), prefix=(), verb="run"):
        env = {**os.environ, **{name: str(value) for name, value in dict(env).items()}}
        self.folder = RunFolder(out)
        self.api = docker.APIClient(env.get("DOCKER_HOST") or usual_engine(), version="auto")
        self._stdout = apps.parent / "stdout.jsonl"
        command = [*prefix, *APPYARD, verb, apps, "--out", out, "--json", *options]
        with self._stdout.open("w") as stdout:
            self.process = subprocess.Popen(
                list(map(str, command)), env=env, stdout=stdout, start_new_session=True
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()

    def events(self, name, **fields):
        found = (event for event in self.folder.events.read() if event.event == name)
        return [e for e in found if all(getattr(e, key) == value for key, value in fields.items())]

    def containers(self, role="", api=None):
        """Those of every run that has used this folder."""
        listed = (api or self.api).containers(all=True, filters={"label": RUN_LABEL})
        return [c for c in listed if self._is_ours(c) and f"-{role}" in c["Names"][0]]

    def volumes(self, api=None):
        listed = (api or self.api).volumes(filters={"label": RUN_LABEL})["Volumes"]
        return list(filter(self._is_ours, listed or []))

    def _is_ours(self, thing):
        return thing["Labels"][RUN_LABEL] in {event.run for event in self.events("run_started")}

    def results(self, exit_code=0):
        """Waits for the end, and checks that each app was reported once, as it is stored."""
        assert self.process.wait(600) == exit_code
        lines = [json.loads(line) for line in self._stdout.read_text().splitlines()]
        assert sorted(line["id"] for line in lines) == self.folder.app_ids()
        results = {line["id"]: self.folder.app(line["id"]).result() for line in lines}
        assert [results[line["id"]].model_dump(mode="json") for line in lines] == lines
        return results


def essence(results):
    return {name: (r.status, r.mode, r.coverage) for name, r in results.items()}
