"""An app as it was found, and the plan for running it."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from .base import Record

Stack = Literal["static", "vite", "next", "cra", "astro", "node"]
PackageManager = Literal["npm", "pnpm", "yarn", "bun"]

APP_SUBFOLDERS = ("frontend", "web", "client", "app")


class Overrides(Record):
    """What a manifest says in place of detection."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    stack: Stack | None = None
    root: str | None = None
    build: str | None = None
    start: str | None = None
    port: int | None = Field(None, ge=1024, le=65535)
    entry: str | None = None
    env: dict[str, str] = {}

    @field_validator("root")
    @classmethod
    def _inside_the_app(cls, root: str | None) -> str | None:
        if root is None:
            return None
        path = Path(root.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise ValueError("it must be a folder inside the app")
        return path.as_posix()

    @field_validator("env", mode="before")
    @classmethod
    def _flags_as_text(cls, env: object) -> object:
        if not isinstance(env, dict):
            return env
        return {k: str(v).lower() if isinstance(v, bool) else v for k, v in env.items()}


class Problem(Record):
    """Why something that was meant as an app has no files to run."""

    status: Literal["app_failed", "unsupported"]
    cause: str


class App(Record):
    id: str
    origin: str = ""
    """Where the user has it, which for an archive or a reply is not `folder`."""
    folder: Path
    pages: tuple[str, ...] = ()
    """The app's HTML files, first page first, when it shares `folder` with other things."""
    model: str | None = None
    task: str | None = None
    sample: str | None = None
    overrides: Overrides = Overrides()
    problem: Problem | None = None


class Plan(Record):
    """How to run an app. Paths are relative to the app's folder, with forward slashes."""

    stack: Stack
    root: str = "."
    """The folder that is built and served."""
    install_root: str | None = None
    """Where dependencies are installed: the root, or its workspace. None if there are none."""
    workspaces: tuple[str, ...] = ()
    """The member packages of `install_root`."""
    plugins: dict[str, str] = {}
    """Packages that the app needs here and doesn't list, each with the one that it plugs into."""
    build: str | None = None
    """A shell command, run in `root`."""
    start: str | None = None
    """The command of the app's own server. Without one, the stack decides how to serve."""
    port: int = 3000
    env: dict[str, str] = {}
    entry: str = ""
    """The first page, relative to the served root."""
    reasons: tuple[str, ...] = ()
    """The evidence for the stack and the root, strongest first."""
