"""The record of one go at a form."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .answers import Answer
from .form import Form


@dataclass
class Completion:
    form: Form
    """As it was last seen."""
    name: str
    given: Mapping[str, str]
    is_plain: bool
    """It aimed to be accepted, where others try one odd value or one password."""
    is_edit: bool
    """It came filled in."""
    entered: dict[str, str] = field(default_factory=dict)
    """The text that each field was given."""
    mended: dict[str, str] = field(default_factory=dict)
    """Those of the values that took the place of a refused one."""
    variant: int = 0
    answer: Answer | None = None
    """None while it is under way."""

    @property
    def is_accepted(self) -> bool:
        return self.answer is not None and self.answer.outcome == "accepted"
