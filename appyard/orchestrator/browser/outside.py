"""A page's requests for things outside the sandbox. The host answers them or fails them at once."""

import math
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import anyio
from playwright.async_api import BrowserContext, Error, Page, Route, WebSocket

from ..records.asset import Asset, AssetRequest
from ..records.faults import HarnessFault

Answer = Callable[[AssetRequest], Awaitable[Asset | None]]

_NOT_LOCAL = r"(?!(localhost|127\.0\.0\.1|\[::1\])[:/])"


class Outside:
    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._is_outside = _NOT_LOCAL
        self._answering = 0
        self._paused: dict[anyio.CancelScope, float] = {}
        self._deadlines: list[anyio.CancelScope] = []
        self._failure: Exception | None = None

    async def attach(
        self, context: BrowserContext, inside: Iterable[str], also: Iterable[str]
    ) -> None:
        """Takes every host but loopback and those `inside`, and the URLs that `also` begins."""
        for host in inside:
            self._is_outside += f"(?!{re.escape(host).replace(re.escape('*'), '[^/]+')}/)"
        wanted = "|".join([self._is_outside, *map(re.escape, also)])
        await context.route(re.compile(f"^https?://({wanted})"), self._on_request)
        context.on("page", self._on_page)

    def check(self) -> None:
        """Raises if an answer failed, since the page then lacks something through our fault."""
        if isinstance(self._failure, HarnessFault):
            raise self._failure
        if self._failure:
            raise HarnessFault("assets", repr(self._failure)) from self._failure

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """A deadline on the app's own time: it stands still while the page waits for us."""
        with anyio.move_on_after(seconds) as scope:
            self._deadlines.append(scope)
            self._count_answering(0)
            try:
                yield
            finally:
                self._deadlines.remove(scope)
                self._paused.pop(scope, None)

    def _count_answering(self, change: int) -> None:
        self._answering += change
        for scope in self._deadlines:
            if self._answering and scope not in self._paused:
                self._paused[scope] = scope.deadline - anyio.current_time()
                scope.deadline = math.inf
            elif not self._answering and scope in self._paused:
                scope.deadline = anyio.current_time() + self._paused.pop(scope)

    async def _ask(self, request: AssetRequest) -> Asset | None:
        self._count_answering(+1)
        try:
            return await self._answer(request)
        except Exception as error:
            self._failure = error
            return None
        finally:
            self._count_answering(-1)

    async def _on_request(self, route: Route) -> None:
        request = route.request
        asset = await self._ask(
            AssetRequest(url=request.url, method=request.method, kind=request.resource_type)
        )
        with suppress(Error):
            if asset:
                headers = {"Content-Type": asset.content_type, "Access-Control-Allow-Origin": "*"}
                await route.fulfill(status=asset.status, headers=headers, body=asset.body)
            elif request.is_navigation_request():
                # With no content to go to, the browser stays on the app.
                await route.fulfill(status=204)
            else:
                await route.abort("blockedbyclient")

    def _on_page(self, page: Page) -> None:
        page.on("websocket", self._on_websocket)

    async def _on_websocket(self, socket: WebSocket) -> None:
        # It fails by itself, for want of a route. Asking gets it recorded.
        if re.match(f"wss?://{self._is_outside}", socket.url):
            await self._ask(AssetRequest(url=socket.url, method="CONNECT", kind="websocket"))
