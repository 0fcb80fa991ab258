"""Temporary folders that a later run removes if their owner was killed."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..records.files import try_lock

_PREFIX = "appyard-"
_LOCK = ".appyard-scratch"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """In `parent`, or else in the system's temporary folder."""
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as name,
        try_lock(Path(name, _LOCK)),
    ):
        yield Path(name)


def sweep_scratch(parent: Path) -> list[str]:
    """In `parent` and in the system's temporary folder. Returns the folders removed."""
    removed = []
    for folder in (Path(tempfile.gettempdir()), parent):
        for lock in folder.glob(f"{_PREFIX}*/{_LOCK}"):
            with suppress(OSError):
                stat = lock.lstat()
                # A new one may be about to be locked.
                if stat.st_uid == os.getuid() and time.time() - stat.st_mtime > 1:
                    with try_lock(lock, shared=True) as is_abandoned:
                        if is_abandoned:
                            shutil.rmtree(lock.parent)
                            removed.append(str(lock.parent))
    return removed
