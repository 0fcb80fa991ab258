"""Explores, judges and generates with real small models on a local server: `make small-model`.

It shows that the protocol works, and nothing about quality.

Usage: python scripts/small_model.py TRANSFORMERS_COMMAND
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from appyard.orchestrator.records.generation import Generation
from appyard.orchestrator.records.result import Result
from appyard.orchestrator.records.score import Score

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
APP = Path(__file__).parents[1] / "examples/sound/focus-timer"


def appyard(port: int, *arguments: object) -> bytes:
    """The command's JSON line."""
    environment = os.environ | {
        "OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1",
        "OPENAI_API_KEY": "not-needed",
        "NO_PROXY": f"127.0.0.1,{os.environ.get('NO_PROXY', '')}",
        "APPYARD_CONTEXT_TOKENS": "2000",
        "APPYARD_GENERATION_CONTEXT_TOKENS": "2000",
        "APPYARD_MODEL_SETTINGS": '{"max_tokens": 48}',
    }
    command = [Path(sys.executable).with_name("appyard"), *arguments, "--json"]
    ran = subprocess.run(list(map(str, command)), env=environment, stdout=subprocess.PIPE)
    return ran.stdout or sys.exit(ran.returncode)


def explore(port: int, run: str) -> None:
    flags = ["--steps", 4, "--no-audit", "--explorer", "llm", "--model", f"openai-chat:{MODEL}"]
    result = Result.model_validate_json(appyard(port, "run", APP, "--out", run, *flags))
    if result.status != "ok" or not result.exploration:
        sys.exit(result.reason)
    print(result.exploration.model_dump_json(indent=2))
    if not result.exploration.usage["tester"].output_tokens:
        sys.exit("The tester said nothing.")


def judge(port: int, run: str) -> None:
    """The first request holds the screenshots. A model this small is expected to answer badly."""
    line = appyard(port, "score", run, "--judge", f"openai-chat:{VISION_MODEL}")
    score = Score.model_validate_json(line)
    print(score.model_dump_json(indent=2, include={"status", "reason", "components", "usage"}))
    if not (score.usage and score.usage.output_tokens):
        sys.exit("The judge said nothing.")


def generate(port: int, out: str) -> None:
    """In a workspace and in one shot. A model this small is expected to write no app."""
    task = ["--tasks", APP.parents[1] / "tasks.jsonl", "--task", APP.name]
    for mode, flags in (("agent", ["--turns", 3]), ("reply", ["--one-shot"])):
        flags = ["--model", f"openai-chat:{MODEL}", "--out", Path(out, mode), *flags]
        line = appyard(port, "generate", *task, *flags)
        print(line.decode())
        usage = Generation.model_validate_json(line).usage
        if not (usage and usage.output_tokens):
            sys.exit("The coder said nothing.")


def main(transformers: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [transformers, "serve", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            else:
                sys.exit("The model's server ended before it listened.")
            with tempfile.TemporaryDirectory() as run:
                explore(port, run)
                judge(port, run)
            with tempfile.TemporaryDirectory() as out:
                generate(port, out)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
