"""What an app was asked to be."""

from typing import Literal, get_args
from unicodedata import normalize

from pydantic import ConfigDict, Field, field_validator

from .base import Record
from .inputs import digest
from .service import ServiceNames

Kind = Literal["functional", "content", "visual"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Criterion(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    kind: Kind
    text: str = Field(min_length=1)

    @field_validator("kind", mode="before")
    @classmethod
    def _as_typed(cls, kind: object) -> object:
        return normalize("NFKC", kind).strip(" .").lower() if isinstance(kind, str) else kind


class Task(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str = Field(min_length=1)
    requirement: str = Field(min_length=1)
    criteria: list[Criterion] = []
    services: ServiceNames = ()
    criteria_source: str | None = None
    """Who wrote the criteria, where `appyard criteria` did."""

    @property
    def digest(self) -> str:
        """Of all that a judge is told."""
        return digest([self.requirement, [[c.kind, c.text] for c in self.criteria]])
