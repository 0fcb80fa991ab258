"""Scripts and task files: JSON Lines, as people save it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..records.actions import ACTION, Action
from ..records.base import explain
from ..records.faults import InputError
from ..records.task import Task
from ..records.text import decode

T = TypeVar("T")

_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\x1a]|(?:#|//).*)*")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def json_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value with its line. Blank lines, comments, indenting and one outer list are fine."""
    text = read_text(path)
    decoder = json.JSONDecoder()
    line, counted, at = 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, at)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, at = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {line}: not JSON: {error.msg}") from None
        yield from ((line, item) for item in (value if isinstance(value, list) else [value]))


def _records(path: Path, kind: TypeAdapter[T]) -> Iterator[tuple[int, T]]:
    for line, value in json_values(path):
        try:
            yield line, kind.validate_python(value)
        except ValidationError as error:
            raise InputError(f"{path}, line {line}: {explain(error)}") from None


def read_script(path: Path) -> list[Action]:
    return [action for _, action in _records(path, ACTION)]


def read_tasks(path: Path) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    for line, task in _records(path, TypeAdapter(Task)):
        if tasks.setdefault(task.id, task) != task:
            raise InputError(f"{path}, line {line}: an earlier task has the id {task.id!r} too")
    if not tasks:
        raise InputError(f"{path} holds no tasks")
    return tasks
