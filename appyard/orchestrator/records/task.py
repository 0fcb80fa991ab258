"""What an app was asked to be."""

from typing import Literal

from pydantic import ConfigDict

from .base import Record


class Criterion(Record):
    kind: Literal["functional", "content", "visual"]
    text: str


class Task(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    requirement: str
    criteria: list[Criterion] = []
