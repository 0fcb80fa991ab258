"""Performing an action as a user would: with the real mouse and keyboard, on what can be seen."""

from collections.abc import Sequence

import anyio
from playwright.async_api import Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from ..records import actions as a
from ..records.view import Control
from . import fields
from .aiming import Aimer, NotPerformed, Target
from .files import sample_file

_EVENT_TIMEOUT_MS = 3000


async def act(page: Page, action: a.Action, patience: float, *, real_time: bool) -> Control | None:
    """Waits up to `patience` seconds for an element, and any time for the app's handlers.

    Returns the element that was acted on, if there was one.
    """
    aimer = Aimer(page, patience)
    match action:
        case a.OnElement():
            at = action.at if isinstance(action, a.Click | a.Hover) else None
            target = await aimer.aim(action.selector, action.frame, at)
            await _act_on(aimer, target, action)
            return target.control
        case a.FillForm():
            await _fill_form(page, action, patience, real_time=real_time)
        case a.Press():
            await _press(aimer, action, real_time=real_time)
        case a.Type():
            await page.keyboard.type(action.text)
        case a.Scroll():
            if action.selector:
                await page.mouse.move(*(await aimer.aim(action.selector, action.frame)).point)
            await page.mouse.wheel(0, action.dy)
            await anyio.sleep(0.03)  # The wheel is handled a frame after it is acknowledged.
        case a.Resize():
            await page.set_viewport_size({"width": action.width, "height": action.height})
        case a.Skip():
            raise NotPerformed(action.reason)
    return None


async def _act_on(aimer: Aimer, target: Target, action: a.OnElement) -> None:
    page, mouse = aimer.page, aimer.page.mouse
    match action:
        case a.Click(action="double_click"):
            await mouse.dblclick(*target.point)
        case a.Click(action="download"):
            try:
                async with page.expect_download(timeout=_EVENT_TIMEOUT_MS):
                    await mouse.click(*target.point)
                    await page.evaluate("__appyard__.advance(2000)")
            except PlaywrightTimeout:
                pass  # The click was made, and the step shows that no file came.
        case a.Click():
            button = "right" if action.action == "right_click" else None
            await mouse.click(*target.point, button=button)  # type: ignore[arg-type]
        case a.Hover():
            await mouse.move(*target.point, steps=2)
        case a.Fill():
            await fields.fill(page, target, action.text)
        case a.Select():
            await fields.select(page, target, action.value)
        case a.Check() if target.control.is_selected != action.checked:
            await mouse.click(*target.point)
        case a.Stroke():
            await _drag(page, [target.place(spot) for spot in action.points])
        case a.Drag():
            await _drag_to(aimer, target, action)
        case a.Upload():
            try:
                async with page.expect_file_chooser(timeout=_EVENT_TIMEOUT_MS) as opened:
                    await mouse.click(*target.point)
                await (await opened.value).set_files(sample_file(action.file))
            except PlaywrightTimeout:
                raise NotPerformed(f"{action.selector} opened no file chooser") from None
            await anyio.sleep(0.05)  # Reading a file takes real time.


async def _fill_form(page: Page, form: a.FillForm, patience: float, *, real_time: bool) -> None:
    """One field can hide or replace another, which is no reason to leave the rest empty."""
    failures = []
    for field in form.fields:
        try:
            await act(page, field, patience, real_time=real_time)
        except NotPerformed as failure:
            failures.append(failure)
    if failures:
        raise failures[0]


async def _press(aimer: Aimer, action: a.Press, *, real_time: bool) -> None:
    page = aimer.page
    if action.selector == "body":
        await (await aimer.frame(action.frame)).evaluate(
            "(focus(), document.activeElement?.blur())"
        )
    elif action.selector:
        await (await aimer.aim(action.selector, action.frame)).read("e.focus()")
    if not action.hold_ms:
        await page.keyboard.press(action.key)
        return
    keys = [action.key] if action.key.endswith("+") else action.key.split("+")
    try:
        for key in keys:
            await page.keyboard.down(key)
        if real_time:
            await anyio.sleep(action.hold_ms / 1000)
        else:
            await page.evaluate("ms => __appyard__.advance(ms)", action.hold_ms)
    finally:
        for key in reversed(keys):
            await page.keyboard.up(key)


async def _drag(page: Page, points: Sequence[tuple[float, float]]) -> None:
    await page.mouse.move(*points[0])
    await page.mouse.down()
    for point in points[1:]:
        await page.mouse.move(*point, steps=2)
    await page.mouse.up()


async def _drag_to(aimer: Aimer, source: Target, action: a.Drag) -> None:
    mouse, (x, y) = aimer.page.mouse, source.point
    await mouse.move(x, y)
    await mouse.down()
    try:
        # Libraries start a drag only after the pointer has moved a little, and a timer has run.
        await mouse.move(x + 8, y + 8, steps=2)
        await aimer.page.evaluate("__appyard__.advance(300)")
        goal = await aimer.aim(action.to, action.frame)
        await mouse.move(*goal.point, steps=2)
        await mouse.move(goal.point[0] + 1, goal.point[1])
    finally:
        await mouse.up()
