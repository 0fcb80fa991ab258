"""Reading standard input without a thread, so that a signal can end the wait."""

import os
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from ..records.text import decode


async def read_stdin() -> bytes:
    with suppress(OSError):  # A plain file can't be waited for, and needn't be.
        await anyio.wait_readable(0)
    return os.read(0, 65536)


async def stdin_lines() -> AsyncIterator[str]:
    unfinished = b""
    while chunk := await read_stdin():
        if not unfinished and b"\0" in chunk[:4]:  # UTF-16, as PowerShell saves it.
            while more := await read_stdin():
                chunk += more
            chunk = decode(chunk).encode()
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        for line in lines:
            yield decode(line)
    if unfinished:
        yield decode(unfinished)
