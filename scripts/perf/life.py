"""A static app's whole sandbox life, over the same work in a fresh Chromium with no container."""

import threading
import time
from collections.abc import Awaitable, Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.async_api import Playwright, async_playwright

from appyard.orchestrator.browser.driver import FLAGS
from appyard.orchestrator.browser.session import Session, Site
from appyard.orchestrator.engine.provision import apt_install, is_root_on_debian
from appyard.orchestrator.records.actions import Click, Navigate
from appyard.orchestrator.records.settings import Settings
from appyard.orchestrator.sandbox.sandbox import open_sandbox
from appyard.orchestrator.sandbox.worker_context import WorkerContext, open_worker

from .common import PAGE, Figure, conditions, prepared, the_page

CHROMIUM = Path("/usr/lib/chromium/chromium-headless-shell")
ROUNDS = 21


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


async def _nothing(_: object) -> None:
    return None


async def _work(session: Session) -> None:
    seen = await session.perform(Click(selector="#add"))
    if not (seen.view and "<li" in seen.view.dom and await session.screenshot()):
        raise SystemExit(f"the page didn't work: {seen.detail}")


async def _in_a_sandbox(worker: WorkerContext) -> None:
    app = await prepared(worker, the_page())
    async with open_sandbox(worker, app, "instrumented", conditions()) as sandbox:
        await _work(sandbox.session)


async def _bare(playwright: Playwright, url: str, settings: Settings) -> None:
    """Its server is running already, and it isn't instrumented."""
    async with await playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser:
        site = Site(url, None, _nothing, _nothing, conditions())
        session = await Session.open(browser, site, settings)
        await session.perform(Navigate(action="open"))
        await _work(session)


async def _seconds(work: Callable[[], Awaitable[None]]) -> float:
    started = time.perf_counter()
    await work()
    return time.perf_counter() - started


async def measure(settings: Settings) -> list[Figure]:
    if not CHROMIUM.exists():
        if not is_root_on_debian():
            raise SystemExit("this measure needs Debian's chromium-headless-shell on the host")
        apt_install("chromium-headless-shell")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=str(PAGE))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://localhost:{server.server_port}/"
        async with open_worker(settings) as worker, async_playwright() as playwright:
            sides = partial(_in_a_sandbox, worker), partial(_bare, playwright, url, settings)
            rounds = [[await _seconds(side) for side in sides] for _ in range(ROUNDS + 1)]
        server.shutdown()
    ours, bare = map(median, zip(*rounds[1:], strict=True))
    print(f"  sandbox {ours:.3f} s, bare {bare:.3f} s: medians of {ROUNDS} alternating rounds")
    return [Figure("sandbox life over bare Chromium", ours / bare, 1.8)]
