"""Performing an action as a user would: with the real mouse and keyboard, on what can be seen."""

from typing import Any

import anyio
from playwright.async_api import FrameLocator, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from ..records.actions import Action, Click, Fill, Hover, OnElement, Press, Scroll, Select


class NotPerformed(Exception):
    """The action can't be done on this page."""


async def act(page: Page, action: Action, patience: float) -> None:
    """Waits up to `patience` seconds for the element, and any time for the app's handlers."""
    match action:
        case Click() | Hover():
            element, point = await _aim(page, action, patience)
            if action.frame:
                gesture = element.click if isinstance(action, Click) else element.hover
                await gesture(position=point["inside"], force=True, timeout=0)
            else:
                move = page.mouse.click if isinstance(action, Click) else page.mouse.move
                await move(point["x"], point["y"])
        case Fill():
            element, _ = await _aim(page, action, patience)
            await element.fill(action.text, timeout=patience * 1000)
        case Select():
            element, _ = await _aim(page, action, patience)
            await element.select_option(action.value, timeout=patience * 1000)
        case Press():
            await page.keyboard.press(action.key)
        case Scroll():
            await page.mouse.wheel(0, action.dy)


async def _aim(page: Page, action: OnElement, patience: float) -> tuple[Locator, dict[str, Any]]:
    scope: Page | FrameLocator = page
    for selector in action.frame:
        scope = scope.locator(selector).first.content_frame
    element = scope.locator(action.selector).first
    deadline = anyio.current_time() + patience
    while True:
        try:
            point = await element.evaluate(
                "e => __appyard__.aim(e)", timeout=max(patience, 2) * 1000
            )
        except PlaywrightTimeout:
            raise NotPerformed(f"no element matches {action.selector}") from None
        if point:
            return element, point
        if anyio.current_time() > deadline:
            raise NotPerformed(f"{action.selector} is hidden, covered or disabled")
        await anyio.sleep(0.05)
