"""Drives the llm explorer with a real small model on a local server. `make small-model` runs this.

It shows that the protocol works, and nothing about quality.

Usage: python scripts/small_model.py TRANSFORMERS_COMMAND
"""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from appyard.orchestrator.records.result import Result

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
APP = Path(__file__).parents[1] / "examples/sound/focus-timer"


def explore(port: int) -> Result:
    environment = os.environ | {
        "OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1",
        "OPENAI_API_KEY": "not-needed",
        "NO_PROXY": f"127.0.0.1,{os.environ.get('NO_PROXY', '')}",
        "APPYARD_CONTEXT_TOKENS": "2000",
        "APPYARD_MODEL_SETTINGS": '{"max_tokens": 48}',
    }
    command = [Path(sys.executable).with_name("appyard"), "run", APP, "--json", "--steps", "4"]
    command += ["--no-audit", "--explorer", "llm", "--model", f"openai-chat:{MODEL}"]
    ran = subprocess.run(list(map(str, command)), env=environment, stdout=subprocess.PIPE)
    return Result.model_validate_json(ran.stdout) if ran.stdout else sys.exit(ran.returncode)


def main(transformers: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [transformers, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            else:
                sys.exit("The model's server ended before it listened.")
            result = explore(port)
        finally:
            server.terminate()
    if result.status != "ok" or not result.exploration:
        sys.exit(result.reason)
    print(result.exploration.model_dump_json(indent=2))
    if not result.exploration.usage["tester"].output_tokens:
        sys.exit("The model said nothing.")


if __name__ == "__main__":
    main(sys.argv[1])
