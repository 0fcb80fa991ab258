"""Choosing from a `<select>`, from a list that an app draws itself, and in a calendar."""

from contextlib import suppress
from datetime import date

from playwright.async_api import Error

from ..records.base import Record
from .aiming import Aimer, NotPerformed, ReadBack, Target

_MAX_SCROLLS = 40
_MAX_TURNS = 250
_OPENING_LOOKS = 6


class _Options(Record):
    selector: str | None
    """That of the one wanted."""
    label: str
    labels: list[str]
    middle: str | None
    can_search: bool


class _Turns(Record):
    month: str | None = None
    year: str | None = None


class _Calendar(Record):
    month: int
    days: list[str]
    closed: list[int] = []
    """The days that can't be picked."""
    next: _Turns = _Turns()
    previous: _Turns = _Turns()


async def select(aimer: Aimer, target: Target, value: str | int) -> ReadBack | None:
    """`value` is an option's value, its text, or its index."""
    if target.control.kind == "select":
        return await _select_native(aimer, target, value)
    control = target.control
    if (
        control.href
        or (control.is_submit and not await target.read("e.ariaHasPopup || e.role"))
        or await target.read("w.isPlainField(e)")
    ):
        raise NotPerformed(f"{control.selector} is not a list to choose from")
    is_open = await target.read("w.beforeOpening(e)")
    before = await target.read("w.chosen(e)")
    if not is_open:
        await aimer.page.mouse.click(*target.point)
    options = await _look_for(aimer, target, value)
    if not options.selector:
        await close_pop_up(aimer, target)
        raise _no_option(target, value, options.labels)
    await aimer.click(options.selector, target)

    def complain(now: str | None) -> str | None:
        is_taken = now is None or now != before or options.label.casefold() in now.casefold()
        return None if is_taken else f"{control.selector} still shows {now!r}"

    with suppress(Error):  # The choice has led to another page.
        await (target.read("w.backToTrigger()") if is_open else close_pop_up(aimer, target))
        return await target.read_back("w.chosen(e)", complain)
    return None


async def close_pop_up(aimer: Aimer, target: Target) -> None:
    """Only if it says that it is open, as Escape might otherwise close a dialog around it."""
    if await target.read("w.backToTrigger()"):
        await aimer.page.keyboard.press("Escape")


def _no_option(target: Target, value: str | int, labels: list[str]) -> NotPerformed:
    others = f"; it has {', '.join(map(repr, labels[:12]))}" if labels else ""
    return NotPerformed(f"{target.control.selector} has no option {value!r}{others}")


async def _look_for(aimer: Aimer, target: Target, value: str | int) -> _Options:
    """Among those shown, then by typing where the list can be searched, or else by scrolling."""

    async def look(times: int = 1) -> _Options:
        aimer.renew()
        for _ in range(times):
            await target.read("w.breathe()")
            options = _Options.model_validate(await target.read("w.findOption(given)", value))
            if options.selector or (options.labels and not options.can_search):
                break
        return options

    first = options = await look(2)
    if not (options.selector or options.labels or options.can_search):
        first = options = await look(_OPENING_LOOKS)
    if isinstance(value, int):
        return options if options.selector else await look(_OPENING_LOOKS)
    if not options.selector and options.can_search:
        await aimer.page.keyboard.press("ControlOrMeta+a")
        await aimer.page.keyboard.type(value)
        options = await look(_OPENING_LOOKS)
    elif not options.selector and options.middle:
        await aimer.page.mouse.move(*(await aimer.aim(options.middle, target.control.frame)).point)
        for distance in (
            -100_000,
            *[200] * _MAX_SCROLLS,
        ):  # A long list draws only what is in view.
            await aimer.page.mouse.wheel(0, distance)
            earlier, options = options, await look()
            if options.selector or (distance > 0 and options.labels == earlier.labels):
                break
    return options if options.selector else first


async def _select_native(aimer: Aimer, target: Target, value: str | int) -> ReadBack | None:
    is_list, options = await target.read(
        "[e.multiple || e.size > 1, [...e.options].filter(o => !o.matches(':disabled, [hidden]'))"
        ".map(o => [o.value, o.label])]"
    )
    matches = [i for column in (0, 1) for i, names in enumerate(options) if names[column] == value]
    if isinstance(value, int) and options:
        matches = [value % len(options)]
    if not matches:
        raise _no_option(target, value, [label for _, label in options])
    await (target.read("e.focus()") if is_list else aimer.page.mouse.click(*target.point))
    for key in ["Home", *["ArrowDown"] * matches[0], *([] if is_list else ["Enter"])]:
        await aimer.page.keyboard.press(key)

    def complain(now: str | None) -> str | None:
        is_taken = now in (None, options[matches[0]][0])
        return None if is_taken else f"{target.control.selector} still holds {now!r}"

    return await target.read_back("w.valueIn(e)", complain)


async def pick_date(aimer: Aimer, target: Target, day: date) -> bool:
    """False if a click brings up no calendar."""

    async def look() -> _Calendar | None:
        found = await target.read("w.calendar()")
        return _Calendar.model_validate(found) if found else None

    await target.read("w.beforeOpening(e)")
    if not await look():
        await aimer.click(
            await target.read("w.calendarButton(e)") or target.control.selector, target
        )
    if not await look():
        await target.read("w.breathe(300)")
    for turn in range(_MAX_TURNS):
        if not (calendar := await look()):
            if turn:
                break
            return False
        if not (away := day.year * 12 + day.month - 1 - calendar.month):
            if day.day > len(calendar.days):
                break
            try:
                if day.day not in calendar.closed:
                    await aimer.click(calendar.days[day.day - 1], target)
            except NotPerformed:
                await close_pop_up(aimer, target)
                raise
            return True
        turns = calendar.next if away > 0 else calendar.previous
        if not (button := (abs(away) > 11 and turns.year) or turns.month):
            break
        await aimer.click(button, target)
        if (after := await look()) and after.month == calendar.month:
            await target.read("w.breathe(400)")  # It slides.
    raise NotPerformed(f"the calendar of {target.control.selector} can't be turned to {day}")
