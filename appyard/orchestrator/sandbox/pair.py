"""The pair: an app's server with a browser beside it, and the first page open."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from anyio.abc import ByteStream

from ..assets.mirror import Mirror
from ..browser.floods import FloodGate
from ..browser.session import Session, Site
from ..concurrency import meanwhile
from ..engine.container import BROWSER_USER, ContainerSpec
from ..host.gates import SANDBOX
from ..records.actions import Navigate
from ..records.faults import AppFault, Fault, Unsupported
from ..records.result import Conditions, Mode
from ..records.settings import Settings
from ..records.trace import Observation
from .journal import Journal, gist
from .prepare import Prepared
from .server import Server, open_server
from .yard import Yard

OnFailure = Callable[[Server, Fault], Awaitable[None]]
"""Called when the app fails to build, start or load, while its container is still there."""


@dataclass(frozen=True)
class Sandbox:
    server: Server
    session: Session
    opening: Observation
    """What loading the first page did."""

    async def check(self) -> None:
        """Raises if either container has ended, or the server has met one of our limits."""
        self.session.check_browser()
        await self.server.check()


@asynccontextmanager
async def open_sandbox(
    yard: Yard,
    app: Prepared,
    mode: Mode,
    journal: Journal,
    cuts: Sequence[int] = (),
    on_failure: OnFailure | None = None,
) -> AsyncIterator[Sandbox]:
    """Every container and volume is gone when the block ends, however it ends."""
    async with AsyncExitStack() as stack:
        with journal.stage("images"):
            image = await yard.images.ensure("browser")
        is_quick = app.plan.install_root is None
        if is_quick:
            await stack.enter_async_context(journal.queue(yard.hold, SANDBOX))
        server = await stack.enter_async_context(open_server(yard, app, mode, journal))
        # The browser starts while a static app is instrumented, but doesn't idle through a build.
        is_up = await stack.enter_async_context(meanwhile(server.bring_up))
        if not is_quick:
            async with lingering(server, on_failure):
                await is_up()
            await stack.enter_async_context(journal.queue(yard.hold, SANDBOX))

        def start_chromium(arguments: list[str]) -> AbstractAsyncContextManager[ByteStream]:
            command = ["sh", "/opt/appyard/launch.sh", *arguments]
            spec = ContainerSpec("browser", image, command, yard.limits(), user=BROWSER_USER)
            return server.namespace.join(spec)

        floods = FloodGate()
        with journal.stage("browser"):
            browser = await stack.enter_async_context(yard.driver.launch(start_chromium, floods))
            stack.push_async_callback(server.stop)  # So that both containers go at once.
            await is_up()
            mirror = Mirror(yard.settings, yard.packages, yard.converter, journal.adjust)
            conditions = _conditions(yard.settings, server)
            site = Site(server.url, server.coverage_map, mirror.answer, server.locate, conditions)
            session = await Session.open(browser, site, yard.settings)
        stack.callback(_note_excess, session, floods, journal)
        with journal.stage("load"):
            sandbox = Sandbox(
                server, session, await session.perform(Navigate(action="open"), cuts=cuts)
            )
        async with lingering(server, on_failure):
            await _check_opening(sandbox, journal)
        yield sandbox


@asynccontextmanager
async def lingering(server: Server, on_failure: OnFailure | None) -> AsyncIterator[None]:
    try:
        yield
    except Fault as fault:
        if on_failure:
            await on_failure(server, fault)
        raise


async def _check_opening(sandbox: Sandbox, journal: Journal) -> None:
    server, opening, status = sandbox.server, sandbox.opening, sandbox.session.status or 200
    if opening.outcome == "done" and status < 400:
        return
    await sandbox.check()
    journal.ran_short |= opening.outcome in ("hung", "crashed")
    if opening.outcome == "crashed":
        raise Unsupported("load", f"{opening.detail}; raise the memory setting")
    if opening.outcome != "done":
        loop = server.coverage_map and server.coverage_map.loop_in(opening.counts)
        raise AppFault("load", f"{opening.detail}, at {loop}" if loop else str(opening.detail))
    log = await server.log()
    detail = f": {gist(log)}" if log and status >= 500 else ""
    raise AppFault("load", f"the first page answered {status}{detail}", log)


def _note_excess(session: Session, floods: FloodGate, journal: Journal) -> None:
    if session.has_too_many_pages:
        journal.adjust("limit", "the page opened too many popups, so further ones were closed")
    if floods.has_flooded:
        journal.adjust("limit", "the page flooded its console, so much of that was dropped")


def _conditions(settings: Settings, server: Server) -> Conditions:
    """A page must agree with its server about the time, and we can't move the server's."""
    if server.is_apps_own or settings.real_time:
        return Conditions(seed=settings.seed)
    start = settings.clock_start or datetime.now(UTC).replace(microsecond=0)
    return Conditions(seed=settings.seed, clock_start=start.replace(tzinfo=start.tzinfo or UTC))
