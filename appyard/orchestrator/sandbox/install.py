"""Installing an app's dependencies into the shared store, and giving it a private view of them."""

import base64
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass

import anyio
import orjson
from anyio.streams.buffered import BufferedByteReceiveStream

from ..concurrency import INSTALL, STREAM_ENDED
from ..engine.client import Engine
from ..engine.container import Container, ContainerSpec, Limits, open_container
from ..engine.images import Images
from ..engine.network_config import network_config
from ..engine.volumes import ensure_store, in_memory, open_volume, overlay, trees_in_use
from ..host.room import MIB
from ..records.base import Record
from ..records.faults import AppFault, Fault, HarnessFault, Unsupported
from ..records.inputs import digest
from ..records.settings import Settings
from .attempt_log import AttemptLog, gist
from .manifests import Manifests
from .worker_context import WorkerContext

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
    id: str = ""
    is_new: bool = False
    notes: list[str] = []
    scripts: list[InstallScript] = []
    failures: list[str] = []
    refused: list[str] = []


@dataclass(frozen=True)
class Installed:
    id: str
    """Differs if the same manifests are installed anew, as ranges may resolve differently."""
    view: str
    """A volume with node_modules. Writes to it reach neither the store nor any other app."""
    scratch: str
    """The volume that takes those writes."""
    scripts: list[InstallScript]
    left_out: dict[str, str]
    hand_over: Callable[[], Awaitable[None]]
    """Ends the installer, which keeps `scratch` mounted until the app's container has it."""


@asynccontextmanager
async def install(
    worker: WorkerContext, manifests: Manifests, log: AttemptLog
) -> AsyncIterator[Installed]:
    with log.stage("images"):
        image = await worker.images.ensure("installer")
    request = {
        "root": manifests.root,
        "files": {path: base64.b64encode(data).decode() for path, data in manifests.files.items()},
        "lock": manifests.lock,
        "manager": manifests.manager,
        "strict": worker.settings.strict_build,
        "outage": _OURS.pattern,
    }
    network = await anyio.to_thread.run_sync(network_config)
    key = digest([image, request, network.npmrc.get("registry")])
    line = orjson.dumps({**request, "key": key, "network": asdict(network)})
    async with AsyncExitStack() as stack:
        # Apps with the same dependencies wait for one install.
        async with log.queue(worker.hold, f"tree {key}"), log.queue(worker.hold, INSTALL):
            with log.stage("install"):
                store = await ensure_store(worker.engine, worker.settings.store_volume)
                scratch, scratch_path = await stack.enter_async_context(
                    open_volume(worker.engine, "scratch", in_memory(worker.settings.disk), key)
                )
                spec = ContainerSpec(
                    role="install",
                    image=image,
                    command=["node", "/opt/appyard/install.mjs"],
                    limits=worker.limits(builds=True),
                    network=worker.engine.facts.network,
                    volumes={"/store": worker.settings.store_volume, "/scratch": scratch},
                )
                installer = await stack.enter_async_context(open_container(worker.engine, spec))
                answer = await _ask(installer, line, worker.settings.install_timeout, log)
        log.grew_store |= answer.is_new
        if answer.failures:
            raise blame(answer.failures, answer.refused)
        for note in answer.notes:
            log.adjust("install", note)
        options = overlay(f"{store}/trees/{key}/tree", scratch_path)
        view, _ = await stack.enter_async_context(open_volume(worker.engine, "app", options, key))
        yield Installed(
            answer.id, view, scratch, answer.scripts, manifests.left_out, installer.aclose
        )


async def _ask(installer: Container, line: bytes, seconds: float, log: AttemptLog) -> _Answer:
    try:
        with anyio.fail_after(seconds):
            await installer.send(line + b"\n")
            reply = await BufferedByteReceiveStream(installer).receive_until(b"\n", 16 * MIB)
    except TimeoutError:
        raise HarnessFault("install", f"not done after {seconds:g} s (install_timeout)") from None
    except (*STREAM_ENDED, anyio.IncompleteRead):
        cause = gist(installer.stderr.decode(errors="replace"))
        raise HarnessFault("install", f"the installer ended: {cause}") from None
    finally:
        log.add_output("install", installer.stderr.decode(errors="replace"))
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


async def trim_store(engine: Engine, images: Images, settings: Settings) -> None:
    """Evicts the trees that were used longest ago, and the packages that only they had."""
    spec = ContainerSpec(
        role="trim",
        image=await images.ensure("installer"),
        command=["node", "/opt/appyard/trim.mjs", str(settings.store_size * MIB)],
        limits=Limits.of(settings, builds=True),
        volumes={"/store": settings.store_volume},
    )
    async with open_container(engine, spec) as trimmer:
        # It asks only once no install is under way, so none can begin to use a tree unseen.
        async for _question in trimmer:
            await trimmer.send(orjson.dumps(await trees_in_use(engine)) + b"\n")
