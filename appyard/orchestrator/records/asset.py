"""A page's request for something outside the sandbox, and the host's answer."""

from .base import Record


class AssetRequest(Record):
    url: str
    method: str = "GET"
    kind: str = "other"
    """The browser's resource type: `script`, `image`, `document` and so on."""


class Asset(Record):
    body: bytes
    content_type: str
    status: int = 200
    origin: str
    """What stands in for the real thing, in a few words."""
