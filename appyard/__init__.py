"""Appyard evaluates model-generated web apps by running them. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "AppyardError",
    "Coverage",
    "Fault",
    "InputError",
    "Result",
    "Run",
    "Sandbox",
    "Standing",
    "Step",
    "load_run",
    "open_sandbox",
    "run",
]

if TYPE_CHECKING:
    from .api import (
        AppyardError,
        Coverage,
        Fault,
        InputError,
        Result,
        Run,
        Sandbox,
        Standing,
        Step,
        load_run,
        open_sandbox,
        run,
    )
else:

    def __getattr__(name: str) -> object:
        """On first use, so that the command and its workers start sooner."""
        if name not in __all__:
            raise AttributeError(f"module 'appyard' has no attribute {name!r}")
        return getattr(import_module(".api", __name__), name)
