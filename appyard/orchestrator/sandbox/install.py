"""Installing an app's dependencies into the shared store, and giving it a private view of them."""

import base64
import hashlib
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, replace

import anyio
import orjson
from anyio.streams.buffered import BufferedByteReceiveStream

from ..concurrency import STREAM_ENDED
from ..engine.container import MIB, ContainerSpec, open_container
from ..engine.network_config import network_config
from ..engine.volumes import STORE, ensure_store, open_volume, overlay
from ..records.base import Record
from ..records.faults import AppFault, Fault, HarnessFault, Unsupported
from .journal import Journal, gist
from .manifests import Manifests
from .yard import Yard

_OURS = re.compile(
    r"ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|ENOSPC|No space left|ConnectionRefused|ConnectionClosed"
    r"|FailedToOpenSocket|CERT|certificate|(\bE| - |FETCH_|failed \W*)(401|429|5\d\d)\b"
)
_THE_APPS = re.compile(
    r"\bE?404\b|ETARGET|ERESOLVE|EOVERRIDE|EINVALID|EUNSUPPORTEDPROTOCOL|EBADPLATFORM|EJSONPARSE"
    r"|No (matching version|version matching)|Couldn't find (any versions|package)|Invalid Version"
)


class InstallScript(Record):
    cwd: str
    command: str


class _Answer(Record):
    notes: list[str] = []
    scripts: list[InstallScript] = []
    failures: list[str] = []
    refused: list[str] = []


@dataclass(frozen=True)
class Installed:
    volume: str
    """Holds node_modules. Writes to it reach neither the store nor any other app."""
    scripts: list[InstallScript]


@asynccontextmanager
async def install(yard: Yard, manifests: Manifests, journal: Journal) -> AsyncIterator[Installed]:
    with journal.stage("images"):
        image = await yard.images.ensure("installer")
    request = {
        "root": manifests.root,
        "files": {path: base64.b64encode(data).decode() for path, data in manifests.files.items()},
        "lock": manifests.lock,
        "manager": manifests.manager,
        "strict": yard.settings.strict_build,
    }
    network = await anyio.to_thread.run_sync(network_config)
    inputs = orjson.dumps([image, request, network.npmrc.get("registry")])
    key = hashlib.sha256(inputs).hexdigest()[:24]
    async with AsyncExitStack() as stack:
        with journal.stage("install"):
            store = await ensure_store(yard.engine)
            scratch, scratch_path = await stack.enter_async_context(
                open_volume(yard.engine, "scratch")
            )
            spec = ContainerSpec(
                role="install",
                image=image,
                command=["node", "/opt/appyard/install.mjs"],
                limits=replace(
                    yard.limits(builds=True), lifetime=yard.settings.install_timeout + 5
                ),
                network=yard.engine.facts.network,
                volumes={"/store": STORE, "/scratch": scratch},
            )
            async with yard.installs[key]:
                line = orjson.dumps({**request, "key": key, "network": asdict(network)})
                answer = await _run_installer(yard, spec, line, journal)
            if answer.failures:
                raise blame(answer.failures, answer.refused)
            for note in answer.notes:
                journal.adjust("install", note)
            options = overlay(f"{store}/trees/{key}/tree", scratch_path)
            view, _ = await stack.enter_async_context(open_volume(yard.engine, "app", options))
        yield Installed(view, answer.scripts)


async def _run_installer(yard: Yard, spec: ContainerSpec, line: bytes, journal: Journal) -> _Answer:
    seconds = yard.settings.install_timeout
    async with open_container(yard.engine, spec) as installer:
        try:
            with anyio.fail_after(seconds):
                await installer.send(line + b"\n")
                reply = await BufferedByteReceiveStream(installer).receive_until(b"\n", 16 * MIB)
        except TimeoutError:
            raise HarnessFault(
                "install", f"not done after {seconds:g} s (install_timeout)"
            ) from None
        except (*STREAM_ENDED, anyio.IncompleteRead):
            cause = gist(installer.stderr.decode(errors="replace"))
            raise HarnessFault("install", f"the installer ended: {cause}") from None
        finally:
            journal.log("install", installer.stderr.decode(errors="replace"))
    return _Answer.model_validate_json(reply)


def blame(failures: list[str], refused: list[str]) -> Fault:
    """Whose fault it is that every attempt failed. It is the app's only on clear evidence."""
    last = failures[-1]
    if refused:
        return Unsupported("install", f"a dependency is not on the registry but on {refused[0]}")
    clear = next((failure for failure in reversed(failures) if _THE_APPS.search(failure)), None)
    if clear and not any(_OURS.search(failure) for failure in failures):
        return AppFault("install", gist(clear))
    return HarnessFault("install", f"the registry or this machine failed: {gist(last)}")
