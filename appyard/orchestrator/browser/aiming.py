"""Finding the point where a user would put the mouse."""

from dataclasses import dataclass
from typing import Any

import anyio
from playwright.async_api import ElementHandle, Frame, Page
from pydantic import ValidationError

from ..records.actions import Spot
from ..records.base import Record
from ..records.view import Control

_AIM = "([element, spot]) => globalThis.__appyard__?.aim(element, spot) ?? 'missing'"


class NotPerformed(Exception):
    """The action can't be done on this page."""


class _Box(Record):
    x: float
    y: float
    width: float
    height: float


class _Answer(Record):
    x: float
    y: float
    box: _Box
    control: Control


@dataclass(frozen=True)
class Target:
    """An element that can be seen and isn't covered. Places are in the page's window."""

    frame: Frame
    control: Control
    point: tuple[float, float]
    box: _Box

    def place(self, spot: Spot) -> tuple[float, float]:
        return self.box.x + self.box.width * spot[0], self.box.y + self.box.height * spot[1]

    async def read(self, expression: str) -> Any:
        """Evaluates an expression in which `e` is the element."""
        return await self.frame.evaluate(f"(e => {expression})(__appyard__.aimed())")

    async def element(self) -> ElementHandle:
        handle = await self.frame.evaluate_handle("__appyard__.aimed()")
        if element := handle.as_element():
            return element
        raise NotPerformed(f"{self.control.selector} has left the page")


@dataclass(frozen=True)
class Aimer:
    page: Page
    patience: float
    """How many seconds to wait for an element."""

    async def aim(self, selector: str, frames: tuple[str, ...], at: Spot | None = None) -> Target:
        frame = await self.frame(frames)
        answer = await self._find(frame, selector, at)
        control = answer.control.model_copy(update={"frame": frames})
        target = Target(frame, control, (answer.x, answer.y), answer.box)
        if frames and (box := await (await target.element()).bounding_box()):
            point = answer.x + box["x"] - answer.box.x, answer.y + box["y"] - answer.box.y
            return Target(frame, control, point, _Box(**box))
        return target

    async def frame(self, selectors: tuple[str, ...]) -> Frame:
        frame = self.page.main_frame
        for selector in selectors:
            await self._find(frame, selector, None)
            element = await frame.query_selector(selector)
            if not (inner := element and await element.content_frame()):
                raise NotPerformed(f"{selector} is not a frame")
            frame = inner
        return frame

    async def _find(self, frame: Frame, selector: str, at: Spot | None) -> _Answer:
        deadline = anyio.current_time() + self.patience
        spot = list(at) if at else None
        while True:
            # Plain CSS takes one round trip. Playwright's selectors also reach into shadow roots.
            answer = await frame.evaluate(_AIM, [selector, spot])
            if answer == "missing" and (element := await frame.query_selector(selector)):
                answer = await frame.evaluate(_AIM, [element, spot])
            try:
                return _Answer.model_validate_json(answer)
            except ValidationError:
                if anyio.current_time() < deadline:
                    await self.pass_time(100)
                elif answer == "missing":
                    raise NotPerformed(f"no element matches {selector}") from None
                else:
                    raise NotPerformed(f"{selector} is hidden, covered or disabled") from None

    async def pass_time(self, ms: int) -> None:
        """On the page's clock as well as on the real one."""
        await anyio.sleep(ms / 1000)
        await self.page.evaluate("ms => globalThis.__appyard__?.advance(ms)", ms)
