"""Reading what the `mail` service has caught."""

import html
import re
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import Field, ValidationError

from ...records.base import Record
from ...records.faults import HarnessFault
from ..namespace import Namespace
from .catalogue import MAIL_API_PORT

R = TypeVar("R", bound=Record)

_HREF = re.compile(r"""<a\s[^>]*?href\s*=\s*["']?(https?://[^"'\s>]+)""", re.IGNORECASE)
_URL = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?)\]]""")
_NEWEST = 500


class _Address(Record):
    address: str = Field(alias="Address")


class _Summary(Record):
    id: str = Field(alias="ID", pattern=r"^[\w-]+$")
    to: list[_Address] | None = Field(alias="To")
    cc: list[_Address] | None = Field(None, alias="Cc")
    bcc: list[_Address] | None = Field(None, alias="Bcc")

    def is_for(self, address: str) -> bool:
        everyone = [*(self.to or ()), *(self.cc or ()), *(self.bcc or ())]
        return any(other.address.lower() == address.strip().lower() for other in everyone)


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

    async def messages_for(self, address: str) -> list[Message]:
        """Newest first."""
        listing = await self._get(_Listing, f"messages?limit={_NEWEST}")
        ids = [summary.id for summary in listing.messages if summary.is_for(address)]
        for new in (name for name in ids if name not in self._read):
            self._read[new] = await self._get(Message, f"message/{new}")
        return [self._read[name] for name in ids]

    async def _get(self, kind: type[R], path: str) -> R:
        body = await self._namespace.get(f"http://127.0.0.1:{MAIL_API_PORT}/api/v1/{path}")
        try:
            return kind.model_validate_json(body)
        except ValidationError:
            raise HarnessFault("services", "mail gave an answer that can't be read") from None
