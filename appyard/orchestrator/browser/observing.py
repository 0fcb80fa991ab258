"""Reading a page and its frames, and passing time in them."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import anyio
from playwright.async_api import Error, Frame, Page
from pydantic import ValidationError

from ..records.base import Record, explain
from ..records.trace import LateTexts
from ..records.view import Box, Control, Handler, Notice, View
from .counters import Counters

_MAX_FRAMES = 20
_SERIALS = itertools.count(1)


class Unreadable(Exception):
    """Our script in the page threw, or gave something that isn't an observation."""


class Snapshot(Record):
    awaited: Literal["page", "request"] | None = None
    """What the page is still waiting for, in which case it says nothing else."""
    is_fetching: bool = False
    dom: str = ""
    controls: list[Control] = []
    handlers: list[Handler] = []
    disabled: tuple[Control, ...] = ()
    hidden_handlers: tuple[Handler, ...] = ()
    notices: tuple[Notice, ...] = ()
    is_blank: bool = False
    canvases: list[Box] = []
    aimed: Box | None = None
    pointed: tuple[Box, ...] = ()
    above: int = 0
    has_scrolled: bool = False
    has_restyled: bool = False
    below: int = 0
    width: int = 0
    height: int = 0
    has_changed: bool = True
    passing: list[str] = []
    showed_loading: bool = False
    validation: str | None = None
    late: list[LateTexts] = []
    counts: str = "[]"
    time: float | None = None
    next_ref: int = 0
    cuts: list[int] = []


class Observer:
    """Keeps one clock and one series of references across all the documents of a visit."""

    def __init__(self, counters: Counters) -> None:
        self.serial = 0
        self.last = Snapshot()
        self.looks: list[Snapshot] = []
        """Those of the first window in this step."""
        self.late: list[LateTexts] = []
        self._given_cuts: Sequence[int] = ()
        self._counters = counters
        self._time = 0.0
        self._next_ref = 1

    def begin(self, cuts: Sequence[int]) -> None:
        self.serial, self.looks, self._given_cuts = next(_SERIALS), [], cuts

    @property
    def cuts(self) -> list[int]:
        """Where each advance of the clock was cut short in this step, or -1."""
        return [cut for look in self.looks for cut in look.cuts]

    def transients(self) -> dict[str, object]:
        """The events of this step that only the page knows of."""
        looks = self.looks
        return {
            "passing": [*dict.fromkeys(text for look in looks for text in look.passing)],
            "showed_loading": any(look.showed_loading for look in looks),
            "validation": next((look.validation for look in looks if look.validation), None),
        }

    async def observe(
        self, page: Page, ms: int, patience_ms: int, *, is_popup: bool
    ) -> View | None:
        """Lets `ms` pass first. None if the page is still answering after `patience_ms`.

        Raises Playwright's `Error` if the page navigates meanwhile.
        """
        began, cuts = self._time, self._given_cuts[len(self.cuts) :]
        self.last = top = await self._snapshot(page.main_frame, ms, began, cuts, patience_ms)
        if top.awaited:
            return None
        self.looks.append(top)
        self.late += [late for late in top.late if late.step != self.serial]
        self._time = max(began, top.time or 0)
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
            disabled=top.disabled,
            hidden_handlers=top.hidden_handlers,
            notices=top.notices,
            is_popup=is_popup,
            is_blank=top.is_blank,
            has_canvas=bool(top.canvases),
            canvases=tuple(top.canvases),
            pointed=top.pointed,
            above=top.above,
            has_scrolled=any(look.has_scrolled for look in self.looks),
            below=top.below,
            width=top.width,
            height=top.height,
        )

    async def collect_counts(self, page: Page) -> None:
        for frame in page.frames[:_MAX_FRAMES]:
            with suppress(Error), anyio.move_on_after(1 if frame.url else 0):
                self._counters.add(str(await frame.evaluate("__appyard__.counts()")))

    async def _snapshot(
        self, frame: Frame, ms: int, time: float, cuts: Sequence[int] = (), patience: int = 0
    ) -> Snapshot:
        answer = await frame.evaluate(
            "request => globalThis.__appyard__?.observe(request).catch((e) => ({error: `${e}`}))",
            {
                "ms": ms,
                "time": time,
                "ref": self._next_ref,
                "given": list(cuts),
                "step": self.serial,
                "patience": patience,
            },
        )
        if answer is None:  # Chromium's own pages, such as its image viewer, lack our script.
            return Snapshot()
        if isinstance(answer, dict):
            raise Unreadable(str(answer.get("error"))[:300])
        try:
            snapshot = Snapshot.model_validate_json(answer)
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
