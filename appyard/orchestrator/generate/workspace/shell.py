"""Commands and files in one of a workspace's containers."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter

from ...intake.tree import IGNORED_NAMES
from ...records.base import Record
from ...sandbox.supervisor import Supervisor

FOLDER = "/app"


class Ran(Record):
    code: int
    stopped: Literal["time", "output", "processes"] | None
    output: str


class Entry(Record):
    path: str
    is_file: bool
    size: int = 0
    is_executable: bool = False


_RAN, _ENTRIES = TypeAdapter(Ran), TypeAdapter(list[Entry])


@dataclass(frozen=True)
class Shell:
    """Its methods raise `Refused` for what can't be done, and `HarnessFault` once it has ended."""

    supervisor: Supervisor
    env: Mapping[str, str]

    async def run(self, command: str, seconds: float, keep: int, stdin: str = "") -> Ran:
        """`keep` is how many bytes of the output, half from each end."""
        given = {"command": command, "env": dict(self.env), "timeout": seconds, "keep": keep // 2}
        return await self.supervisor.ask(_RAN, "shell", payload=stdin.encode(), **given)

    async def read(self, path: str, limit: int) -> bytes:
        place = posixpath.join(FOLDER, path)
        return (await self.supervisor.call("read_file", path=place, limit=limit))[:limit]

    async def write(self, path: str, text: str) -> None:
        await self.supervisor.call("write_file", text.encode(), path=posixpath.join(FOLDER, path))

    async def entries(self, limit: int) -> list[Entry]:
        ignored = sorted(IGNORED_NAMES)
        listed = await self.supervisor.ask(_ENTRIES, "list_files", ignored=ignored, limit=limit)
        return listed[:limit]
