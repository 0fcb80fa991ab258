"""Reading a page and its frames, and passing time in them."""

from collections.abc import Sequence
from contextlib import suppress

import anyio
from playwright.async_api import Error, Frame, Page
from pydantic import ValidationError

from ..records.base import Record, explain
from ..records.view import Control, Handler, View
from .counters import Counters

_MAX_FRAMES = 20


class Unreadable(Exception):
    """Our script in the page threw, or gave something that isn't an observation."""


class _Snapshot(Record):
    dom: str = ""
    controls: list[Control] = []
    handlers: list[Handler] = []
    is_blank: bool = False
    has_canvas: bool = False
    below: int = 0
    width: int = 0
    has_changed: bool = True
    counts: str = "[]"
    time: float | None = None
    next_ref: int = 0
    cuts: list[int] = []


class Observer:
    """Keeps one clock and one series of references across all the documents of a visit."""

    def __init__(self, counters: Counters) -> None:
        self.has_changed = True
        """Whether the last page changed after the last aim at an element in it."""
        self.cuts: list[int] = []
        """Where each advance of the clock was cut short in this step, or -1."""
        self.given_cuts: Sequence[int] = ()
        self._counters = counters
        self._time = 0.0
        self._next_ref = 1

    async def observe(self, page: Page, ms: int, *, is_popup: bool) -> View:
        """Lets `ms` pass first. Raises Playwright's `Error` if the page navigates meanwhile."""
        began = self._time
        top = await self._snapshot(page.main_frame, ms, began, self.given_cuts[len(self.cuts) :])
        self.cuts += top.cuts
        self._time = max(began, top.time or 0)
        self.has_changed = top.has_changed
        doms, controls, handlers = [top.dom], top.controls, top.handlers
        for frame in page.frames[1:_MAX_FRAMES]:
            # A frame that is loading lazily has no document to answer from.
            with suppress(Error), anyio.move_on_after(5 if frame.url else 0):
                inner = await self._snapshot(frame, ms, began)
                doms.append(f"<!-- frame -->\n{inner.dom}")
                handlers += [handler for handler in inner.handlers if handler.due_ms]
                if inner.controls and (path := await _path_to(frame)):
                    controls += [c.model_copy(update={"frame": path}) for c in inner.controls]
        return View(
            url=page.url,
            dom="\n".join(doms),
            controls=tuple(controls),
            handlers=tuple(handlers),
            is_popup=is_popup,
            is_blank=top.is_blank,
            has_canvas=top.has_canvas,
            below=top.below,
            width=top.width,
        )

    async def collect_counts(self, page: Page) -> None:
        for frame in page.frames[:_MAX_FRAMES]:
            with suppress(Error), anyio.move_on_after(1 if frame.url else 0):
                self._counters.add(str(await frame.evaluate("__appyard__.counts()")))

    async def _snapshot(
        self, frame: Frame, ms: int, time: float, cuts: Sequence[int] = ()
    ) -> _Snapshot:
        answer = await frame.evaluate(
            "request => globalThis.__appyard__?.observe(request).catch((e) => ({error: `${e}`}))",
            {"ms": ms, "time": time, "ref": self._next_ref, "given": list(cuts)},
        )
        if answer is None:  # Chromium's own pages, such as its image viewer, lack our script.
            return _Snapshot()
        if isinstance(answer, dict):
            raise Unreadable(str(answer.get("error"))[:300])
        try:
            snapshot = _Snapshot.model_validate_json(answer)
        except ValidationError as error:
            raise Unreadable(explain(error)[:300]) from None
        self._counters.add(snapshot.counts)
        self._next_ref = max(self._next_ref, snapshot.next_ref)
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
