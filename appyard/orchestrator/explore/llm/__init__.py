"""The explorer of IWC-Bench: a model that tests blind, and another that reads the unrun code."""

from .explorer import LlmExplorer

__all__ = ["LlmExplorer"]
