"""What the browser reports by itself: errors, console output, dialogs and requests."""

import re
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

import anyio
from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Dialog,
    Error,
    Page,
    Request,
    Response,
    WebError,
)

from ..records.actions import BaseAction
from ..records.text import encodable
from ..records.trace import Events, FailedRequest, PageError
from .counters import CONSOLE_PREFIX, Counters

T = TypeVar("T")

Frame = tuple[str, int, int]
"""A URL, a line and a column, counted from 1."""
Locate = Callable[[list[Frame]], Awaitable[str | None]]

_FRAME = re.compile(r"(http://localhost:\d+/.*?):(\d{1,9}):(\d{1,9})\)?$", re.MULTILINE)
_PLACE_PREFIX = "__appyard__ error at "
_CHOOSER_PREFIX = "__appyard__ file chooser:"
_MAX_PER_STEP = 50
_MAX_TEXT = 2000
_LOGGED = 200
_ENDLESS = ("eventsource", "websocket", "media")


def _note(items: list[T], item: T) -> None:
    if item not in items and len(items) < _MAX_PER_STEP:
        items.append(item)


def _clip(text: str) -> str:
    return encodable(text[:_MAX_TEXT])


class Listener:
    def __init__(self, context: BrowserContext, counters: Counters, locate: Locate) -> None:
        self.action = BaseAction()
        """The action under way, which says how to answer dialogs."""
        self.requests = 0
        self.request_log: deque[str] = deque(maxlen=_LOGGED)
        self.console_log: deque[str] = deque(maxlen=_LOGGED)
        self._locate = locate
        self._place = ""
        self._errors: list[tuple[str, list[Frame]]] = []
        self._counters = counters
        self._events = Events()
        self._pending: set[Request] = set()
        context.on("page", self._on_page)
        context.on("console", self._on_console)
        context.on("weberror", self._on_error)
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_finished)
        context.on("requestfailed", self._on_failed)

    async def take(self) -> Events:
        """The events since the last call, each once."""
        events, errors = self._events, self._errors
        self._events, self._errors = Events(), []
        for message, frames in errors:
            location = await self._locate(frames) if frames else None
            _note(events.errors, PageError(message=message, location=location))
        return events

    async def requests_end(self, deadline: AbstractContextManager[None]) -> bool:
        """Waits for the requests under way, and says whether there were any.

        One that outlasts the deadline isn't waited for again.
        """
        if not self._pending:
            return False
        with deadline:
            while self._pending:  # noqa: ASYNC110
                await anyio.sleep(0.005)
        self._pending.clear()
        return True

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.text.startswith(CONSOLE_PREFIX):
            self._counters.add(message.text.removeprefix(CONSOLE_PREFIX))
        elif message.text.startswith(_PLACE_PREFIX):
            self._place = _clip(message.text)
        elif message.text.startswith(_CHOOSER_PREFIX):
            _note(self._events.file_choosers, _clip(message.text.removeprefix(_CHOOSER_PREFIX)))
        elif not message.text.startswith("Failed to load resource"):
            self.console_log.append(_clip(f"{message.type}: {message.text}"))
            if message.type == "error":
                _note(self._events.console, _clip(message.text))

    def _on_error(self, reported: WebError) -> None:
        error = reported.error
        message = f"{error.name}: {error.message}" if error.name else error.message
        place, self._place = self._place, ""
        found = _FRAME.findall(_clip(error.stack or "")) or _FRAME.findall(place)
        frames = [(url, int(line), int(column)) for url, line, column in found]
        _note(self._errors, (_clip(message), frames))

    async def _on_dialog(self, dialog: Dialog) -> None:
        _note(self._events.dialogs, _clip(f"{dialog.type}: {dialog.message}"))
        with suppress(Error):
            if self.action.dialog == "dismiss":
                await dialog.dismiss()
            elif self.action.dialog_text is None:
                await dialog.accept(dialog.default_value or "Sample text")
            else:
                await dialog.accept(self.action.dialog_text)

    def _on_page(self, page: Page) -> None:
        page.on("download", lambda d: _note(self._events.downloads, _clip(d.suggested_filename)))
        # Listening keeps the browser's own chooser shut. The page's report of it comes sooner.
        page.on("filechooser", lambda _: None)

    def _on_request(self, request: Request) -> None:
        self.requests += 1
        if request.resource_type not in _ENDLESS:
            self._pending.add(request)

    def _on_response(self, response: Response) -> None:
        self.request_log.append(
            _clip(f"{response.status} {response.request.method} {response.url}")
        )
        if response.status >= 400:
            self._note_failure(response.request, status=response.status)

    def _on_finished(self, request: Request) -> None:
        self._pending.discard(request)

    def _on_failed(self, request: Request) -> None:
        self._pending.discard(request)
        if request.failure != "net::ERR_ABORTED":
            self.request_log.append(_clip(f"--- {request.method} {request.url} {request.failure}"))
            self._note_failure(request, error=request.failure)

    def _note_failure(
        self, request: Request, status: int | None = None, error: str | None = None
    ) -> None:
        url, kind = _clip(request.url), request.resource_type
        failure = FailedRequest(url=url, kind=kind, status=status, error=error)
        _note(self._events.failed_requests, failure)
