"""Settings: a flag, then an `APPYARD_*` variable, then `appyard.toml`, then the default."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, JsonValue, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    NoDecode,
    SettingsConfigDict,
    SettingsError,
)

from .base import Record, explain
from .faults import InputError
from .service import checked, split_names
from .text import decode

FILE = Path("appyard.toml")
WORKFLOWS = "workflows"


def _default_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "appyard"


class Price(Record):
    """US dollars for a million tokens."""

    model_config = ConfigDict(extra="forbid")

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(None, ge=0)


ExplorerName = Literal["guided", "random", "llm"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class Settings(BaseSettings):
    """Times are in seconds and sizes in MiB. docs/settings.md describes each field."""

    model_config = SettingsConfigDict(env_prefix="APPYARD_", env_ignore_empty=True, frozen=True)

    out: Path | None = None
    tasks: Path | None = None
    script: Path | None = None
    layout: str | None = None
    explorer: ExplorerName = "guided"
    steps: int = Field(100, ge=0)
    seed: int = 0
    jobs: int | None = Field(None, ge=1)
    shard: str | None = None
    ray: str | None = None
    verify: bool = False
    audit: bool = True
    real_time: bool = False
    clock_start: datetime | None = None
    strict_build: bool = False
    live_assets: bool = False
    live_hosts: Annotated[tuple[str, ...], NoDecode] = (
        *("unpkg.com", "cdn.jsdelivr.net", "cdnjs.cloudflare.com", "code.jquery.com"),
        *("cdn.tailwindcss.com", "fonts.googleapis.com", "fonts.gstatic.com"),
        *("images.unsplash.com", "picsum.photos", "fastly.picsum.photos", "placehold.co"),
        *("i.pravatar.cc", "upload.wikimedia.org"),
    )
    services: Annotated[tuple[str, ...], NoDecode] = ()
    service_env: dict[str, str] = {}
    dockerfiles: bool = False

    model: str | None = None
    adviser: str | None = None
    guidance: bool = True
    reasoning_effort: Effort | None = None
    model_settings: dict[str, JsonValue] = {}
    prices: dict[str, Price] = {}
    model_calls: int = Field(8, ge=1)
    model_retries: int = Field(6, ge=0)
    model_timeout: float = Field(300, gt=0)
    token_budget: int = Field(3_000_000, ge=1)
    context_tokens: int = Field(32_000, ge=1000)
    substep_turns: int = Field(25, ge=1)

    generation_turns: int = Field(1000, ge=1)
    generation_time: float = Field(5 * 3600, gt=0)
    generation_tokens: int | None = Field(None, ge=1)
    generation_context_tokens: int = Field(100_000, ge=1000)
    command_timeout: float = Field(180, gt=0)
    mcp_servers: tuple[str, ...] = ()

    judge: str | None = None
    judge_context_tokens: int = Field(100_000, ge=2000)
    budget: float | None = Field(None, gt=0)
    budget_tokens: int | None = Field(None, gt=0)

    install_timeout: float = Field(600, gt=0)
    build_timeout: float = Field(900, gt=0)
    idle_timeout: float = Field(75, gt=0)
    load_timeout: float = Field(30, gt=0)
    step_timeout: float = Field(10, gt=0)
    expect_timeout: float = Field(5, ge=0)
    lifetime: float = Field(3600, gt=0)

    memory: int = Field(2048, ge=64)
    build_memory: int = Field(4096, ge=64)
    disk: int = Field(2048, ge=16)
    cpus: float = Field(2, gt=0)
    processes: int = Field(512, ge=32)
    log_size: float = Field(1, gt=0)
    runtime: str | None = None

    sandboxes: int | None = Field(None, ge=1)
    builds: int | None = Field(None, ge=1)
    installs: int | None = Field(None, ge=1)
    workers: int | None = Field(None, ge=1)
    worker_apps: int = Field(100, ge=1)
    attempts: int = Field(3, ge=1)
    retry_pause: float = Field(5, ge=0)
    patience: float = Field(300, ge=0)
    min_free_disk: int = Field(1024, ge=0)
    store_size: int = Field(20 * 1024, ge=0)
    build_cache_size: int = Field(10 * 1024, ge=0)
    asset_cache_size: int = Field(5 * 1024, ge=0)

    home: Path = Field(default_factory=_default_home)
    build_cache: Path | None = None
    store_volume: str = Field("appyard-store", pattern=r"^[a-zA-Z0-9][\w.-]+$")
    base_image: str | None = None

    @property
    def build_cache_folder(self) -> Path:
        """Always a folder of our own, since trimming it deletes files."""
        return self.build_cache / "appyard-builds" if self.build_cache else self.home / "builds"

    @property
    def is_test(self) -> bool:
        """`appyard test` puts workflows in the explorer's place."""
        return str(self.explorer) == WORKFLOWS

    @property
    def explorer_models(self) -> dict[str, str]:
        """By role."""
        if self.is_test:
            return {"agent": self.model} if self.model else {}
        if self.explorer != "llm":
            return {}
        adviser = (self.adviser or self.model) if self.guidance else None
        return {r: name for r, name in (("tester", self.model), ("adviser", adviser)) if name}

    @field_validator("shard")
    @classmethod
    def _one_of_several(cls, shard: str | None) -> str | None:
        if shard is None:
            return None
        parts = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", shard)
        if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
            raise ValueError("give I/N, with I from 1 to N, as in 2/8")
        return f"{int(parts[1])}/{int(parts[2])}"

    @field_validator("services", mode="before")
    @classmethod
    def _known(cls, given: object) -> object:
        names = split_names(given)
        return [checked(str(n)) for n in names] if isinstance(names, list | tuple) else names

    @field_validator("live_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts


def load_settings(**flags: Any) -> Settings:
    """Flags that are None, or were given no times, count as not given."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    try:
        return Settings(**{**_read_file(), **EnvSettingsSource(Settings)(), **given})
    except SettingsError as error:
        raise InputError(f"an APPYARD_* variable must be JSON: {error}") from None
    except ValidationError as error:
        where = f"a flag, an APPYARD_* variable or {FILE}"
        raise InputError(f"bad setting in {where}: {explain(error)}") from None


def _read_file() -> dict[str, Any]:
    if not FILE.exists():
        return {}
    try:
        values = tomllib.loads(decode(FILE.read_bytes()))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{FILE}: {error}") from None
    values = {name.replace("-", "_"): value for name, value in values.items()}
    check_names(values, f"{FILE}: ")
    return values


def check_names(names: Iterable[str], place: str = "") -> None:
    for name in sorted(set(names) - Settings.model_fields.keys()):
        close = difflib.get_close_matches(name.lower(), Settings.model_fields, n=1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise InputError(f"{place}there is no setting {name!r}{hint}")
