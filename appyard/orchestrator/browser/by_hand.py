"""A person's own mouse and keys, passed to the page as they come and summed up as actions."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import anyio
from playwright.async_api import Error, Page
from pydantic import Field, ValidationError

from ..records.actions import Action, Click, Drag, Press, Scroll, Spot, Stroke, Type
from ..records.base import Record
from .scripts import read_script
from .session import Session

_MODIFIERS = ("Control", "Alt", "Meta", "Shift")
_STILL = 5
_HELD_MS = 250
_SECONDS = 3


class Input(Record):
    """Places are fractions of the window."""

    type: Literal["move", "down", "up", "wheel", "keydown", "keyup"]
    x: float = Field(0, ge=0, le=1)
    y: float = Field(0, ge=0, le=1)
    button: Literal["left", "middle", "right"] = "left"
    clicks: int = Field(1, ge=1)
    dy: int = 0
    key: str = Field("", max_length=40)


class _Under(Record):
    selector: str
    is_canvas: bool
    x: float
    y: float
    width: float = Field(gt=0)
    height: float = Field(gt=0)

    def spot(self, point: tuple[float, float]) -> Spot:
        across, down = (point[0] - self.x) / self.width, (point[1] - self.y) / self.height
        return round(min(max(across, 0), 1), 3), round(min(max(down, 0), 1), 3)


@dataclass
class Hands:
    _pressed: _Under | None = None
    _path: list[tuple[float, float]] = field(default_factory=list)
    _keys: dict[str, float] = field(default_factory=dict)
    """Those that are down, and since when."""

    async def give(self, session: Session, event: Input) -> Action | None:
        """Returns the action that this input has completed, if any."""
        with anyio.move_on_after(_SECONDS), suppress(Error, ValidationError):
            is_key = event.type.startswith("key")
            return await (self._key if is_key else self._mouse)(session.page, event)
        return None

    async def _mouse(self, page: Page, event: Input) -> Action | None:
        size = page.viewport_size or {"width": 0, "height": 0}
        point = event.x * size["width"], event.y * size["height"]
        await page.mouse.move(*point)
        if event.type == "wheel":
            await page.mouse.wheel(0, event.dy)
            return Scroll(dy=event.dy)
        if event.type == "down":
            self._pressed, self._path = await _under(page, point), []
            await page.mouse.down(button=event.button, click_count=event.clicks)
        self._path += [point] if self._pressed else []
        if event.type != "up":
            return None
        start, self._pressed = self._pressed, None
        has_moved = start and math.dist(self._path[0], point) > _STILL
        end = await _under(page, point) if has_moved else None
        await page.mouse.up(button=event.button, click_count=event.clicks)
        if not start:
            return None
        if not has_moved:
            name: Literal["click", "right_click"] = (
                "right_click" if event.button == "right" else "click"
            )
            return Click(
                action=name,
                selector=start.selector,
                at=start.spot(point) if start.is_canvas else None,
            )
        if end and not start.is_canvas and end.selector != start.selector:
            return Drag(selector=start.selector, to=end.selector)
        points = [*self._path[:: len(self._path) // 20 + 1], point]
        return Stroke(selector=start.selector, points=tuple(map(start.spot, points)))

    async def _key(self, page: Page, event: Input) -> Action | None:
        key = event.key
        if len(key) == 1 and not key.isascii():  # Playwright knows only an American keyboard.
            if event.type == "keyup":
                return None
            await page.keyboard.type(key)
            return Type(text=key)
        if event.type == "keydown":
            self._keys.setdefault(key, time.monotonic())
            await page.keyboard.down(key)
            return None
        await page.keyboard.up(key)
        if (since := self._keys.pop(key, None)) is None or key in _MODIFIERS:
            return None
        held = round((time.monotonic() - since) * 1000)
        chord = "+".join([*(name for name in _MODIFIERS if name in self._keys), key])
        return Press(key=chord, hold_ms=min(held, 60_000) if held > _HELD_MS else 0)


async def _under(page: Page, point: tuple[float, float]) -> _Under | None:
    try:
        return _Under.model_validate(await page.evaluate(read_script("under"), list(point)))
    except ValidationError:
        return None
