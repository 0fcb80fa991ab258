"""Installing an app's dependencies into the shared store, and giving it a private view of them."""

import base64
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
from ..records.faults import Failure, FailureCode, HarnessFault
from ..records.inputs import digest
from ..records.result import AdjustmentKind
from ..records.settings import BuildSettings
from ..records.tool_output import REGISTRY_OUTAGE, gist
from .attempt_log import AttemptLog
from .manifests import Manifests
from .worker_context import SandboxContext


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
    hand_over: Callable[[], Awaitable[None]]
    """Ends the installer, which keeps `scratch` mounted until the app's container has it."""


@asynccontextmanager
async def install(context: SandboxContext, manifests: Manifests) -> AsyncIterator[Installed]:
    log, image = context.log, await context.image("installer")
    request = {
        "root": manifests.root,
        "files": {path: base64.b64encode(data).decode() for path, data in manifests.files.items()},
        "lock": manifests.lock,
        "manager": manifests.manager,
        "strict": context.settings.strict_build,
        "outage": REGISTRY_OUTAGE.pattern,
    }
    network = await anyio.to_thread.run_sync(network_config)
    key = digest([image, request, network.npmrc.get("registry")])
    line = orjson.dumps({**request, "key": key, "network": asdict(network)})
    async with AsyncExitStack() as stack:
        # Apps with the same dependencies wait for one install.
        async with context.slot(f"tree {key}"), context.slot(INSTALL):
            with log.stage("install"):
                store = await ensure_store(context.engine, context.settings.store_volume)
                scratch, scratch_path = await stack.enter_async_context(
                    open_volume(context.engine, "scratch", in_memory(context.settings.disk), key)
                )
                spec = ContainerSpec(
                    role="install",
                    image=image,
                    command=["node", "/opt/appyard/install.mjs"],
                    limits=context.limits(builds=True),
                    network=context.engine.facts.network,
                    volumes={"/store": context.settings.store_volume, "/scratch": scratch},
                )
                installer = await stack.enter_async_context(open_container(context.engine, spec))
                answer = await _ask(installer, line, context.settings.install_timeout, log)
        log.grew_store |= answer.is_new
        if answer.failures:
            log.facts.refused_hosts, cause = answer.refused, gist(answer.failures[-1])
            raise Failure("install", FailureCode.EXITED, cause, "\n".join(answer.failures))
        log.facts.left_out |= manifests.left_out
        for note in answer.notes:
            log.adjust(AdjustmentKind.INSTALL, note)
        options = overlay(f"{store}/trees/{key}/tree", scratch_path)
        view, _ = await stack.enter_async_context(open_volume(context.engine, "app", options, key))
        yield Installed(answer.id, view, scratch, answer.scripts, installer.aclose)


async def _ask(installer: Container, line: bytes, seconds: float, log: AttemptLog) -> _Answer:
    try:
        with anyio.fail_after(seconds):
            await installer.send(line + b"\n")
            reply = await BufferedByteReceiveStream(installer).receive_until(b"\n", 16 * MIB)
    except TimeoutError:
        cause = f"not done after {seconds:g} s (install_timeout)"
        raise Failure("install", FailureCode.TIMED_OUT, cause) from None
    except (*STREAM_ENDED, anyio.IncompleteRead):
        cause = gist(installer.stderr.decode(errors="replace"))
        raise HarnessFault("install", f"the installer ended: {cause}") from None
    finally:
        log.add_output("install", installer.stderr.decode(errors="replace"))
    return _Answer.model_validate_json(reply)


async def trim_store(engine: Engine, images: Images, settings: BuildSettings) -> None:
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
