"""Setting a form's fields with the mouse and the keyboard."""

from contextlib import suppress
from datetime import datetime

from playwright.async_api import Page

from .aiming import NotPerformed, Target

# How each kind of value is written, and the keys that enter it in an en-US browser.
_TYPED_AS = {
    "date": ("%Y-%m-%d", "%m%d%Y"),
    "time": ("%H:%M", "%I%M%p"),
    "datetime-local": ("%Y-%m-%dT%H:%M", "%m%d%Y\t%I%M%p"),
    "month": ("%Y-%m", "%m\t%Y"),
}
_PICKED = (*_TYPED_AS, "week", "color")
_NOT_FILLED = ("click", "region", "canvas", "select", "checkbox", "radio", "file")
_MAX_NUDGES = 25


async def fill(page: Page, target: Target, text: str) -> None:
    kind = target.control.kind
    if kind in _NOT_FILLED:
        raise NotPerformed(f"{target.control.selector} is not a field that takes text")
    if kind == "range":
        await _slide(page, target, text)
    elif kind in _PICKED:
        await _pick(page, target, text)
    else:
        await page.mouse.click(*target.point)
        if target.control.value or not text:
            await page.keyboard.press("ControlOrMeta+a")
        # The last character is a real key press, for apps that listen for keys and not for input.
        if text[:-1]:
            await page.keyboard.insert_text(text[:-1])
        await (page.keyboard.type(text[-1]) if text else page.keyboard.press("Delete"))


async def select(page: Page, target: Target, value: str) -> None:
    """`value` is an option's value or its text."""
    if target.control.kind != "select":
        raise NotPerformed(f"{target.control.selector} is not a <select>")
    is_list, options = await target.read(
        "[e.multiple || e.size > 1, [...e.options].filter(o => !o.matches(':disabled, [hidden]'))"
        ".map(o => [o.value, o.label])]"
    )
    matches = [i for column in (0, 1) for i, names in enumerate(options) if names[column] == value]
    if not matches:
        raise NotPerformed(f"{target.control.selector} has no option {value!r}")
    await (target.read("e.focus()") if is_list else page.mouse.click(*target.point))
    for key in ["Home", *["ArrowDown"] * matches[0], *([] if is_list else ["Enter"])]:
        await page.keyboard.press(key)


async def _slide(page: Page, target: Target, text: str) -> None:
    """Clicks the track near the value, and corrects with the arrow keys."""
    low, high, step = await target.read("[+(e.min || 0), +(e.max || 100), +e.step || 1]")
    try:
        wanted = min(max(float(text), low), high)
        across = (wanted - low) / (high - low)
    except (ValueError, ZeroDivisionError):
        raise NotPerformed(f"the slider can't be set to {text!r}") from None
    thumb = min(8 / target.box.width, 0.2)
    await page.mouse.click(*target.place((thumb + across * (1 - 2 * thumb), 0.5)))
    nudges = round((wanted - await target.read("e.valueAsNumber")) / step)
    if across in (0, 1):
        await page.keyboard.press("End" if across else "Home")
        return
    for _ in range(min(abs(nudges), _MAX_NUDGES)):
        await page.keyboard.press("ArrowUp" if nudges > 0 else "ArrowDown")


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
