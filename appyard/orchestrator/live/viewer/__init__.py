"""The live view: pictures of the sandbox's own browser, with mouse and keys going back to it."""

from .server import open_viewer

__all__ = ["open_viewer"]
