"""One visit to an app: a browser context, its pages, and what each action does to them."""

import base64
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import anyio
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page

from ..records.actions import Action, Navigate, Wait
from ..records.coverage import CoverageMap
from ..records.faults import HarnessFault
from ..records.settings import Settings
from ..records.trace import Observation, Outcome, View
from .acting import NotPerformed, act
from .counters import Counters, runtime_script
from .events import Listener, Locate
from .observing import collect_counts, observe
from .outside import Answer, Outside

_MAX_PAGES = 8
_REQUEST_WAIT = 3


@dataclass(frozen=True)
class Site:
    """An app as the browser needs to know it."""

    url: str
    coverage_map: CoverageMap | None
    answer: Answer
    locate: Locate


class Session:
    def __init__(self, context: BrowserContext, site: Site, settings: Settings) -> None:
        self.url = site.url
        self.status: int | None = None
        """The HTTP status that the first page was last served with."""
        self._context = context
        self._settings = settings
        self._outside = Outside(site.answer)
        self._counters = Counters(site.coverage_map.counters if site.coverage_map else 0)
        self._listener = Listener(context, self._counters, site.locate)
        self._devtools: dict[Page, CDPSession] = {}
        self._crashed: set[Page] = set()
        context.on("page", self._on_page)

    @classmethod
    async def open(cls, browser: Browser, site: Site, settings: Settings) -> Self:
        """A fresh context with a blank page. It ends with the browser."""
        context = await browser.new_context(
            viewport={"width": 1280, "height": 800},
            locale="en-US",
            timezone_id="UTC",
            permissions=["clipboard-read", "clipboard-write"],
        )
        session = cls(context, site, settings)
        scripts = [Path(__file__).with_name("page.js").read_text()]
        scripts += [runtime_script(site.coverage_map)] if site.coverage_map else []
        await context.add_init_script("\n".join(scripts))
        await session._outside.attach(context, settings.live_hosts if settings.live_assets else ())
        await context.new_page()
        return session

    @property
    def page(self) -> Page:
        """The newest page, which is the one that a user would be looking at."""
        return self._context.pages[-1]

    async def perform(self, action: Action, patience: float = 2) -> Observation:
        """Does the action, lets the page settle, and looks at it. Always returns by a deadline."""
        started = anyio.current_time()
        is_load = isinstance(action, Navigate)
        allowed = self._settings.load_timeout if is_load else self._settings.step_timeout
        if isinstance(action, Wait):
            await anyio.sleep(action.ms / 1000)
        outcome: Outcome = "done"
        detail = view = None
        with self._outside.deadline(allowed + (0 if is_load else patience)):
            try:
                await self._do(action, patience)
            except (NotPerformed, Error) as error:
                outcome, detail = "not_performed", str(error).splitlines()[0]
            view = await self._look()
        self._outside.check()
        if self._crashed:
            outcome, detail = "crashed", "the page crashed, most likely out of memory"
        elif view is None:
            outcome = "hung"
            detail = f"the page did not respond for {allowed:g} s, as in an endless loop"
            view = await self._interrupt()
        return Observation(
            outcome=outcome,
            detail=detail,
            view=view,
            events=await self._listener.take(),
            counts=self._counters.take(),
            seconds=anyio.current_time() - started,
        )

    async def screenshot(self) -> bytes | None:
        """A JPEG of the viewport, or None if the page won't draw."""
        with anyio.move_on_after(self._settings.step_timeout), suppress(Error):
            devtools = await self._devtools_of(self.page)
            shot = await devtools.send("Page.captureScreenshot", {"format": "jpeg", "quality": 70})
            return base64.b64decode(shot["data"])
        return None

    async def _do(self, action: Action, patience: float) -> None:
        # Only a session that was attached beforehand can break into an endless loop.
        await self._devtools_of(self.page)
        if not isinstance(action, Navigate):
            await act(self.page, action, patience)
        elif action.action == "open":
            response = await self.page.goto(self.url, wait_until="commit", timeout=0)
            self.status = response.status if response else self.status
        elif action.action == "reload":
            await self.page.reload(wait_until="commit", timeout=0)
        elif action.action == "back":
            devtools = await self._devtools_of(self.page)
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

    async def _look(self) -> View | None:
        """Looks again while the page is navigating or waiting for requests."""
        rounds = 0
        while not self._crashed:
            self._check_browser()
            if not self._context.pages:
                await (await self._context.new_page()).goto(self.url, timeout=0)
            page = self.page
            try:
                view = await observe(page, self._counters, is_popup=len(self._context.pages) > 1)
            except Error:
                await anyio.sleep(0.02)
                continue
            rounds += 1
            deadline = self._outside.deadline(_REQUEST_WAIT)
            was_loading = rounds <= 3 and await self._listener.requests_end(deadline)
            if not was_loading and page in self._context.pages[-1:]:
                for other in self._context.pages[:-1]:
                    await collect_counts(other, self._counters)
                return view
        return None

    async def _interrupt(self) -> View | None:
        """Stops the script that is running, which keeps its counts and often saves the page."""
        with anyio.move_on_after(3):
            for devtools in list(self._devtools.values()):
                with suppress(Error):
                    await devtools.send("Runtime.terminateExecution")
            return await self._look()
        self._check_browser()
        return None

    def _check_browser(self) -> None:
        if not (self._context.browser and self._context.browser.is_connected()):
            raise HarnessFault("browser", "the browser's container ended")

    async def _devtools_of(self, page: Page) -> CDPSession:
        if page not in self._devtools:
            self._devtools[page] = await self._context.new_cdp_session(page)
        return self._devtools[page]

    async def _on_page(self, page: Page) -> None:
        page.on("crash", lambda crashed: self._crashed.add(crashed))
        if len(self._context.pages) > _MAX_PAGES:
            with suppress(Error):
                await page.close()
