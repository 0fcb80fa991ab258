"""The live view's server. Nothing of the app reaches the viewer but pixels and text."""

import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Protocol

import anyio
import orjson
from pydantic import TypeAdapter, ValidationError
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from ...browser.by_hand import Hands, Input
from ...concurrency import task_group
from ...explore.visit import Visit
from ...records.base import Record
from ...records.faults import HarnessFault
from ...records.trace import Step
from ..describing import step_lines

_HERE = Path(__file__).parent
_FILES = {
    "": (_HERE / "view.html", "text/html"),
    "view.js": (_HERE / "view.js", "text/javascript"),
    "view.css": (_HERE / "view.css", "text/css"),
    "report.css": (_HERE.parents[1] / "report/assets/report.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_FRAME_SECONDS = 0.08
_STEPS_SHOWN = 50


class _Pause(Record):
    is_paused: bool


_MESSAGE: TypeAdapter[Input | _Pause] = TypeAdapter(Input | _Pause)


class Stage(Protocol):
    visit: Visit | None
    turns: anyio.Lock

    def show_step(self, step: Step) -> None: ...


class _Viewer:
    def __init__(self, stage: Stage, is_paused: bool) -> None:
        self.token = secrets.token_urlsafe(24)
        self._stage = stage
        self._is_paused = is_paused
        self._ticked = anyio.current_time()

    def answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets the WebSocket open. Any port will do, so that `ssh -L` may forward it."""
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        token, _, name = request.path.removeprefix("/").partition("/")
        is_allowed = (
            len(hosts) == 1
            and hosts[0].partition(":")[0] in ("127.0.0.1", "localhost")
            and (origins == [f"http://{hosts[0]}"] or (not origins and name != "socket"))
            and secrets.compare_digest(token.encode(errors="replace"), self.token.encode())
        )
        if not is_allowed:
            return connection.respond(HTTPStatus.FORBIDDEN, "Use the address that was printed.\n")
        if name == "socket":
            return None
        if name not in _FILES:
            return connection.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        path, kind = _FILES[name]
        response = connection.respond(HTTPStatus.OK, path.read_text(encoding="utf-8"))
        del response.headers["Content-Type"]
        response.headers.update({"Content-Type": f"{kind}; charset=utf-8", **_HEADERS})
        return response

    async def attend(self, connection: ServerConnection) -> None:
        hands = Hands()
        with suppress(ConnectionClosed):
            async with task_group(wait=False) as tasks:
                tasks.start_soon(self._show, connection)
                async for message in connection:
                    with suppress(ValidationError, HarnessFault):
                        await self._obey(_MESSAGE.validate_json(message), hands)

    async def _obey(self, message: Input | _Pause, hands: Hands) -> None:
        if isinstance(message, _Pause):
            self._is_paused = message.is_paused
            return
        async with self._stage.turns:
            visit = self._stage.visit
            if visit and (action := await hands.give(visit.sandbox.session, message)):
                seen = await visit.sandbox.session.perform(action, is_done=True)
                self._stage.show_step(await visit.record(action, seen))

    async def _show(self, connection: ServerConnection) -> None:
        sent: dict[bool, bytes] = {}
        while True:
            visit = self._stage.visit
            picture = await self._next_picture(visit) if visit else None
            for is_text, data in ((False, picture), (True, await self._status(visit))):
                if data and data != sent.get(is_text):
                    sent[is_text] = data
                    await connection.send(data, text=is_text)
            await anyio.sleep(_FRAME_SECONDS)

    async def _next_picture(self, visit: Visit) -> bytes | None:
        """The page's clock stands still between steps, unless someone is watching."""
        since, self._ticked = self._ticked, anyio.current_time()
        if not (self._is_paused or self._stage.turns.locked()):
            async with self._stage.turns:
                await visit.sandbox.session.let_pass(min(round((self._ticked - since) * 1000), 500))
        return await visit.sandbox.session.screenshot()

    async def _status(self, visit: Visit | None) -> bytes:
        if not visit:
            return b"null"
        trace, coverage = visit.recorder.trace, await visit.recorder.coverage_now()
        return orjson.dumps(
            {
                "url": trace[-1].url,
                "coverage": coverage and coverage.model_dump(),
                "steps": [step_lines(step, totals=False) for step in trace[-_STEPS_SHOWN:]],
                "is_paused": self._is_paused,
                "has_clock": visit.sandbox.session.site.conditions.clock_start is not None,
            }
        )


@asynccontextmanager
async def open_viewer(stage: Stage, *, is_paused: bool) -> AsyncIterator[str]:
    """Yields its address."""
    viewer, quiet = _Viewer(stage, is_paused), logging.Logger("viewer", logging.ERROR)
    async with serve(
        viewer.attend,
        "127.0.0.1",
        0,
        process_request=viewer.answer,
        compression=None,
        close_timeout=1,
        logger=quiet,
    ) as server:
        yield f"http://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}/{viewer.token}/"
