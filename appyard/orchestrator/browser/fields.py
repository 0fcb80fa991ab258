"""Setting a field with the mouse and the keyboard, and reading its value back."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Literal

from playwright.async_api import Error, Page

from ..records.base import Record
from .aiming import Aimer, NotPerformed, ReadBack, Target
from .choices import close_pop_up, pick_date

# How each kind of value is written, and the keys that enter it in an en-US browser.
_TYPED_AS = {
    "date": ("%Y-%m-%d", "%m%d%Y"),
    "time": ("%H:%M", "%I%M%p"),
    "datetime-local": ("%Y-%m-%dT%H:%M", "%m%d%Y\t%I%M%p"),
    "month": ("%Y-%m", "%m\t%Y"),
}
_PICKED = (*_TYPED_AS, "week", "color")
_NOT_FILLED = ("click", "region", "canvas", "select", "checkbox", "radio", "file")
_MAX_NUDGES = 300
_TAIL = 60
"""How much of a long text is looked for, as an editor draws only the lines around its cursor."""


class _Widget(Record):
    kind: Literal["plain", "code", "slider", "boxes"]
    parts: list[str]


async def fill(aimer: Aimer, target: Target, text: str) -> ReadBack | None:
    page, kind, reading = aimer.page, target.control.kind, "w.valueIn(e)"
    widget = _Widget.model_validate(await target.read("w.widgetOf(e)"))
    if widget.kind == "slider":
        return await _slide(aimer, target, text)
    if kind in _PICKED:
        await _pick(page, target, text)
    elif widget.kind == "boxes" and len(text) > 1:
        for box, character in zip(widget.parts, text, strict=False):
            await _type_into(page, await aimer.aim(box, target.control.frame), character)
        try:
            target = await replace(aimer, patience=0).aim(widget.parts[0], target.control.frame)
        except (Error, NotPerformed):  # The whole code has sent itself.
            return None
        reading = "w.codeIn(e)"
    elif widget.kind == "code":
        middle = await target.read("w.middleOf(e)")  # Not its gutter.
        await page.mouse.click(*(target.place((0.5, 0.5)) if target.control.frame else middle))
        await page.keyboard.press("ControlOrMeta+a")
        # Typing would set off its indenting and closing of brackets.
        await (paste(page, text) if text else page.keyboard.press("Delete"))
    elif (day := _as_date(text)) and kind != "textarea" and await pick_date(aimer, target, day):
        return await _date_read_back(aimer, target, day)
    elif kind not in _NOT_FILLED:
        target = await aimer.aim(target.control.selector, target.control.frame) if day else target
        await _type_into(page, target, text)
    elif widget.parts:
        return await fill(aimer, await aimer.aim(widget.parts[0], target.control.frame), text)
    else:
        raise NotPerformed(f"{target.control.selector} is not a field that takes text")

    def complain(now: str | None) -> str | None:
        is_taken = now is None or holds(now, text)
        return None if is_taken else f"{target.control.selector} holds {str(now)[:80]!r} instead"

    return await target.read_back(reading, complain)


def holds(value: str, typed: str) -> bool:
    """A field may change case and add punctuation, as a mask for phone numbers does."""
    have, wanted = (re.sub(r"[\W_]", "", text.casefold()) for text in (value, typed))
    with suppress(ValueError):
        return float(value) == float(typed) or value == typed
    if not wanted:
        return typed.strip() in value if typed.strip() else not have.strip("0")
    if len(wanted) > _TAIL:
        return have.endswith(wanted[-_TAIL:])
    if not wanted.isdecimal():
        return have == wanted
    # A number may also get a unit, a country's code, or zeros.
    return bool(re.fullmatch(rf"(\D{{0,3}}|0+|\d{{1,3}}(?=\d{{7}})){wanted}(00)?\D{{0,3}}", have))


async def paste(page: Page, text: str | None) -> None:
    if text is not None:
        await page.evaluate("text => __appyard__.widgets.copy(text)", text)
    await page.keyboard.press("ControlOrMeta+v")


async def check(page: Page, target: Target, wanted: bool) -> ReadBack | None:
    state = await target.read("w.isChecked(e)")
    if (target.control.is_selected if state is None else state) == wanted:
        return None
    await page.mouse.click(*target.point)
    complaint = f"{target.control.selector} is still {'off' if wanted else 'on'} after a click"
    return await target.read_back(
        "w.isChecked(e)", lambda now: complaint if now is (not wanted) else None
    )


async def _type_into(page: Page, target: Target, text: str) -> None:
    await page.mouse.click(*target.point)
    if target.control.value or not text:
        await page.keyboard.press("ControlOrMeta+a")
    # The last character is a real key press, for apps that listen for keys and not for input.
    if text[:-1]:
        await page.keyboard.insert_text(text[:-1])
    await (page.keyboard.type(text[-1]) if text else page.keyboard.press("Delete"))


def _as_date(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text) if len(text) == len("2031-02-03") else None
    return None


async def _date_read_back(aimer: Aimer, target: Target, day: date) -> ReadBack | None:
    """Every format shows the day's number, and the month's number or name."""

    def complain(now: str | None) -> str | None:
        if now is None:
            return None
        numbers = Counter(map(int, re.findall(r"\d{1,4}", now)))
        wanted = Counter([day.day, *([] if f"{day:%b}" in now else [day.month])])
        has_year = day.year in numbers or all(number < 1900 for number in numbers)
        is_taken = wanted <= numbers and has_year
        return None if is_taken else f"{target.control.selector} shows {now[:80]!r} instead"

    with suppress(Error):  # The day has led to another page.
        await close_pop_up(aimer, target)
        # It fades out, and then a timer takes the focus back, which would shut the next pop-up.
        await target.read("w.breathe(300).then(() => w.breathe())")
        return await target.read_back("w.dateIn(e)", complain)
    return None


async def _slide(aimer: Aimer, target: Target, text: str) -> ReadBack | None:
    """With the arrow keys. The browser's own slider is first clicked near the value."""

    page = aimer.page

    async def value() -> float:
        aimer.renew()
        return float(await target.read("w.valueIn(e)") or "nan")

    low, high = await target.read("w.focusSlider(e)")
    try:
        wanted = min(max(float(text), low), high)
        across = (wanted - low) / (high - low)
    except (ValueError, ZeroDivisionError):
        raise NotPerformed(f"the slider can't be set to {text!r}") from None
    if target.control.kind == "range":
        thumb = min(8 / target.box.width, 0.2)
        await page.mouse.click(*target.place((thumb + across * (1 - 2 * thumb), 0.5)))
    if across in (0, 1):
        await page.keyboard.press("End" if across else "Home")
    now, stride = await value(), 0.0
    for up, down in (("PageUp", "PageDown"), ("ArrowUp", "ArrowDown")):
        is_coarse, stride = up == "PageUp", 0.0
        for _ in range(_MAX_NUDGES):
            gap = abs(wanted - now)
            if not gap > max(stride / 2, (high - low) / 10 if is_coarse else 1e-9):
                break
            await page.keyboard.press(up if wanted > now else down)
            if (moved := await value()) == now:
                await target.read("w.breathe()")
                moved = await value()
            if not (stride := abs(moved - now)):
                break
            now = moved

    def complain(held: str | None) -> str | None:
        is_taken = held is None or math.isclose(float(held), float(text), abs_tol=stride / 2 + 1e-9)
        return None if is_taken else f"{target.control.selector} is at {held} instead"

    return await target.read_back("w.valueIn(e)", complain)


async def _pick(page: Page, target: Target, text: str) -> None:
    """Dates are typed. The browser's colour picker can't be driven, so Playwright stands in."""
    element = await target.element()
    with suppress(KeyError, ValueError):
        written, typed = _TYPED_AS[target.control.kind]
        keys = datetime.strptime(text, written).strftime(typed).removesuffix("M")
        await target.read("(e.blur(), e.focus())")
        for key in keys:
            await page.keyboard.press("Tab" if key == "\t" else key)
        if await target.read("e.value") == text:
            return
    await element.fill(text, force=True)
