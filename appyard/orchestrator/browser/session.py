"""One visit to an app: a browser context, its pages, and what each action does to them."""

import base64
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urljoin

import anyio
from playwright.async_api import (
    Browser,
    BrowserContext,
    CDPSession,
    Error,
    Geolocation,
    Page,
    ViewportSize,
)

from ..records.actions import Action, FillForm, Goto, Navigate, Press, Wait
from ..records.coverage import CoverageMap
from ..records.faults import HarnessFault
from ..records.result import Conditions
from ..records.settings import BrowserSettings
from ..records.trace import Events, Observation, Outcome
from ..records.view import Control, View
from .acting import act
from .aiming import NotPerformed
from .counters import Counters
from .events import Listener, Locate
from .observing import Observer, Unreadable
from .outside import Answer, Inside, Outside
from .scripts import init_script

WINDOW: ViewportSize = {"width": 1280, "height": 800}
STEP_MS = 500
"""How far a step moves our clock: enough for a debounce, and too little to miss a toast."""

_CLIPBOARD = ("clipboard-read", "clipboard-write")
_PERMISSIONS = ("geolocation", "notifications", "camera", "microphone", "screen-wake-lock")
_GREENWICH: Geolocation = {"latitude": 51.4779, "longitude": -0.0015, "accuracy": 20}
_MAX_PAGES = 8
_UNREADABLE_LOOKS = 25
_INTERRUPTIONS = 3
_DRAWING_ALLOWANCE = 4
"""A canvas is drawn in software here, so its page gets this many times as long for a step."""
_MAX_WORKER_WAIT_MS = 2000
_MAX_REAL_WAIT_MS = 60_000
_REQUEST_WAIT = 3


@dataclass(frozen=True)
class Site:
    """An app as the browser needs to know it."""

    url: str
    coverage_map: CoverageMap | None
    answer: Answer
    locate: Locate
    conditions: Conditions
    inside: Inside = field(default_factory=Inside)
    on_stand_in: Callable[[str], None] = lambda _: None


