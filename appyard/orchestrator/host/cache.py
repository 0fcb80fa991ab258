"""A folder of files that can be made again, capped in size and shared by concurrent runs.

A file is written whole or not at all, and stays readable through an open handle after it is
evicted, so no run needs a lock.
"""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..records.files import PARTIAL, atomic_file, write_atomically


@dataclass(frozen=True)
class Cache:
    folder: Path

    def open(self, name: str) -> BinaryIO | None:
        """Counts as a use. The time of the last change stays as it is."""
        try:
            file = (self.folder / name).open("rb")
        except FileNotFoundError:
            return None
        with suppress(OSError):
            os.utime(file.fileno(), (time.time(), os.fstat(file.fileno()).st_mtime))
        return file

    def read(self, name: str) -> bytes | None:
        if not (file := self.open(name)):
            return None
        with file:
            return file.read()

    def write(self, name: str, data: bytes) -> None:
        write_atomically(self.folder / name, data)

    def writing(self, name: str) -> AbstractContextManager[BinaryIO]:
        return atomic_file(self.folder / name)

    def trim(self, size: int) -> int:
        """Evicts what was used longest ago, until at most `size` bytes are left.

        Returns how many files went.
        """
        evicted = 0
        for path, stat in sorted(self._files(), key=lambda file: -file[1].st_atime):
            size -= stat.st_size
            is_being_written = path.suffix == PARTIAL and time.time() - stat.st_mtime < 3600
            if size < 0 and not is_being_written:
                path.unlink(missing_ok=True)
                evicted += 1
        return evicted

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(FileNotFoundError):
                    yield Path(folder, name), Path(folder, name).stat()
