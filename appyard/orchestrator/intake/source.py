"""An app's files, read once. Nothing is ever written to the user's folder."""

import hashlib
import io
import os
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..records.app import App
from ..records.faults import Failure, FailureCode
from .pages import needed_by
from .tree import MAX_DEPTH, entries

MAX_FILES = 50_000
MAX_BYTES = 1024**3


@dataclass
class Source:
    files: dict[str, bytes] = field(default_factory=dict)
    """By path in the app's folder. Links are followed."""
    executables: set[str] = field(default_factory=set)

    def digest(self) -> str:
        whole = hashlib.sha256()
        for path in sorted(self.files):
            whole.update(repr((path, path in self.executables, len(self.files[path]))).encode())
            whole.update(self.files[path])
        return whole.hexdigest()

    def write_to(self, folder: Path) -> None:
        for path, data in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
            (folder / path).chmod(0o755 if path in self.executables else 0o644)

    def archive(self) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as tar:
            for path, data in self.files.items():
                entry = tarfile.TarInfo(path)
                entry.size = len(data)
                entry.mode = 0o755 if path in self.executables else 0o644
                # Some build tools take a time of 0 for a missing file.
                entry.mtime = 1_000_000_000
                tar.addfile(entry, io.BytesIO(data))
        return buffer.getvalue()


def read_source(app: App) -> Source:
    """Raises `Failure` for an app past the limits, or with a link that leads out of it."""
    try:
        paths = _list(app)
        return Source(
            files={name: path.read_bytes() for name, path in paths.items()},
            executables={name for name, path in paths.items() if path.stat().st_mode & 0o100},
        )
    except OSError as error:
        raise Failure(
            "intake", FailureCode.OUT_OF_SCOPE, f"{error.filename} can't be read: {error.strerror}"
        ) from None


def _list(app: App) -> dict[str, Path]:
    if app.pages:
        tops = [app.folder / name for page in app.pages for name in needed_by(app.folder, page)]
    else:
        tops = entries(app.folder)
    paths: dict[str, Path] = {}
    size = 0
    for path in (path for top in dict.fromkeys(tops) for path in _walk(app.folder, top, ())):
        name = path.relative_to(app.folder).as_posix()
        size += 0 if name in paths else path.stat().st_size
        paths[name] = path
        if len(paths) > MAX_FILES:
            raise Failure(
                "intake", FailureCode.OUT_OF_SCOPE, f"the app has more than {MAX_FILES:,} files"
            )
        if size > MAX_BYTES:
            raise Failure(
                "intake",
                FailureCode.OUT_OF_SCOPE,
                f"the app is larger than {MAX_BYTES // 1024**2:,} MiB",
            )
    return paths


def _walk(folder: Path, path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(folder.resolve()):
        name = path.relative_to(folder)
        raise Failure(
            "intake", FailureCode.OUT_OF_SCOPE, f"{name} is a link that points outside the app"
        )
    if len(above) > MAX_DEPTH:
        raise Failure(
            "intake",
            FailureCode.OUT_OF_SCOPE,
            f"the app's folders are nested more than {MAX_DEPTH} deep",
        )
    if real.is_file():
        yield path
    elif real.is_dir() and real not in above:
        for child in entries(path):
            yield from _walk(folder, child, (*above, real))
