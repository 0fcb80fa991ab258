"""Edits to HTML pages."""

import posixpath
import re

from ...records.app import Plan
from ...records.result import Adjust, AdjustmentKind

_EXTERNAL_TAG = re.compile(
    rb"""<(?:script|link)\b[^<>]*?(?:src|href)=["']?(?:https?:)?//[^<>]*>""", re.I
)
_OWN_SCRIPT = re.compile(
    rb"""<script\b[^>]*(?:src=["']?(?!https?:|//|["'])|type=["']?module["']?\s*>)""", re.I
)


def drop_external_integrity(files: dict[str, bytes], adjust: Adjust) -> None:
    """A stand-in needn't match the CDN's file byte for byte, and the browser would refuse it."""

    def rename(tag: re.Match[bytes]) -> bytes:
        # The new name is as long as the old, so that columns stay too.
        return re.sub(rb"(?i)(?<=\s)integrity(?=\s*=)", b"data-hash", tag[0])

    for path, data in files.items():
        if path.endswith((".html", ".htm", ".astro", ".ejs")) and b"integrity" in data:
            files[path] = _EXTERNAL_TAG.sub(rename, data)
            if files[path] != data:
                adjust(
                    AdjustmentKind.SOURCE,
                    f"turned off the integrity checks of external files in {path}",
                )


def add_missing_entry(files: dict[str, bytes], plan: Plan, adjust: Adjust) -> None:
    """Google AI Studio loads index.tsx by itself, and some of its exports don't say so."""
    page, script = (posixpath.normpath(f"{plan.root}/index.{end}") for end in ("html", "tsx"))
    if (
        plan.stack == "vite"
        and page in files
        and script in files
        and not _OWN_SCRIPT.search(files[page])
    ):
        files[page] += b'<script type="module" src="/index.tsx"></script>'
        adjust(
            AdjustmentKind.SOURCE, f"made {page} load index.tsx, as it loaded no script of its own"
        )
