"""An app's id and labels, from where it was found."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..records.app import App
from ..records.faults import InputError

LABELS = ("model", "task", "sample")
_SAFE_PART = re.compile(r"[A-Za-z0-9_]+([.-][A-Za-z0-9_]+)*")
_MAX_ID = 120


@dataclass(frozen=True)
class Found:
    top: Path
    """The path that the user gave."""
    folder: Path
    pages: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return self.folder / self.pages[0] if self.pages else self.folder

    @property
    def parts(self) -> tuple[str, ...]:
        """The names from `top` down to the app, without a page's extension."""
        parts = self.path.relative_to(self.top).parts or (self.path.name,)
        parts = (*parts[:-1], self.path.stem) if self.pages else parts
        return tuple(os.fsencode(part).decode(errors="replace") for part in parts)


@dataclass(frozen=True)
class Layout:
    """What each level of folders means: a label, or `*` for nothing."""

    levels: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        levels = tuple(level.strip("{}<> ") for level in text.lower().strip("/").split("/"))
        named = [level for level in levels if level != "*"]
        if not set(named) <= set(LABELS) or len(set(named)) < len(named):
            raise InputError(
                f"bad layout {text!r}: give model, task and sample at most once each, "
                "and * for any other level, as in task/*/model"
            )
        return cls(levels)


def name_apps(found: list[Found], layout: Layout | None) -> list[App]:
    """An id depends on the path below PATH alone, unless two apps would share it."""
    unique = list({item.path: item for item in found}.values())
    uses = Counter(make_id(item.parts).lower() for item in unique)
    apps = []
    for item in unique:
        app_id = make_id(item.parts)
        if uses[app_id.lower()] > 1:
            app_id = f"{app_id}-{_digest(str(item.path))}"
        levels = layout.levels if layout else LABELS if len(item.parts) in (2, 3) else ()
        labels = dict(zip(levels, item.parts, strict=False))
        model, task, sample = map(labels.get, LABELS)
        apps.append(
            App(
                id=app_id,
                folder=item.folder,
                pages=item.pages,
                model=model,
                task=task,
                sample=sample,
            )
        )
    return apps


def make_id(parts: tuple[str, ...]) -> str:
    """Safe as a file name. Where that loses something, a hash keeps different apps apart."""
    plain = "--".join(parts)
    if len(plain) <= _MAX_ID and all(_SAFE_PART.fullmatch(part) for part in parts):
        return plain
    safe = "--".join("-".join(m[0] for m in _SAFE_PART.finditer(part)) for part in parts)
    return f"{safe[: _MAX_ID - 9].strip('-.') or 'app'}-{_digest('/'.join(parts))}"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]
