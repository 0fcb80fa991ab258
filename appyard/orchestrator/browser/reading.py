"""What a person can see on a page, for a workflow's checks."""

from contextlib import suppress

import anyio
from playwright.async_api import ElementHandle, Error, Frame

from .scripts import read_script
from .session import Session

_IS_SHOWN = "e => e.checkVisibility({opacityProperty: true, visibilityProperty: true})"
_HAS_LOADED = "e => !(e instanceof HTMLImageElement) || e.naturalWidth > 0"
_MAX_FRAMES = 20
_MAX_ELEMENTS = 500
_SECONDS = 10


class Unreadable(Exception):
    """The page didn't answer, or the selector is malformed."""


async def visible_texts(session: Session, selector: str | None) -> list[str]:
    """For each visible element that matches, in any frame. A broken image isn't visible."""
    texts = []
    with anyio.move_on_after(_SECONDS):
        for frame in session.page.frames[:_MAX_FRAMES]:
            for element in await _elements(frame, selector or "html"):
                with suppress(Error):  # It has left the page.
                    if await element.evaluate(_IS_SHOWN) and await element.evaluate(_HAS_LOADED):
                        text = await element.evaluate(read_script("text"))
                        texts.append(" ".join(str(text).split()))
        return texts
    raise Unreadable("the page did not answer")


async def _elements(frame: Frame, selector: str) -> list[ElementHandle]:
    try:
        if frame.parent_frame and not (
            frame.url and await (await frame.frame_element()).is_visible()
        ):
            return []
        return (await frame.query_selector_all(selector))[:_MAX_ELEMENTS]
    except Error as error:
        if frame.parent_frame:
            return []
        raise Unreadable(error.message.splitlines()[0]) from None
