"""An app that a compose file describes. The file is data: nothing in it reaches the engine."""

from .file import find_file
from .planning import plan_composition
from .variables import fill_in

__all__ = ["fill_in", "find_file", "plan_composition"]
