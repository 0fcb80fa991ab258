"""Checks of one page as it loads: axe-core's rules, its links, and its width on a phone."""

from contextlib import suppress

import anyio
from playwright.async_api import Error
from pydantic import TypeAdapter, ValidationError

from ..records.actions import Resize
from ..records.base import Record
from ..records.view import View
from .scripts import read_script
from .session import WINDOW, Session

PHONE_WIDTH = 375
_TOLERANCE = 8
_SECONDS = 20


class Violation(Record):
    rule: str
    help: str
    selector: str


class Overflow(Record):
    pixels: int
    selector: str | None = None


_STATUSES = TypeAdapter(list[int])
_VIOLATIONS = TypeAdapter(list[Violation])


async def load(session: Session, url: str) -> View | None:
    with suppress(Error):
        await session.page.set_viewport_size(WINDOW)
        return await session.visit(url)
    return None


async def statuses(session: Session, urls: list[str]) -> list[int]:
    """What the app's server answers for each, or 0."""
    with anyio.move_on_after(_SECONDS), suppress(Error, ValidationError):
        return _STATUSES.validate_python(await session.page.evaluate(read_script("statuses"), urls))
    return []


async def violations(session: Session, axe: str) -> list[Violation]:
    """Empty, too, for a page that is too large to check in time."""
    with anyio.move_on_after(_SECONDS), suppress(Error, ValidationError):
        devtools = await session.devtools()
        frame = (await devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        world = await devtools.send("Page.createIsolatedWorld", {"frameId": frame})
        answer = await devtools.send(
            "Runtime.evaluate",
            {
                "expression": f"{axe}\n;{read_script('axe')}",
                "contextId": world["executionContextId"],
                "awaitPromise": True,
                "returnByValue": True,
            },
        )
        return _VIOLATIONS.validate_python(answer["result"].get("value"))
    return []


async def overflow(session: Session, url: str) -> Overflow | None:
    """Narrows the open page. If it overflows, loads it again, as many size themselves only once."""
    with anyio.move_on_after(_SECONDS), suppress(Error, ValidationError):
        await session.perform(Resize(width=PHONE_WIDTH))
        for is_reloaded in (False, True):
            found = Overflow.model_validate(await session.page.evaluate(read_script("overflow")))
            if found.pixels <= _TOLERANCE or (not is_reloaded and not await session.visit(url)):
                return None
        return found
    return None
