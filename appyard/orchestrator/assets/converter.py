"""Assets that take a bundler to make. It runs in a container, and the results are cached."""

import hashlib
import io
import posixpath
import tarfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import anyio

from ..concurrency import STREAM_ENDED
from ..engine.client import Engine
from ..engine.container import ContainerSpec, Limits, open_container
from ..engine.images import Images
from ..host.cache import Cache
from ..records.base import Record
from ..records.faults import HarnessFault
from .packages import Package

# `head` ends the archive, because closing stdin would end the attachment too.
_UNPACK_AND_CONVERT = (
    'read size && head -c "$size" | tar -xC /tmp && node /opt/appyard/to-esm.mjs "$@"'
)


class Module(Record):
    code: str = ""
    has_default: bool = False
    error: str | None = None


class Converter:
    def __init__(self, folder: Path, engine: Engine, images: Images, limits: Limits) -> None:
        self._cache = Cache(folder)
        self._engine = engine
        self._images = images
        self._limits = limits
        self._locks: dict[str, anyio.Lock] = defaultdict(anyio.Lock)
        self._slots = anyio.Semaphore(engine.facts.cpus)

    async def tailwind(self) -> bytes:
        return await self._output_of(["cat", "/opt/appyard/play.js"])

    async def module(self, package: Package, file: str, externals: str) -> Module:
        specifier = posixpath.join(package.name, file).rstrip("/")
        command = [
            "sh",
            "-c",
            _UNPACK_AND_CONVERT,
            str(package),
            specifier,
            package.name,
            externals,
        ]
        return Module.model_validate_json(await self._output_of(command, lambda: _as_tar(package)))

    async def _output_of(
        self, command: list[str], stdin: Callable[[], bytes] | None = None
    ) -> bytes:
        key = hashlib.sha256(repr([self._images.tag("assets"), command]).encode()).hexdigest()
        async with self._locks[key]:
            if (output := self._cache.read(key)) is None:
                spec = ContainerSpec(
                    "assets", await self._images.ensure("assets"), command, self._limits
                )
                async with self._slots, open_container(self._engine, spec) as container:
                    if stdin:
                        data = await anyio.to_thread.run_sync(stdin)
                        with suppress(*STREAM_ENDED):
                            await container.send(b"%d\n" % len(data) + data)
                    output = b"".join([chunk async for chunk in container])
                if not output.endswith(b"\n"):
                    raise HarnessFault("assets", container.stderr[-500:].decode(errors="replace"))
                self._cache.write(key, output)
        return output


def _as_tar(package: Package) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for member in package.archive.infolist():
            if member.filename.endswith((".js", ".mjs", ".cjs", ".jsx", ".json", ".css")):
                entry = tarfile.TarInfo(f"node_modules/{package.name}/{member.filename}")
                entry.size = member.file_size
                tar.addfile(entry, package.archive.open(member))
    return buffer.getvalue()
