"""Making apps of models' replies, one alone or a row each."""

import tempfile
from pathlib import Path
from typing import Any

from ..records.app import Problem
from ..records.faults import FailureCode, InputError
from .labels import LABELS, Found
from .replies import extract_files
from .tree import entries

_REPLY_FIELDS = ("reply", "answer", "response", "completion", "output", "html")
_TASK_FIELDS = ("task", "task_id", "id", "index")


def write_reply(reply: str, scratch: Path) -> Path | None:
    """A new folder under `scratch` with the reply's app, or None if the reply has no app."""
    if not (files := extract_files(reply)):
        return None
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"the reply's files can't be written: {error.strerror}") from None
    while len(inside := entries(folder)) == 1 and inside[0].is_dir():
        folder = inside[0]
    return folder


def is_reply_row(row: object) -> bool:
    return isinstance(row, dict) and "path" not in row and not row.keys().isdisjoint(_REPLY_FIELDS)


def app_in_row(
    row: dict[str, Any], place: str, file: Path, above: tuple[str, ...], scratch: Path
) -> Found:
    """A reply with no app in it is still its model's attempt, and so a failed app."""
    task = next((row[name] for name in _TASK_FIELDS if row.get(name) is not None), None)
    given = {**row, "task": task}
    labels = {name: str(given[name]) for name in LABELS if given.get(name) not in (None, "")}
    parts = (*above, *labels.values(), *([] if "task" in labels else [place.replace(" ", "-")]))
    origin = Path(f"{file}, {place}")
    reply = _text_of([row.get(name) for name in _REPLY_FIELDS])
    problem = Problem(
        code=FailureCode.MALFORMED, cause="the reply holds no page and no package.json"
    )
    if reply is None:
        problem = Problem(
            code=FailureCode.OUT_OF_SCOPE, cause="the row has no reply in it, as text"
        )
    try:
        if folder := write_reply(reply or "", scratch):
            return Found(parts, origin, folder, labels=labels)
    except InputError as error:
        problem = Problem(code=FailureCode.OUT_OF_SCOPE, cause=str(error))
    return Found(parts, origin, scratch, labels=labels, problem=problem)


def _text_of(value: object) -> str | None:
    """The first text in a reply that was saved as a provider's message."""
    if isinstance(value, dict):
        value = [value.get(key) for key in ("choices", "message", "content", "parts", "text")]
    if isinstance(value, list):
        return next((text for text in map(_text_of, value) if text is not None), None)
    return value if isinstance(value, str) else None
