"""Looking into a downloaded file, which lies where the browser runs."""

from contextlib import suppress

import anyio
from playwright.async_api import Download as Saved
from playwright.async_api import Error

from ..records.text import encodable
from ..records.trace import Download

_SECONDS = 5
_LINES = 5
_READ = "async ({files: [file]}) => [file.size, await file.slice(0, 2000).text()]"


async def describe(saved: Saved) -> Download:
    """A blank page of our own reads it through a file field."""
    name, browser = encodable(saved.suggested_filename[:300]), saved.page.context.browser
    assert browser
    async with await browser.new_context() as context:
        with anyio.move_on_after(_SECONDS), suppress(Error):
            path, page = await saved.path(), await context.new_page()
            await page.set_content("<input type=file>")
            devtools = await context.new_cdp_session(page)
            field = await devtools.send(
                "Runtime.evaluate", {"expression": "document.body.firstChild"}
            )
            given = {"files": [str(path)], "objectId": field["result"]["objectId"]}
            await devtools.send("DOM.setFileInputFiles", given)
            size, text = await page.eval_on_selector("input", _READ)
            is_text = "\0" not in text and "\ufffd" not in text[:-1]
            head = [line[:200] for line in text.splitlines()[:_LINES]] if is_text else []
            return Download(name=name, size=size, head=head)
    return Download(name=name)
