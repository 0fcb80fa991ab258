"""Writes an exploration's evidence as it happens, so that an interrupted one keeps what it has."""

from collections import Counter

from ..browser.session import Session
from ..records.actions import Action
from ..records.coverage import Coverage, CoverageMap
from ..records.result import AppError
from ..records.run_folder import AppFolder
from ..records.trace import Observation, State, Step, View
from ..states import abstract, state_key


class Recorder:
    def __init__(
        self, folder: AppFolder, session: Session, coverage_map: CoverageMap | None
    ) -> None:
        self.trace: list[Step] = []
        self.states: dict[str, State] = {}
        self.coverage: Coverage | None = None
        self.coverage_map = coverage_map
        self._folder = folder
        self._session = session
        self._counts: Counter[int] = Counter()

    async def record(self, action: Action, seen: Observation) -> None:
        covers_more = not seen.counts.keys() <= self._counts.keys()
        self._counts.update(seen.counts)
        if self.coverage_map and (covers_more or not self.coverage):
            self.coverage = self.coverage_map.tally(self._counts)
        step = Step(
            step=len(self.trace),
            action=action,
            outcome=seen.outcome,
            detail=seen.detail,
            url=seen.view.url if seen.view else "",
            state=(await self._state_of(seen.view)).id if seen.view else None,
            counts=seen.counts,
            coverage=self.coverage,
            seconds=round(seen.seconds, 3),
            **dict(seen.events),
        )
        self.trace.append(step)
        self._folder.append_step(step)

    async def _state_of(self, view: View) -> State:
        key = state_key(view)
        if key not in self.states:
            name = f"s{len(self.states)}"
            shot = await self._session.screenshot()
            self.states[key] = State(
                id=name,
                url=view.url,
                first_step=len(self.trace),
                dom=self._folder.write(f"dom/{name}.txt", view.dom.encode()),
                screenshot=self._folder.write(f"screenshots/{name}.jpg", shot) if shot else None,
            )
        return self.states[key]

    @property
    def errors(self) -> list[AppError]:
        """Each uncaught error, hang and crash, at the step where it first happened."""
        first: dict[tuple[str, str | None], int] = {}
        for step in self.trace:
            for error in step.errors:
                first.setdefault((error.message, error.location), step.step)
            if step.outcome in ("hung", "crashed") and step.detail:
                first.setdefault((step.detail, None), step.step)
        return [AppError(message=m, location=at, step=step) for (m, at), step in first.items()]

    def finish(self) -> None:
        self._folder.write_record("graph.json", abstract(self.trace, list(self.states.values())))
        if self.coverage_map:
            istanbul = self.coverage_map.to_istanbul(self._counts)
            self._folder.write_json("coverage/coverage-final.json", istanbul)
            self._folder.write_json("counters.json", self.coverage_map.model_dump())
