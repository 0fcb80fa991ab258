"""Reading what the `mail` service has caught."""

import html
import re
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import Field, ValidationError

from ...records.base import Record
from ...records.faults import HarnessFault
from ...records.text import encodable
from ...records.trace import Mail
from ..namespace import Namespace
from .catalogue import MAIL_API_PORT

R = TypeVar("R", bound=Record)

_HREF = re.compile(r"""<a\s[^>]*?href\s*=\s*["']?(https?://[^"'\s>]+)""", re.IGNORECASE)
_URL = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?)\]]""")
_NEWEST = 500
_PER_STEP = 10


class _Address(Record):
    address: str = Field(alias="Address")


class _Summary(Record):
    id: str = Field(alias="ID", pattern=r"^[\w-]+$")
    to: list[_Address] | None = Field(alias="To")
    cc: list[_Address] | None = Field(None, alias="Cc")
    bcc: list[_Address] | None = Field(None, alias="Bcc")

    @property
    def addresses(self) -> list[str]:
        return [one.address.lower() for some in (self.to, self.cc, self.bcc) for one in some or ()]


class _Listing(Record):
    messages: list[_Summary]


class Message(Record):
    id: str = Field(alias="ID", pattern=r"^[\w-]+$")
    subject: str = Field(alias="Subject")
    body: str = Field(alias="Text")
    markup: str = Field(alias="HTML")

    @property
    def links(self) -> list[str]:
        found = [*map(html.unescape, _HREF.findall(self.markup)), *_URL.findall(self.body)]
        return list(dict.fromkeys(found))

    @property
    def text(self) -> str:
        unseen = [link for link in self.links if link not in self.body]
        return "\n".join([f"Subject: {self.subject}", "", self.body.strip(), *unseen])


@dataclass
class Inbox:
    _namespace: Namespace
    _read: dict[str, Message] = field(default_factory=dict)
    _reported: set[str] = field(default_factory=set)

    async def messages_for(self, address: str) -> list[Message]:
        """Newest first."""
        wanted = address.strip().lower()
        return [
            await self._message(s.id) for s in await self._list(_NEWEST) if wanted in s.addresses
        ]

    async def news(self) -> list[Mail]:
        """What has come since the last call, oldest first."""
        new = [s for s in reversed(await self._list(_PER_STEP)) if s.id not in self._reported]
        self._reported |= {summary.id for summary in new}
        return [
            Mail(
                to=", ".join(s.addresses)[:200],
                text=encodable((await self._message(s.id)).text[:1500]),
            )
            for s in new
        ]

    async def _list(self, limit: int) -> list[_Summary]:
        return (await self._get(_Listing, f"messages?limit={limit}")).messages

    async def _message(self, name: str) -> Message:
        if name not in self._read:
            self._read[name] = await self._get(Message, f"message/{name}")
        return self._read[name]

    async def _get(self, kind: type[R], path: str) -> R:
        body = await self._namespace.get(f"http://127.0.0.1:{MAIL_API_PORT}/api/v1/{path}")
        try:
            return kind.model_validate_json(body)
        except ValidationError:
            raise HarnessFault("services", "mail gave an answer that can't be read") from None
