"""What a Dockerfile says of how its service is run."""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

_INSTRUCTION = re.compile(r"^\s*([A-Za-z]+)[ \t]+(.*)", re.MULTILINE)


def words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError:
        return tuple(text.split())


@dataclass
class Dockerfile:
    image: str = ""
    """That of its last stage."""
    workdir: str = ""
    entrypoint: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    ports: list[int] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        found = cls()
        stages: dict[str, str] = {}
        joined = re.sub(r"\\[ \t]*\n", " ", re.sub(r"(?m)^\s*#.*\n?", "", text))
        for instruction, rest in _INSTRUCTION.findall(joined):
            match instruction.upper():
                case "FROM" if names := [w for w in rest.split() if not w.startswith("--")]:
                    found.image = stages[names[-1]] = stages.get(names[0], names[0])
                    found.entrypoint = found.command = ()
                case "WORKDIR":
                    found.workdir = rest.strip()
                case "ENTRYPOINT":
                    found.entrypoint = _command(rest)
                case "CMD":
                    found.command = _command(rest)
                case "EXPOSE":
                    found.ports += map(int, re.findall(r"\b\d{1,5}\b", rest))
                case "ENV" | "ARG":
                    found.env |= _assignments(rest)
        return found


def _command(text: str) -> tuple[str, ...]:
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(text), list):
            return tuple(map(str, listed))
    return "sh", "-c", text.strip()


def _assignments(text: str) -> dict[str, str]:
    """Those with a fixed value. The others only pass on a build argument."""
    parts = words(text)
    pairs = [part.partition("=")[::2] for part in parts]
    if parts[1:] and "=" not in parts[0]:
        pairs = [(parts[0], " ".join(parts[1:]))]
    return {name: value for name, value in pairs if value and "$" not in value}
