"""The run folder: all the evidence of one run. docs/run-folder.md describes it."""

import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
from pydantic import ValidationError

from .base import Record, explain
from .faults import InputError
from .result import FORMAT, Result
from .score import ScoreHead
from .settings import Settings
from .task import Task
from .trace import Graph, Step

RUN_FILE = "appyard-run.json"

R = TypeVar("R", bound=Record)


class RunInfo(Record):
    format: int = FORMAT
    version: str
    started: datetime
    paths: list[Path] = []
    layout: str | None = None
    explorer: str
    models: dict[str, str] = {}
    """The explorer's, by role."""
    steps: int
    seed: int
    strict_build: bool
    live_assets: bool

    @property
    def explorer_in_full(self) -> str:
        return " ".join([self.explorer, *(f"{role}={name}" for role, name in self.models.items())])


def _parse(kind: type[R], data: bytes, place: object) -> R:
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        raise InputError(f"{place} is damaged: {explain(error)}") from None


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

    def read(self, name: str) -> bytes:
        path = self.path / name
        if not path.resolve().is_relative_to(self.path.resolve()):
            raise InputError(f"{name} lies outside {self.path}")
        try:
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    def result(self) -> Result:
        return _parse(Result, self.read("result.json"), self.path / "result.json")

    def task(self) -> Task | None:
        path = self.path / "task.json"
        return _parse(Task, path.read_bytes(), path) if path.exists() else None

    def score_heads(self) -> list[ScoreHead]:
        """One for each judge."""
        paths = sorted(self.path.glob("scores/*/score.json"))
        return [_parse(ScoreHead, path.read_bytes(), path) for path in paths]

    def graph(self) -> Graph:
        return _parse(Graph, self.read("graph.json"), self.path / "graph.json")

    def trace(self) -> list[Step]:
        lines = enumerate(self.read("trace.jsonl").splitlines(), 1)
        return [_parse(Step, line, f"{self.path}/trace.jsonl, line {n}") for n, line in lines]


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @staticmethod
    def check_free(path: Path) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} exists and is not an empty folder; give --out a new one")

    @classmethod
    def create(cls, path: Path, settings: Settings, paths: Sequence[Path] = ()) -> Self:
        cls.check_free(path)
        info = RunInfo(
            version=version("appyard"),
            started=datetime.now(UTC),
            paths=[path.absolute() for path in paths],
            layout=settings.layout,
            explorer="script" if settings.script else settings.explorer,
            models=settings.explorer_models if settings.explorer == "llm" else {},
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

    def info(self) -> RunInfo:
        if not (self.path / RUN_FILE).is_file():
            raise InputError(f"{self.path} is not a run folder: it has no {RUN_FILE}")
        return _parse(RunInfo, (self.path / RUN_FILE).read_bytes(), self.path / RUN_FILE)

    def app_ids(self) -> list[str]:
        """Those of the finished apps."""
        return sorted(path.parent.name for path in self.path.glob("apps/*/result.json"))

    def app(self, app_id: str) -> AppFolder:
        return AppFolder(self.path / "apps" / app_id)
