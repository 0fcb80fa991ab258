"""What the browser reports by itself: errors, console output, dialogs and requests."""

from contextlib import suppress
from typing import TypeVar

import anyio
from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Dialog,
    Error,
    Request,
    Response,
    WebError,
)

from ..records.trace import Events, PageError
from .counters import CONSOLE_PREFIX, Counters

T = TypeVar("T")

_MAX_PER_STEP = 50
_MAX_TEXT = 2000
_ENDLESS = ("eventsource", "websocket", "media")


def _note(items: list[T], item: T) -> None:
    if item not in items and len(items) < _MAX_PER_STEP:
        items.append(item)


def _clip(text: str) -> str:
    return text[:_MAX_TEXT].encode(errors="replace").decode()


class Listener:
    def __init__(self, context: BrowserContext, counters: Counters) -> None:
        self._counters = counters
        self._events = Events()
        self._pending: set[Request] = set()
        context.on("console", self._on_console)
        context.on("weberror", self._on_error)
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_finished)
        context.on("requestfailed", self._on_failed)

    def take(self) -> Events:
        """The events since the last call, each once."""
        events, self._events = self._events, Events()
        return events

    async def requests_end(self, seconds: float) -> bool:
        """Waits for the requests under way, and says whether there were any.

        One that outlasts `seconds` isn't waited for again.
        """
        if not self._pending:
            return False
        with anyio.move_on_after(seconds):
            while self._pending:  # noqa: ASYNC110
                await anyio.sleep(0.005)
        self._pending.clear()
        return True

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.text.startswith(CONSOLE_PREFIX):
            self._counters.add(message.text.removeprefix(CONSOLE_PREFIX))
        elif message.type == "error" and not message.text.startswith("Failed to load resource"):
            _note(self._events.console, _clip(message.text))

    def _on_error(self, reported: WebError) -> None:
        error = reported.error
        message = f"{error.name}: {error.message}" if error.name else error.message
        _note(self._events.errors, PageError(message=_clip(message)))

    async def _on_dialog(self, dialog: Dialog) -> None:
        _note(self._events.dialogs, _clip(f"{dialog.type}: {dialog.message}"))
        with suppress(Error):
            await dialog.accept(dialog.default_value or "Sample text")

    def _on_request(self, request: Request) -> None:
        if request.resource_type not in _ENDLESS:
            self._pending.add(request)

    def _on_response(self, response: Response) -> None:
        if response.status >= 400:
            _note(self._events.failed_requests, _clip(f"{response.status} {response.url}"))

    def _on_finished(self, request: Request) -> None:
        self._pending.discard(request)

    def _on_failed(self, request: Request) -> None:
        self._pending.discard(request)
        if request.failure != "net::ERR_ABORTED":
            _note(self._events.failed_requests, _clip(f"{request.failure} {request.url}"))