class Session:
    def __init__(self, context: BrowserContext, site: Site, settings: BrowserSettings) -> None:
        self.url = site.url
        self.site = site
        self.status: int | None = None
        """The HTTP status that the first page was last served with."""
        self.has_too_many_pages = False
        self._context = context
        self._settings = settings
        self._outside = Outside(site.answer, site.inside)
        self._counters = Counters(site.coverage_map.counters if site.coverage_map else 0)
        self._observer = Observer(self._counters)
        self._real_time = site.conditions.clock_start is None
        self.listener = Listener(
            context, self._counters, self._outside, site.locate, site.on_stand_in
        )
        self._devtools: dict[Page, CDPSession] = {}
        self._has_canvas = False
        self._crashed: set[Page] = set()
        context.on("page", self._on_page)

    @classmethod
    async def open(cls, browser: Browser, site: Site, settings: BrowserSettings) -> Self:
        """A fresh context with a blank page. It ends with the browser."""
        context = await browser.new_context(
            viewport=WINDOW,
            locale="en-US",
            timezone_id="UTC",
            permissions=[
                *_CLIPBOARD,
                *(_PERMISSIONS if site.conditions.grants_permissions else ()),
            ],
            geolocation=_GREENWICH,
            ignore_https_errors=bool(site.inside.hosts),
        )
        session = cls(context, site, settings)
        await context.add_init_script(init_script(site.coverage_map, site.conditions))
        live = [f"{host}/" for host in settings.live_hosts] if settings.live_assets else []
        await session._outside.attach(context, live)
        await context.new_page()
        return session

    async def afresh(self) -> Self:
        """Ends this visit, and begins another with nothing stored."""
        await self.close()
        return await self.another(self.site)

    async def another(self, site: Site) -> Self:
        """In the same browser, and sharing nothing with this one."""
        assert self._context.browser
        return await self.open(self._context.browser, site, self._settings)

    async def close(self) -> None:
        with anyio.move_on_after(5), suppress(Error):
            await self._context.close()

    async def visit(self, url: str) -> View | None:
        """Makes `url` the first page and opens it. None if it doesn't load."""
        self.url = url
        if "#" in url:  # Or the browser might only scroll.
            await self.page.goto("about:blank")
        seen = await self.perform(Navigate(action="open"))
        return seen.view if seen.outcome == "done" and (self.status or 200) < 400 else None

    @property
    def page(self) -> Page:
        """The newest page, which is the one that a user would be looking at."""
        return self._context.pages[-1]

    async def perform(
        self,
        action: Action,
        patience: float = 2,
        cuts: Sequence[int] = (),
        *,
        is_done: bool = False,
    ) -> Observation:
        """Does the action, lets the page settle, and looks at it. Always returns by a deadline.

        `cuts` are those of a recorded step, to pass time as it did. `is_done` says that a person
        has done the action already, so it only looks.
        """
        self._observer.cuts, self._observer.given_cuts = [], cuts
        self.listener.begin(action)
        before = self.listener.requests, len(self._context.pages)
        is_load = isinstance(action, Navigate | Goto)
        allowed = self._settings.load_timeout if is_load else self._settings.step_timeout
        outcome: Outcome = "done"
        detail = view = target = None
        if isinstance(action, Wait):
            detail = await self._wait(action.ms)
        allowed += action.hold_ms / 1000 if isinstance(action, Press) else 0
        allowed *= _DRAWING_ALLOWANCE if self._has_canvas and not is_load else 1
        allowed *= len(action.fields) if isinstance(action, FillForm) else 1
        with self._outside.deadline(allowed + (0 if is_load else patience)):
            try:
                target = None if is_done else await self._do(action, patience)
            except (NotPerformed, Error, ValueError) as error:
                outcome, detail = "not_performed", str(error).splitlines()[0]
            ms = action.ms if isinstance(action, Wait) else STEP_MS
            view = await self._look(0 if is_done else ms)
        self._outside.check()
        self._has_canvas = view.has_canvas if view else self._has_canvas
        if self._crashed:
            outcome, detail = "crashed", "the page crashed, most likely out of memory"
        elif view is None:
            outcome = "hung"
            detail = f"the page did not respond for {allowed:g} s, as in an endless loop"
            view = await self._interrupt()
        events = await self.listener.take()
        is_quiet = before == (self.listener.requests, len(self._context.pages))
        is_quiet = is_quiet and events == Events() and not self._observer.has_changed
        return Observation(
            outcome=outcome,
            detail=detail,
            target=target,
            responded=not (target and is_quiet and not target.frame),
            view=view,
            cuts=self._observer.cuts,
            events=events,
            counts=self._counters.take(),
        )

    async def _wait(self, ms: int) -> str | None:
        """Sleeps for what our clock doesn't reach, and says if that was cut short."""
        if self._real_time:
            await anyio.sleep(min(ms, _MAX_REAL_WAIT_MS) / 1000)
            return "waited 60 s, the most in real time" if ms > _MAX_REAL_WAIT_MS else None
        if self.page.workers or self._context.service_workers:
            await anyio.sleep(min(ms, _MAX_WORKER_WAIT_MS) / 1000)
        return None

    async def glance(self) -> View | None:
        """The page as it is, between steps."""
        with self._outside.deadline(self._settings.step_timeout):
            return await self._look(0)
        return None

    async def let_pass(self, ms: int) -> None:
        """Moves our clock between steps."""
        if not self._real_time:
            with anyio.move_on_after(self._settings.step_timeout), suppress(Error, IndexError):
                await self.page.evaluate("ms => globalThis.__appyard__?.pass(ms)", ms)

    async def unrecorded_counts(self) -> dict[int, int]:
        for page in self._context.pages:
            await self._observer.collect_counts(page)
        return self._counters.peek()

    async def evaluate(self, code: str) -> str:
        """The value as JSON, or what went wrong."""
        with anyio.move_on_after(self._settings.step_timeout):
            try:
                return json.dumps(await self.page.evaluate(code), ensure_ascii=False, default=str)
            except (Error, ValueError) as error:
                return str(error).splitlines()[0].removeprefix("Page.evaluate: ")
        await self._interrupt()
        return "It gave no value in time, and was stopped."

    async def screenshot(self) -> bytes | None:
        """A JPEG of the viewport, or None if the page won't draw."""
        with anyio.move_on_after(self._settings.step_timeout), suppress(Error, IndexError):
            devtools = await self.devtools()
            shot = await devtools.send("Page.captureScreenshot", {"format": "jpeg", "quality": 70})
            return base64.b64decode(shot["data"])
        return None

    async def _do(self, action: Action, patience: float) -> Control | None:
        # Only a session that was attached beforehand can break into an endless loop.
        devtools = await self.devtools()
        if isinstance(action, Goto):
            await self.page.goto(urljoin(self.site.url, action.url), wait_until="commit", timeout=0)
            return None
        if not isinstance(action, Navigate):
            return await act(self.page, action, patience, real_time=self._real_time)
        if action.action == "open":
            response = await self.page.goto(self.url, wait_until="commit", timeout=0)
            self.status = response.status if response else self.status
        elif action.action == "reload":
            await self.page.reload(wait_until="commit", timeout=0)
        elif action.action == "back":
            history = await devtools.send("Page.getNavigationHistory")
            if all(
                e["url"] == "about:blank" for e in history["entries"][: history["currentIndex"]]
            ):
                raise NotPerformed("there is no page to go back to")
            await self.page.go_back(wait_until="commit", timeout=0)
        elif len(self._context.pages) > 1:
            await self.page.close()
        else:
            raise NotPerformed("no popup is open")
        return None

    async def _look(self, ms: int) -> View | None:
        """Looks again while the page is navigating or waiting for requests."""
        rounds = unreadable = 0
        # Answers come before time passes, so that their order doesn't depend on the machine.
        await self.listener.requests_end(self._outside.deadline(_REQUEST_WAIT))
        while not self._crashed:
            self.check_browser()
            if not self._context.pages:
                await (await self._context.new_page()).goto(self.url, timeout=0)
            page = self.page
            try:
                view = await self._observer.observe(page, ms, is_popup=len(self._context.pages) > 1)
            except (Error, Unreadable) as error:
                # A document that is being replaced can trip our script for a moment.
                if (unreadable := unreadable + isinstance(error, Unreadable)) > _UNREADABLE_LOOKS:
                    raise HarnessFault("observe", f"the page can't be read: {error}") from None
                await anyio.sleep(0.02)
                continue
            rounds, ms = rounds + 1, STEP_MS
            deadline = self._outside.deadline(_REQUEST_WAIT)
            was_loading = rounds <= 3 and await self.listener.requests_end(deadline)
            if not was_loading and page in self._context.pages[-1:]:
                for other in self._context.pages[:-1]:
                    await self._observer.collect_counts(other)
                return view
        return None

    async def _interrupt(self) -> View | None:
        """Stops the script that is running, which keeps its counts and often saves the page."""
        for _ in range(_INTERRUPTIONS):  # The next script or handler may spin too.
            with anyio.move_on_after(3):
                for devtools in list(self._devtools.values()):
                    with suppress(Error):
                        await devtools.send("Runtime.terminateExecution")
                return await self._look(0)
        self.check_browser()
        return None

    def check_browser(self) -> None:
        if not (self._context.browser and self._context.browser.is_connected()):
            raise HarnessFault("browser", "the browser's container ended")

    async def devtools(self) -> CDPSession:
        page = self.page
        if page not in self._devtools:
            self._devtools[page] = await self._context.new_cdp_session(page)
        return self._devtools[page]

    async def _on_page(self, page: Page) -> None:
        page.on("crash", lambda crashed: self._crashed.add(crashed))
        if len(self._context.pages) > _MAX_PAGES:
            self.has_too_many_pages = True
            with suppress(Error):
                await page.close()
