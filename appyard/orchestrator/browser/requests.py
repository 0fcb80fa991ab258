"""The requests that a step waits for, and what the failed ones were answered."""

import json
import re
from collections import Counter
from contextlib import AbstractContextManager, suppress
from urllib.parse import urlsplit

import anyio
from playwright.async_api import Error, Request, Response

from ..records.text import encodable

_ENDLESS = ("eventsource", "websocket", "media")
_LARGEST_BODY = 200_000
_MAX_MESSAGE = 300
_NOT_SAID = re.compile(r"<(head|script|style)\b.*?</\1>|<[a-z!/][^>]*>|&nbsp;", re.DOTALL | re.I)
_PYTHON_ERROR = re.compile(r"\b\w{0,60}(?:Error|Exception): [^\n\\]*")
_STACK = re.compile(r"(\\n|\s)\s+at \S.*", re.DOTALL)


class Pending:
    def __init__(self) -> None:
        self.finished = 0
        self._requests: set[Request] = set()
        self._aside: Counter[str] = Counter()
        self._long_polls: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._requests)

    def __contains__(self, request: Request) -> bool:
        return request in self._requests

    def set_aside(self, url: str) -> None:
        """The page says that its next request for this is polling, or an earlier step's."""
        self._aside[url.partition("#")[0]] += 1

    def add(self, request: Request) -> None:
        if self._aside[request.url]:
            self._aside -= Counter([request.url])
        elif request.resource_type not in _ENDLESS and name_of(request) not in self._long_polls:
            self._requests.add(request)

    def discard(self, request: Request) -> None:
        self.finished += request in self._requests
        self._requests.discard(request)

    async def end(self, deadline: AbstractContextManager[object]) -> None:
        with deadline:
            while self._requests:  # noqa: ASYNC110
                await anyio.sleep(0.005)

    def give_up(self) -> list[str]:
        """Names those under way. A GET that outlasted a step isn't waited for again."""
        names, self._requests = sorted({*map(name_of, self._requests)}), set()
        self._long_polls |= {name for name in names if name.startswith("GET")}
        return names


def name_of(request: Request) -> str:
    return f"{request.method} {urlsplit(request.url).path[:200]}"


async def message_of(response: Response) -> str | None:
    with anyio.move_on_after(1), suppress(Error, ValueError):
        if int(response.headers.get("content-length", 0)) <= _LARGEST_BODY:
            return message_in((await response.body())[:20_000].decode(errors="replace"))
    return None


def message_in(body: str) -> str | None:
    """Without markup, and without a stack, which would show a judge the source."""
    text = _NOT_SAID.sub(" ", body) if body.lstrip().startswith("<") else body
    if "Traceback (most recent call last)" in text:
        text = "".join(_PYTHON_ERROR.findall(text)[-1:])
    with suppress(ValueError, KeyError, TypeError, RecursionError):  # Details often come first.
        said = json.loads(text)
        text = json.dumps({"message": said["message"], **said}, ensure_ascii=False)
    return encodable(" ".join(_STACK.sub("", text).split())[:_MAX_MESSAGE]) or None
