"""The output folder: `MODEL/TASK[/SAMPLE]` for each app, and the same under `.trajectories`."""

import itertools
import re
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..intake.generated import generation_of
from ..intake.labels import make_id
from ..intake.source import Source
from ..records.faults import InputError
from ..records.files import claim, write_atomically
from ..records.generation import GENERATION_FILE, TRAJECTORIES, TRAJECTORY_FILE, Generation
from ..records.task import Task


def folder_name(name: str) -> str:
    """A provider's colon and an owner's slash become hyphens."""
    return make_id((re.sub("[:/]", "-", name),))


@dataclass(frozen=True)
class GenerationJob:
    """One app to be written."""

    model: str
    task: Task
    sample: str | None
    inputs: str

    @property
    def place(self) -> Path:
        return Path(folder_name(self.model), make_id((self.task.id,)), self.sample or "")


@dataclass(frozen=True)
class GenerationStore:
    path: Path

    def claim(self) -> AbstractContextManager[None]:
        return claim(self.path, self.path / TRAJECTORIES / ".lock")

    def finished(self, job: GenerationJob) -> Generation | None:
        """Raises rather than let anything be written over."""
        app = self.path / job.place
        if job.sample and generation_of(app.parent):
            raise InputError(f"{app.parent} was made without --samples; give --out a new folder")
        if not app.exists():
            return None
        if not (made := generation_of(app)):
            raise InputError(f"{app} is in the way; move it, or give --out a new folder")
        if made.inputs != job.inputs:
            what = "another requirement, mode, service or model setting"
            raise InputError(f"{app} was made with {what}; give --out a new folder")
        return made

    def begin(self, job: GenerationJob) -> Path:
        """Returns the trajectory's file. What an earlier attempt left moves into `attempt-N`."""
        notes = self._notes(job)
        notes.mkdir(parents=True, exist_ok=True)
        if left := [path for path in notes.iterdir() if not path.name.startswith("attempt-")]:
            places = (notes / f"attempt-{n}" for n in itertools.count(1))
            (earlier := next(place for place in places if not place.exists())).mkdir()
            for path in left:
                path.rename(earlier / path.name)
        return notes / TRAJECTORY_FILE

    def keep_unfinished(self, job: GenerationJob, source: Source) -> None:
        with suppress(OSError):
            source.write_to(self._notes(job) / "unfinished")

    def commit(self, job: GenerationJob, source: Source, made: Generation) -> None:
        """The app's folder appears last, and all at once."""
        draft, app = self._notes(job) / "unfinished", self.path / job.place
        draft.mkdir()
        source.write_to(draft)
        write_atomically(draft.with_name(GENERATION_FILE), made.model_dump_json(indent=2).encode())
        app.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(app)

    def _notes(self, job: GenerationJob) -> Path:
        return self.path / TRAJECTORIES / job.place
