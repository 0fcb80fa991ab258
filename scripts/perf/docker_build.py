"""The usual way to run an app: an image of its own, installed with npm.

The app's code stays as confined as in a sandbox. The install, which has a network, runs no
scripts, and the scripts and the build have no network.
"""

import json
import secrets
import time
from contextlib import suppress
from io import BytesIO

import docker
from docker.errors import APIError

from appyard.orchestrator.engine.network_config import network_config
from appyard.orchestrator.intake.source import Source
from appyard.orchestrator.sandbox.manifests import clean_manifests
from appyard.orchestrator.sandbox.prepare import Prepared
from appyard.orchestrator.sandbox.worker_context import WorkerContext

_INSTALL = """FROM {base}
USER app
ENV HOME=/tmp
WORKDIR /app/{root}
COPY --chown=app . /app/
RUN NODE_EXTRA_CA_CERTS=/app/ca.pem npm install --userconfig /app/npmrc \\
    --ignore-scripts --no-audit --no-fund --legacy-peer-deps
"""
_BUILD = """FROM {base}
WORKDIR /app/{root}
COPY --chown=app . /app/
RUN {command}
"""


async def seconds_to_build(worker: WorkerContext, app: Prepared) -> float | None:
    """None if the app doesn't build this way."""
    base, network = await worker.images.ensure("base"), network_config()
    manifests = clean_manifests(app.source.files, app.plan, app.added_packages, lambda *_: None)
    tag = f"appyard-perf:{secrets.token_hex(4)}"
    env = {**app.environment.values, "NEXT_TELEMETRY_DISABLED": "1", "DO_NOT_TRACK": "1"}
    command = ["env", *map("=".join, env.items()), "sh", "-c", "npm rebuild; npm run build"]
    install = {
        **manifests.files,
        "ca.pem": network.ca_bundle.encode(),
        "npmrc": network.npmrc_text.encode(),
        "Dockerfile": _INSTALL.format(base=base, root=manifests.root).encode(),
    }
    dockerfile = _BUILD.format(base=f"{tag}-0", root=app.plan.root, command=json.dumps(command))
    build = {**app.source.files, "Dockerfile": dockerfile.encode(), ".dockerignore": b""}
    online = "host" if worker.engine.facts.network == "host" else None

    def work(api: docker.APIClient) -> float | None:
        started = time.perf_counter()
        try:
            for index, (files, mode) in enumerate([(install, online), (build, "none")]):
                events = api.build(
                    fileobj=BytesIO(Source(files).archive()),
                    custom_context=True,
                    tag=f"{tag}-{index}",
                    network_mode=mode,
                    nocache=True,
                    rm=True,
                    forcerm=True,
                    decode=True,
                )
                if any("error" in event for event in list(events)):
                    return None
            return time.perf_counter() - started
        finally:
            for index in (1, 0):
                with suppress(APIError):
                    api.remove_image(f"{tag}-{index}")

    return await worker.engine.call(work, slow=True)
