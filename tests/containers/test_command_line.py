import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from support import appyard, click, write

from appyard.orchestrator.engine.locate import locate
from appyard.orchestrator.records.settings import load_settings

CHECKOUT = Path(__file__).parents[2]
BUTTON = "<button id=b onclick='this.append(1)'>b</button>"


def test_each_app_gets_a_json_line_whatever_its_neighbours_do(tmp_path):
    files = {
        "apps/m/good/index.html": BUTTON,
        "apps/m/broken/package.json": '{"name": "x",}',
        "apps/m/odd/package.json": {"scripts": {"build": "hugo"}},
        "script.jsonl": click("#b"),
        "tasks.jsonl": {"id": "good", "requirement": "A button."},
    }
    options = ["--out", "run", "--json", "--script", "script.jsonl", "--tasks", "tasks.jsonl"]
    done = appyard("run", "apps", *options, cwd=write(tmp_path, files))
    lines = {line["task"]: line for line in map(json.loads, done.stdout.splitlines())}
    statuses = {task: line["status"] for task, line in lines.items()}
    assert statuses == {"good": "ok", "broken": "app_failed", "odd": "unsupported"}
    assert done.returncode == 1
    good = tmp_path / "run/apps/m--good"
    assert lines["good"] == json.loads((good / "result.json").read_text())
    assert (lines["good"]["format"], lines["good"]["steps"], lines["good"]["states"]) == (1, 1, 2)
    assert json.loads((good / "task.json").read_text())["requirement"] == "A button."


def test_a_broken_app_counts_as_evaluated_and_its_text_stays_text(tmp_path):
    manifest = {"scripts": {"build": "false \x1b]0;title\x07 [bold]", "dev": "vite"}}
    done = appyard(
        "run", write(tmp_path / "app", {"package.json": manifest}), "--out", tmp_path / "run"
    )
    assert done.returncode == 0
    assert r"\x1b]0;title\x07 [bold]" in done.stdout


def test_running_inside_an_app_does_not_write_to_it(tmp_path):
    app = write(tmp_path / "app", {"index.html": BUTTON})
    env = {**os.environ, "DOCKER_HOST": locate(load_settings().home), "APPYARD_HOME": str(tmp_path)}
    assert appyard("run", ".", "--steps", "0", cwd=app, env=env).returncode == 0
    assert [path.name for path in app.iterdir()] == ["index.html"]
    assert len(list(tmp_path.glob("runs/*/apps/app/result.json"))) == 1


def test_doctor_passes_here_and_names_the_cure_for_a_dead_engine(tmp_path):
    assert appyard("doctor").returncode == 0
    done = appyard("doctor", env={**os.environ, "DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert done.returncode == 1
    assert "unset DOCKER_HOST" in " ".join(done.stdout.split())


def test_the_wheel_ships_all_that_a_run_needs(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    shutil.copytree(CHECKOUT / "examples/sound/focus-timer", tmp_path / "app")
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}
    where = [sys.executable, "-c", "import appyard; print(appyard.__file__)"]
    assert str(tmp_path) in subprocess.check_output(where, text=True, **options)
    # Tags are hashes of the images' files, so equal tags mean that none is missing.
    assert appyard("images", **options).stdout == appyard("images").stdout
    done = appyard("run", "app", "--steps", "2", "--json", **options)
    assert json.loads(done.stdout)["mode"] == "instrumented"
