"""What an app was asked to be."""

from typing import Literal
from unicodedata import normalize

from pydantic import ConfigDict, field_validator

from .base import Record


class Criterion(Record):
    kind: Literal["functional", "content", "visual"]
    text: str

    @field_validator("kind", mode="before")
    @classmethod
    def _as_typed(cls, kind: object) -> object:
        return normalize("NFKC", kind).strip(" .").lower() if isinstance(kind, str) else kind


class Task(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    requirement: str
    criteria: list[Criterion] = []
