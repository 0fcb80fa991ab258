"""Unpacking zip and tar archives, within limits and never outside their folder."""

import lzma
import posixpath
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from ..records.faults import InputError
from .tree import IGNORED_NAMES, MAX_DEPTH

# An archive may hold a whole benchmark's apps.
MAX_ENTRIES = 1_000_000
MAX_BYTES = 8 * 1024**3
_UTF8_FLAG = 0x800
_SUFFIX = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    mode: int
    open: Callable[[], IO[bytes] | None]
    link: str | None = None
    """For a link, its target, relative to the top of the archive."""


def archive_stem(path: Path) -> str | None:
    """The name without its extension, if it is an archive's."""
    return _SUFFIX.sub("", path.name) if _SUFFIX.search(path.name) else None


def unpack(path: Path, folder: Path) -> None:
    """Raises `InputError` before writing anything, if the archive is unsafe or too large."""
    try:
        if zipfile.is_zipfile(path) and not tarfile.is_tarfile(path):
            with zipfile.ZipFile(path) as archive:
                _write(_checked(path, _zip_members(archive)), folder)
        else:
            with tarfile.open(path) as tar:
                _write(_checked(path, _tar_members(tar)), folder)
    except (*_DAMAGED, RuntimeError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise InputError(f"{path.name} can't be unpacked: {cause}") from None


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    for info in archive.infolist():
        name, mode = info.filename.replace("\\", "/"), info.external_attr >> 16
        if not info.flag_bits & _UTF8_FLAG:
            # macOS writes UTF-8 names and doesn't say so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        link = None
        if stat.S_ISLNK(mode):
            link = posixpath.join(posixpath.dirname(name), archive.open(info).read(4096).decode())
        if not name.endswith("/"):
            yield _Member(name, info.file_size, mode, partial(archive.open, info), link)


def _tar_members(tar: tarfile.TarFile) -> Iterator[_Member]:
    for info in tar:
        link = posixpath.join(posixpath.dirname(info.name), info.linkname) if info.issym() else None
        if info.isfile() or info.issym() or info.islnk():
            link = info.linkname if info.islnk() else link
            yield _Member(info.name, info.size, info.mode, partial(tar.extractfile, info), link)


def escapes(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:|\.\.(/|$)", posixpath.normpath(name)))


def _checked(path: Path, members: Iterator[_Member]) -> list[_Member]:
    kept, size = [], 0
    for count, member in enumerate(members, 1):
        parts = member.name.split("/")
        size += member.size
        problem = None
        if escapes(member.name):
            problem = f"{member.name} would land outside its folder"
        elif count > MAX_ENTRIES:
            problem = f"it has more than {MAX_ENTRIES:,} entries"
        elif size > MAX_BYTES:
            problem = f"it unpacks to more than {MAX_BYTES // 1024**3} GiB"
        elif not IGNORED_NAMES.isdisjoint(parts):
            continue
        elif member.link and escapes(member.link):
            problem = f"{member.name} is a link that points outside it"
        elif len(parts) > MAX_DEPTH:
            problem = f"its folders are nested more than {MAX_DEPTH} deep"
        if problem:
            raise InputError(f"{path.name} is refused: {problem}")
        kept.append(member)
    return kept


def _write(members: list[_Member], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Links come last and point at absolute paths inside, so nothing is written through one.
    for member in sorted(members, key=lambda member: member.link is not None):
        target = folder / posixpath.normpath(member.name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if member.link:
            target.symlink_to(folder / posixpath.normpath(member.link))
        elif content := member.open():
            with content, target.open("wb") as file:
                shutil.copyfileobj(content, file)
            target.chmod(0o755 if member.mode & 0o100 else 0o644)
