"""The pair: an app's server with a browser beside it, and the first page open."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from anyio.abc import ByteStream

from ..assets.mirror import Mirror
from ..browser.floods import FloodGate
from ..browser.session import Session, Site
from ..browser.users import Users
from ..concurrency import SANDBOX, meanwhile
from ..engine.container import BROWSER_USER, ContainerSpec, Limits
from ..records.actions import Navigate
from ..records.faults import AppFault, Fault, Unsupported
from ..records.result import Conditions, Mode
from ..records.settings import Settings
from ..records.trace import Observation
from .attempt_log import AttemptLog, gist
from .compose import open_composed
from .deployment import Deployment, open_single
from .namespace import Namespace
from .prepare import Prepared
from .server import Server
from .worker_context import WorkerContext

OnFailure = Callable[[Server, Fault], Awaitable[None]]
"""Called when the app fails to build, start or load, while its container is still there."""


@dataclass(frozen=True)
class Sandbox:
    deployment: Deployment
    users: Users
    opening: Observation
    """What loading the first page did."""

    @property
    def server(self) -> Server:
        return self.deployment.server

    @property
    def session(self) -> Session:
        return self.users.session

    async def check(self) -> None:
        """Raises if a container has ended, or a server has met one of our limits."""
        self.session.check_browser()
        await self.deployment.check()


def open_deployment(
    worker: WorkerContext, app: Prepared, mode: Mode, log: AttemptLog
) -> AbstractAsyncContextManager[Deployment]:
    """Installs the app's packages and starts its containers. `bring_up` does the rest."""
    return (open_composed if app.plan.composition else open_single)(worker, app, mode, log)


@asynccontextmanager
async def open_sandbox(
    worker: WorkerContext,
    app: Prepared,
    mode: Mode,
    log: AttemptLog,
    cuts: Sequence[int] = (),
    on_failure: OnFailure | None = None,
) -> AsyncIterator[Sandbox]:
    """Every container and volume is gone when the block ends, however it ends."""
    async with AsyncExitStack() as stack:
        with log.stage("images"):
            image = await worker.images.ensure("browser")
        is_quick = not (app.plan.install_root or app.plan.composition)
        if is_quick:
            await stack.enter_async_context(log.queue(worker.hold, SANDBOX))
        deployment = await stack.enter_async_context(open_deployment(worker, app, mode, log))
        # The browser starts while a static app is instrumented, but doesn't idle through a build.
        is_up = await stack.enter_async_context(meanwhile(deployment.bring_up))
        if not is_quick:
            async with lingering(deployment, on_failure):
                await is_up()
            await stack.enter_async_context(log.queue(worker.hold, SANDBOX))

        service_config = app.service_config
        start_chromium = chromium_in(
            deployment.namespace, image, worker.limits(), service_config.hosts
        )
        floods = FloodGate()
        with log.stage("browser"):
            browser = await stack.enter_async_context(worker.driver.launch(start_chromium, floods))
            stack.push_async_callback(deployment.stop)  # So that the containers go at once.
            await is_up()
            mirror = Mirror(worker.settings, worker.packages, worker.converter, log.adjust)
            server = deployment.server
            site = Site(
                deployment.url,
                server.coverage_map,
                mirror.answer,
                server.locate,
                _conditions(worker.settings, deployment),
                list(service_config.hosts),
                service_config.hotlinks,
            )
            session = await Session.open(browser, site, worker.settings)
        stack.callback(_note_excess, session, floods, log)
        with log.stage("load"):
            opening = await session.perform(Navigate(action="open"), cuts=cuts)
        sandbox = Sandbox(deployment, Users(session), opening)
        async with lingering(deployment, on_failure):
            await _check_opening(sandbox, log)
        yield sandbox


@asynccontextmanager
async def lingering(deployment: Deployment, on_failure: OnFailure | None) -> AsyncIterator[None]:
    try:
        yield
    except Fault as fault:
        if on_failure:
            await on_failure(deployment.server, fault)
        raise


async def _check_opening(sandbox: Sandbox, log: AttemptLog) -> None:
    server, opening, status = sandbox.server, sandbox.opening, sandbox.session.status or 200
    if opening.outcome == "done" and status < 400:
        return
    await sandbox.check()
    log.ran_short |= opening.outcome in ("hung", "crashed")
    if opening.outcome == "crashed":
        raise Unsupported("load", f"{opening.detail}; raise the memory setting")
    if opening.outcome != "done":
        loop = server.coverage_map and server.coverage_map.loop_in(opening.counts)
        raise AppFault("load", f"{opening.detail}, at {loop}" if loop else str(opening.detail))
    output = await server.output()
    detail = f": {gist(output)}" if output and status >= 500 else ""
    raise AppFault("load", f"the first page answered {status}{detail}", output)


def _note_excess(session: Session, floods: FloodGate, log: AttemptLog) -> None:
    if session.has_too_many_pages:
        log.adjust("limit", "the page opened too many popups, so further ones were closed")
    if floods.has_flooded:
        log.adjust("limit", "the page flooded its console, so much of that was dropped")


def _conditions(settings: Settings, deployment: Deployment) -> Conditions:
    if deployment.keeps_real_time or settings.real_time:
        return Conditions(seed=settings.seed)
    start = settings.clock_start or datetime.now(UTC).replace(microsecond=0)
    return Conditions(seed=settings.seed, clock_start=start.replace(tzinfo=start.tzinfo or UTC))


def chromium_in(
    namespace: Namespace, image: str, limits: Limits, hosts: Mapping[str, int]
) -> Callable[[list[str]], AbstractAsyncContextManager[ByteStream]]:
    """For `Driver.launch`. `hosts` has the port that answers each hard-coded host."""

    def start(arguments: list[str]) -> AbstractAsyncContextManager[ByteStream]:
        rules = ",".join(f"MAP {host} 127.0.0.1:{port}" for host, port in hosts.items())
        command = ["sh", "/opt/appyard/launch.sh", *arguments]
        command += [f"--host-resolver-rules={rules}"] if rules else []
        return namespace.join(ContainerSpec("browser", image, command, limits, user=BROWSER_USER))

    return start
