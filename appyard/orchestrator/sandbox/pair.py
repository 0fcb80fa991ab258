"""The pair: an app's server with a browser beside it, and the first page open."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from anyio.abc import ByteStream

from ..assets.mirror import Mirror
from ..browser.session import Session, Site
from ..engine.container import BROWSER_USER, ContainerSpec
from ..records.actions import Navigate
from ..records.faults import AppFault, Unsupported
from ..records.result import Conditions, Mode
from ..records.settings import Settings
from ..records.trace import Observation
from .journal import Journal, gist
from .prepare import Prepared
from .server import Server, open_server
from .yard import Yard


@dataclass(frozen=True)
class Sandbox:
    server: Server
    session: Session
    opening: Observation
    """What loading the first page did."""


@asynccontextmanager
async def open_sandbox(
    yard: Yard, app: Prepared, mode: Mode, journal: Journal, cuts: Sequence[int] = ()
) -> AsyncIterator[Sandbox]:
    """Every container and volume is gone when the block ends, however it ends."""
    async with AsyncExitStack() as stack:
        server = await stack.enter_async_context(open_server(yard, app, mode, journal))
        with journal.stage("images"):
            image = await yard.images.ensure("browser")

        def start_chromium(arguments: list[str]) -> AbstractAsyncContextManager[ByteStream]:
            command = ["sh", "/opt/appyard/launch.sh", *arguments]
            spec = ContainerSpec("browser", image, command, yard.limits(), user=BROWSER_USER)
            return server.namespace.join(spec)

        with journal.stage("browser"):
            browser = await stack.enter_async_context(yard.driver.launch(start_chromium))
            mirror = Mirror(yard.settings, yard.packages, yard.converter, journal.adjust)
            conditions = _conditions(yard.settings, server)
            site = Site(server.url, server.coverage_map, mirror.answer, server.locate, conditions)
            session = await Session.open(browser, site, yard.settings)
        with journal.stage("load"):
            opening = await session.perform(Navigate(action="open"), cuts=cuts)
        if opening.outcome == "crashed":
            raise Unsupported("load", f"{opening.detail}; raise the memory setting")
        if opening.outcome != "done":
            loop = server.coverage_map and server.coverage_map.loop_in(opening.counts)
            raise AppFault("load", f"{opening.detail}, at {loop}" if loop else str(opening.detail))
        if session.status and session.status >= 400:
            log = await server.log()
            detail = f": {gist(log)}" if log and session.status >= 500 else ""
            raise AppFault("load", f"the first page answered {session.status}{detail}", log)
        yield Sandbox(server, session, opening)


def _conditions(settings: Settings, server: Server) -> Conditions:
    """A page must agree with its server about the time, and we can't move the server's."""
    if server.is_apps_own or settings.real_time:
        return Conditions(seed=settings.seed)
    start = settings.clock_start or datetime.now(UTC).replace(microsecond=0)
    return Conditions(seed=settings.seed, clock_start=start.replace(tzinfo=start.tzinfo or UTC))
