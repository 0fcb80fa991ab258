"""Loose HTML files: which belong together, and what else they need from their folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ..records.text import decode
from .tree import entries, is_ignored

_SCANNED = {".html", ".htm", ".js", ".mjs", ".jsx", ".css", ".json", ".webmanifest", ".svg"}
_MAX_SCANNED = 16 * 1024 * 1024
# A path in quotes or `url()`, or after `=`. One that is put together in code stops at the `${`.
_REFERENCES = (
    re.compile(r"""(?<=["'`])[^"'`<>?#\n${}]{1,300}(?=["'`?#]|\$\{)"""),
    re.compile(r"""(?<=[(=])[^"'`()<>?#\s${}]{1,300}(?=[)?#>\s])"""),
    re.compile(r"""(?<=["',\s])[\w./%-]{1,300}(?= [\d.]+[wx]\b)"""),  # In a srcset.
)


def is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def references(folder: Path, name: str) -> Iterator[str]:
    """The files and folders in `folder` that the file `name` mentions."""
    path = folder / name
    if path.suffix.lower() not in _SCANNED or not path.is_file():
        return
    with path.open("rb") as file:
        text = decode(file.read(_MAX_SCANNED))
    for mention in {unquote(m).strip() for pattern in _REFERENCES for m in pattern.findall(text)}:
        if "." not in mention and "/" not in mention:
            continue
        # A script's paths are relative to the page, and a style sheet's to itself.
        for base in {"", os.path.dirname(name)}:  # noqa: PTH120
            target = os.path.normpath(Path(base, mention.lstrip("/")))
            for candidate in (target, os.path.dirname(target)):  # noqa: PTH120
                if (
                    candidate
                    and not candidate.startswith(".")
                    and os.path.lexists(folder / candidate)
                ):
                    yield candidate
                    break


def needed_by(folder: Path, first_page: str) -> list[str]:
    """The page, and all that a chain of mentions leads to from it."""
    needed = [first_page]
    for name in needed:
        needed += sorted(
            {r for r in references(folder, name) if r not in needed and not is_ignored(folder / r)}
        )
    return needed


def group_pages(folder: Path, first: str | None = None) -> list[tuple[str, ...]]:
    """Each group is one app, with its first page first. Pages that link are in one group."""
    pages = [e.name for e in entries(folder) if is_page(e) and e.is_file() and e.name[0] != "."]
    reach = {
        page: [name for name in needed_by(folder, page) if is_page(Path(name))]
        for page in ([first] if first else pages)
    }
    groups: list[list[str]] = []
    # The page that leads to the most others comes first.
    for page in sorted(
        reach, key=lambda p: (-len(reach[p]), not re.match("(?i)index|home|main", p))
    ):
        joined = next((group for group in groups if set(group) & set(reach[page])), None)
        if joined is None:
            groups.append(list(reach[page]))
        else:
            joined += [name for name in reach[page] if name not in joined]
    return sorted(map(tuple, groups))
