"""Times a leaderboard of 6,000 made-up scored apps, beside the time to only read their files.

Usage: python scripts/time_leaderboard.py
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from appyard.orchestrator.records.result import Result
from appyard.orchestrator.records.run_folder import RunFolder
from appyard.orchestrator.records.score import COMPONENTS, Citation, Score, Verdict, judge_folder
from appyard.orchestrator.records.settings import Settings

MODELS, TASKS, CRITERIA = 16, 375, 77


def fill(run: RunFolder) -> None:
    chance = random.Random(0)
    verdict = Verdict(
        kind="functional",
        text="A criterion. " * 8,
        verdict="met",
        evidence=[Citation(step=1, quote="A quotation.")] * 2,
        analysis="An analysis. " * 20,
        confidence=1,
    )
    for number in range(MODELS * TASKS):
        name, (task, model) = f"app{number}", divmod(number, MODELS)
        result = Result(id=name, model=f"m{model}", task=f"t{task}", status="ok")
        score = Score(
            id=name,
            judge="made:up",
            prompt_version="0",
            status="scored",
            components={component: chance.uniform(model, 100) for component in COMPONENTS},
            verdicts=[verdict] * CRITERIA,
        )
        run.app(name).write_record("result.json", result)
        run.app(name).write_record(f"{judge_folder(score.judge)}/score.json", score)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(RunFolder.create(Path(folder), Settings()))
        started = time.monotonic()
        size = sum(len(path.read_bytes()) for path in Path(folder).rglob("*.json"))
        read = time.monotonic()
        appyard = Path(sys.executable).with_name("appyard")
        subprocess.run([appyard, "leaderboard", folder], check=True)
        ranking, reading = time.monotonic() - read, read - started
    print(f"{ranking:.1f} s, {ranking / reading:.1f} times the reading of its {size / 1e6:.0f} MB")
