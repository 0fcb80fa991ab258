"""The prompts, one to a file."""

import hashlib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def prompt(name: str) -> str:
    return (_FOLDER / f"{name}.md").read_text(encoding="utf-8")


@cache
def version() -> str:
    """Changes whenever a judge's prompt does."""
    names = sorted(path.stem for path in _FOLDER.glob("*.md") if "criteria" not in path.stem)
    return hashlib.sha256("\0".join(map(prompt, names)).encode()).hexdigest()[:8]
