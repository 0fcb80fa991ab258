"""Taking an app out of its workspace. Only the bytes of ordinary files ever reach the host."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...host.room import MIB
from ...intake.source import Source
from ...intake.tree import MAX_DEPTH
from ...records.app import APP_SUBFOLDERS
from ...sandbox.supervisor import Refused
from .shell import Entry, Shell

_MAX_FILES = 10_000
_LARGEST_FILE = 20 * MIB
_LARGEST_APP = 200 * MIB


@dataclass
class Written:
    source: Source = field(default_factory=Source)
    left_out: list[str] = field(default_factory=list)


def is_plain(path: str) -> bool:
    """It stays inside any folder that it is joined to, and every file system can hold it."""
    parts = path.split("/")
    return (
        len(parts) < MAX_DEPTH
        and len(path.encode()) < 900
        and all(part not in ("", ".", "..") and len(part.encode()) < 250 for part in parts)
        and "\0" not in path
    )


def without_clashes(source: Source) -> Source:
    """Less each file whose name is a folder's too."""
    folders = {str(parent) for path in source.files for parent in PurePosixPath(path).parents}
    return Source({p: d for p, d in source.files.items() if p not in folders}, source.executables)


async def copy_out(shell: Shell) -> Written:
    entries = await shell.entries(_MAX_FILES + 1)
    written, room = Written(), _LARGEST_APP
    if len(entries) > _MAX_FILES:
        written.left_out.append(f"all but the first {_MAX_FILES} files")
    paths = {entry.path for entry in entries}
    built, wrapper = await _build_outputs(shell, paths), _wrapper(paths)
    for entry in entries[:_MAX_FILES]:
        if entry.path.startswith(built):
            continue
        try:
            if why := _why_not(entry, room):
                raise Refused("copy", why)
            data = await shell.read(entry.path, min(_LARGEST_FILE, room))
        except Refused as refusal:
            written.left_out.append(f"{entry.path[:200]}: {refusal.detail[:200]}")
            continue
        room -= len(data)
        written.source.files[path := entry.path.removeprefix(wrapper)] = data
        if entry.is_executable:
            written.source.executables.add(path)
    return Written(without_clashes(written.source), written.left_out[:100])


async def _build_outputs(shell: Shell, paths: set[str]) -> tuple[str, ...]:
    folders = []
    for path in sorted(p for p in paths if posixpath.basename(p) == "package.json")[:20]:
        with suppress(Refused):
            if re.search(rb"\b(vite|astro) build", await shell.read(path, MIB)):
                folders.append(posixpath.join(posixpath.dirname(path), "dist/"))
    return tuple(folders)


def _why_not(entry: Entry, room: int) -> str | None:
    if not entry.is_file:
        return "a link, or no ordinary file"
    if entry.size > _LARGEST_FILE:
        return f"over {_LARGEST_FILE // MIB} MiB"
    if entry.size > room:
        return f"the app would be over {_LARGEST_APP // MIB} MiB"
    return None if is_plain(entry.path) else "its name can't be used"


def _wrapper(paths: set[str]) -> str:
    """The one folder that holds everything, as after `npm create vite my-app`."""
    tops = {path.partition("/")[0] for path in paths}
    if len(tops) > 1 or tops & {*paths, *APP_SUBFOLDERS}:
        return ""
    return "".join(f"{top}/" for top in tops)
