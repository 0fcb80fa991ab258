"""Reading a page and its frames."""

from contextlib import suppress

import anyio
from playwright.async_api import Error, Frame, Page
from pydantic import ValidationError

from ..records.base import Record
from ..records.trace import Control, View
from .counters import Counters

_SETTLE_MS = 350
_MAX_FRAMES = 20


class _Snapshot(Record):
    dom: str
    controls: list[Control]
    counts: str


async def observe(page: Page, counters: Counters, *, is_popup: bool) -> View:
    """Raises Playwright's `Error` if the page navigates meanwhile."""
    top = await _snapshot(page.main_frame, counters, _SETTLE_MS)
    doms, controls = [top.dom], top.controls
    for frame in page.frames[1:_MAX_FRAMES]:
        # A frame that is loading lazily has no document to answer from.
        with suppress(Error), anyio.move_on_after(1 if frame.url else 0):
            inner = await _snapshot(frame, counters, 0)
            doms.append(f"<!-- frame -->\n{inner.dom}")
            if inner.controls and (path := await _path_to(frame)):
                controls += [c.model_copy(update={"frame": path}) for c in inner.controls]
    return View(url=page.url, dom="\n".join(doms), controls=tuple(controls), is_popup=is_popup)


async def collect_counts(page: Page, counters: Counters) -> None:
    for frame in page.frames[:_MAX_FRAMES]:
        with suppress(Error), anyio.move_on_after(1 if frame.url else 0):
            counters.add(str(await frame.evaluate("__appyard__.counts()")))


async def _snapshot(frame: Frame, counters: Counters, settle_ms: int) -> _Snapshot:
    answer = await frame.evaluate("ms => globalThis.__appyard__?.observe(ms)", settle_ms)
    try:
        snapshot = _Snapshot.model_validate_json(answer)
    except ValidationError:
        # Chromium's own pages, such as its viewer for images, don't run our script.
        return _Snapshot(dom="", controls=[], counts="[]")
    counters.add(snapshot.counts)
    return snapshot


async def _path_to(frame: Frame) -> tuple[str, ...] | None:
    """None for a frame that can't be seen."""
    path: tuple[str, ...] = ()
    while frame.parent_frame:
        element = await frame.frame_element()
        selector = await element.evaluate("e => e.checkVisibility() && __appyard__.selectorOf(e)")
        if not selector:
            return None
        path, frame = (selector, *path), frame.parent_frame
    return path
