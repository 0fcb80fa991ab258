"""Performing an action as a user would: with the real mouse and keyboard, on what can be seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import anyio
from playwright.async_api import Error, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from ..records import actions as a
from . import choices, fields
from .aiming import Aimer, NotPerformed, ReadBack, Target
from .files import sample_file

_EVENT_TIMEOUT_MS = 3000
_DRAG_LEGS = 4


@dataclass
class Acted:
    target: Target | None = None
    """The element that was acted on, if there was just one."""
    doubts: list[tuple[Target, ReadBack]] = field(default_factory=list)
    """The controls that didn't show their new value at once."""

    async def refusal(self) -> tuple[Target, str] | None:
        """To be asked once the page has answered. A control that has gone took its value."""
        for target, read_back in self.doubts:
            with anyio.move_on_after(1), suppress(Error, ValueError):
                if complaint := await read_back():
                    return target, complaint
        return None


async def act(aimer: Aimer, action: a.Action, *, real_time: bool) -> Acted:
    """Waits as long as the aimer will for an element, and any time for the app's handlers."""
    page = aimer.page
    match action:
        case a.OnElement():
            at = action.at if isinstance(action, a.Click | a.Hover) else None
            target = await aimer.aim(action.selector, action.frame, at)
            read_back = await _act_on(aimer, target, action)
            return Acted(target, [(target, read_back)] if read_back else [])
        case a.FillForm():
            return await _fill_form(aimer, action, real_time=real_time)
        case a.Press():
            await _press(aimer, action, real_time=real_time)
        case a.Type():
            await page.keyboard.type(action.text)
        case a.Paste():
            into = await aimer.aim(action.selector, action.frame) if action.selector else None
            if into:
                await page.mouse.click(*into.point)
            await fields.paste(page, action.text)
            return Acted(into)
        case a.Scroll():
            if action.selector:
                await page.mouse.move(*(await aimer.aim(action.selector, action.frame)).point)
            await page.mouse.wheel(0, action.dy)
            await anyio.sleep(0.03)  # The wheel is handled a frame after it is acknowledged.
        case a.Resize():
            await page.set_viewport_size({"width": action.width, "height": action.height})
        case a.Skip():
            raise NotPerformed(action.reason)
    return Acted()


async def _act_on(aimer: Aimer, target: Target, action: a.OnElement) -> ReadBack | None:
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
            return await fields.fill(aimer, target, action.text)
        case a.Select():
            return await choices.select(aimer, target, action.option)
        case a.Check():
            return await fields.check(page, target, action.checked)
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
    return None


async def _fill_form(aimer: Aimer, form: a.FillForm, *, real_time: bool) -> Acted:
    """One field can hide or replace another, which is no reason to leave the rest empty."""
    failures, acted = [], Acted()
    for one in form.fields:
        try:
            acted.doubts += (await act(aimer, one, real_time=real_time)).doubts
        except NotPerformed as failure:
            failures.append(failure)
    if failures:
        raise failures[0]
    return acted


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
    # Once the drag is on, the goal may be covered by what is dragged, or take no pointer events.
    seen = await source.read("w.pointOf(given)", action.to) if not action.frame else None
    await mouse.move(x, y)
    await mouse.down()
    try:
        # Libraries start a drag only after the pointer has moved a little, and a timer has run.
        await mouse.move(x + 8, y + 8, steps=2)
        await source.read("w.breathe(300)")
        to_x, to_y = seen or (await aimer.aim(action.to, action.frame)).point
        # They follow the pointer frame by frame, and swap places only past an item's middle.
        for leg in range(1, _DRAG_LEGS + 1):
            share = leg / _DRAG_LEGS
            await mouse.move(x + (to_x - x) * share, y + (to_y - y) * share)
            await source.read("w.breathe(16)")
        await mouse.move(to_x + 1, to_y + (1 if to_y > y else -1))
        await source.read("w.breathe(16)")
    finally:
        await mouse.up()
