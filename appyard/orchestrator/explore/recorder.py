"""Writes an exploration's evidence as it happens, so that an interrupted one keeps what it has."""

import time
from collections import Counter

from PIL.Image import Image

from ..browser.session import Session
from ..browser.users import Users
from ..code import Code
from ..records.actions import Action
from ..records.coverage import Coverage
from ..records.run_folder import AppFolder
from ..records.trace import CanvasFrame, Gain, Observation, State, Step
from ..records.view import View
from ..states.graph import abstract, to_dot
from ..states.identity import state_key
from ..states.pictures import look_different, thumbnail
from .explorer import Turn

_MAX_CANVAS_SHOTS = 30


class Recorder:
    def __init__(self, folder: AppFolder, users: Users, code: Code | None) -> None:
        self.trace: list[Step] = []
        self.states: dict[str, State] = {}
        self.coverage: Coverage | None = None
        self.code = code
        self._folder = folder
        self._users = users
        self._counts: Counter[int] = Counter()
        self._pictures: dict[str, list[Image]] = {}
        self._canvas_shots = 0
        self._since = time.monotonic()

    @property
    def _session(self) -> Session:
        return self._users.session

    async def record(self, action: Action, seen: Observation) -> Turn | None:
        """None if the page is past answering."""
        known_states = len(self.states)
        ran_new_statement = self.code is not None and self.code.has_new_statement(seen.counts)
        gained = self._count(seen.counts)
        state = await self._state_of(seen.view, ran_new_statement) if seen.view else None
        since, self._since = self._since, time.monotonic()
        step = Step(
            step=len(self.trace),
            action=action,
            outcome=seen.outcome,
            detail=seen.detail,
            target=seen.target,
            responded=seen.responded,
            url=seen.view.url if seen.view else "",
            state=state.id if state else None,
            is_blank=bool(seen.view and seen.view.is_blank),
            counts=seen.counts,
            cuts=seen.cuts,
            gained=gained,
            coverage=self.coverage,
            seconds=round(self._since - since, 3),
            **dict(seen.events),
        )
        self.trace.append(step)
        self._folder.append_step(step)
        if not (seen.view and state):
            return None
        is_progress = ran_new_statement if self.code else len(self.states) > known_states
        is_real_time = self._session.site.conditions.clock_start is None
        return Turn(step.step, seen, seen.view, state.id, is_progress, is_real_time)

    async def counts_now(self) -> Counter[int]:
        """With what has run since the last step, which the next one will record."""
        return self._counts + Counter(await self._session.unrecorded_counts())

    async def coverage_now(self) -> Coverage | None:
        return self.code.map.tally(await self.counts_now()) if self.code else None

    def _count(self, counts: dict[int, int]) -> Gain | None:
        if not self.code:
            return None
        before = self.coverage
        self._counts.update(counts)
        if not (self.coverage and counts.keys() <= self.code.ran):
            self.coverage = self.code.map.tally(self._counts)
        self.code.ran.update(counts)
        earlier = {name: tally.covered for name, tally in before or ()}
        return Gain(**{name: now.covered - earlier.get(name, 0) for name, now in self.coverage})

    async def _state_of(self, view: View, ran_new_code: bool) -> State:
        key = state_key(view)
        if key not in self.states:
            name = f"s{len(self.states)}"
            shot = await self._session.screenshot()
            self._pictures[key] = [thumbnail(shot)] if shot and view.has_canvas else []
            self.states[key] = State(
                id=name,
                key=key,
                url=view.url,
                first_step=len(self.trace),
                dom=self._folder.write(f"dom/{name}.txt", view.dom.encode()),
                screenshot=self._folder.write(f"screenshots/{name}.jpg", shot) if shot else None,
            )
        # A canvas changes with no change in the markup. Look early, and when new code has run.
        elif view.has_canvas and (ran_new_code or self._canvas_shots < _MAX_CANVAS_SHOTS / 3):
            await self._keep_if_different(self.states[key])
        return self.states[key]

    async def _keep_if_different(self, state: State) -> None:
        self._canvas_shots += 1
        if self._canvas_shots > _MAX_CANVAS_SHOTS or not (shot := await self._session.screenshot()):
            return
        picture, earlier = thumbnail(shot), self._pictures[state.key]
        if all(look_different(picture, other) for other in earlier):
            earlier.append(picture)
            name = self._folder.write(f"screenshots/{state.id}-{len(self.trace)}.jpg", shot)
            state.frames.append(CanvasFrame(step=len(self.trace), screenshot=name))

    def finish(self) -> None:
        graph = abstract(self.trace, list(self.states.values()))
        self._folder.write_record("graph.json", graph)
        self._folder.write("graph.dot", to_dot(graph).encode())
        if self.code:
            istanbul = self.code.map.to_istanbul(self._counts)
            self._folder.write_json("coverage/coverage-final.json", istanbul)
            self._folder.write_json("counters.json", self.code.map.model_dump())
