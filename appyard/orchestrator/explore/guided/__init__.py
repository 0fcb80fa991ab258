"""The default explorer, which needs no model. docs/exploring.md describes its strategy."""

from .explorer import GuidedExplorer

__all__ = ["GuidedExplorer"]
