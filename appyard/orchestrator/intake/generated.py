"""Recognising the folders that `appyard generate` wrote."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from ..records.generation import GENERATION_FILE, TRAJECTORIES, Generation


def trajectory_of(folder: Path) -> Path | None:
    """The folder that holds the app's trajectory."""
    for top in folder.parents[1:3]:
        if ((place := top / TRAJECTORIES / folder.relative_to(top)) / GENERATION_FILE).is_file():
            return place
    return None


def generation_of(folder: Path) -> Generation | None:
    with suppress(OSError, ValidationError):
        if place := trajectory_of(folder):
            return Generation.model_validate_json((place / GENERATION_FILE).read_bytes())
    return None
