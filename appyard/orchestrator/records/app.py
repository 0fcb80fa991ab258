"""An app as it was found, and the plan for running it."""

from pathlib import Path
from typing import Literal

from .base import Record

Stack = Literal["static", "vite", "next", "cra", "astro"]
PackageManager = Literal["npm", "pnpm", "yarn", "bun"]

APP_SUBFOLDERS = ("frontend", "web", "client", "app")


class App(Record):
    id: str
    folder: Path
    pages: tuple[str, ...] = ()
    """The app's HTML files, first page first, when it shares `folder` with other things."""
    model: str | None = None
    task: str | None = None
    sample: str | None = None

    @property
    def path(self) -> Path:
        return self.folder / self.pages[0] if self.pages else self.folder


class Plan(Record):
    """How to run an app. Paths are relative to the app's folder, with forward slashes."""

    stack: Stack
    root: str = "."
    """The folder that is built and served."""
    install_root: str | None = None
    """Where dependencies are installed: the root, or its workspace. None if there are none."""
    workspaces: tuple[str, ...] = ()
    """The member packages of `install_root`."""
    added_packages: dict[str, str] = {}
    """Versions of packages that the app needs here and doesn't list."""
    build: str | None = None
    """A shell command, run in `root`."""
    entry: str = ""
    """The first page, relative to the served root."""
    reasons: tuple[str, ...] = ()
    """The evidence for the stack and the root, strongest first."""
