"""The run folder: all the evidence of one run. docs/run-folder.md describes it."""

import secrets
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import orjson

from .base import Record
from .faults import InputError
from .result import FORMAT, Result
from .settings import Settings
from .trace import Step

RUN_FILE = "appyard-run.json"


class RunInfo(Record):
    format: int = FORMAT
    version: str
    started: datetime
    explorer: str
    steps: int
    seed: int
    strict_build: bool
    live_assets: bool


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    partial.write_bytes(data)
    partial.replace(path)


@dataclass(frozen=True)
class AppFolder:
    """`RUN/apps/<id>/`. It is complete once it holds `result.json`."""

    path: Path

    def reset(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir(parents=True)
        (self.path / "trace.jsonl").touch()

    def write(self, name: str, data: bytes) -> str:
        write_atomically(self.path / name, data)
        return name

    def write_record(self, name: str, record: Record) -> None:
        self.write(name, record.model_dump_json(indent=2).encode() + b"\n")

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, orjson.dumps(value))

    def append_step(self, step: Step) -> None:
        with (self.path / "trace.jsonl").open("ab") as trace:
            trace.write(step.model_dump_json().encode() + b"\n")

    def result(self) -> Result:
        return Result.model_validate_json((self.path / "result.json").read_bytes())

    def trace(self) -> list[Step]:
        lines = (self.path / "trace.jsonl").read_bytes().splitlines()
        return [Step.model_validate_json(line) for line in lines]


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @staticmethod
    def check_free(path: Path) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} exists and is not an empty folder; give --out a new one")

    @classmethod
    def create(cls, path: Path, settings: Settings) -> Self:
        cls.check_free(path)
        info = RunInfo(
            version=version("appyard"),
            started=datetime.now(UTC),
            explorer="script" if settings.script else settings.explorer,
            steps=settings.steps,
            seed=settings.seed,
            strict_build=settings.strict_build,
            live_assets=settings.live_assets,
        )
        try:
            write_atomically(path / RUN_FILE, info.model_dump_json(indent=2).encode())
        except OSError as error:
            raise InputError(f"can't write the run folder {path}: {error.strerror}") from None
        return cls(path)

    def app(self, app_id: str) -> AppFolder:
        return AppFolder(self.path / "apps" / app_id)
