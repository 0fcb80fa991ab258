"""Several people at one app, each with a browser context of their own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..records.actions import FIRST_USER, Action, Navigate, Skip, StartOver, SwitchUser
from ..records.trace import Observation
from .session import Session, Site

_MAX_USERS = 8


class Users:
    def __init__(self, first: Session) -> None:
        self.name = FIRST_USER
        self._sessions = {FIRST_USER: first}
        self._site = first.site
        self.conditions = first.site.conditions
        """The first user's, from which the others' follow."""
        self._opened = 0

    @property
    def session(self) -> Session:
        """That of the user who is acting."""
        return self._sessions[self.name]

    async def perform(self, action: Action, patience: float, cuts: Sequence[int]) -> Observation:
        if isinstance(action, StartOver):
            return await self._start_over(cuts)
        if not isinstance(action, SwitchUser):
            return await self.session.perform(action, patience, cuts)
        if action.user in self._sessions:
            self.name = action.user
            return await self.session.perform(action, is_done=True)
        if len(self._sessions) == _MAX_USERS:
            return await self.session.perform(Skip(reason=f"{_MAX_USERS} users are the most"))
        self._sessions[action.user] = await self.session.another(self._next_site())
        self.name = action.user
        return await self.session.perform(Navigate(action="open"), cuts=cuts)

    async def _start_over(self, cuts: Sequence[int]) -> Observation:
        counts: Counter[int] = Counter()
        fresh = await self.session.another(self._next_site())
        for session in self._sessions.values():
            counts.update(await session.unrecorded_counts())
            await session.close()
        self.name, self._sessions = FIRST_USER, {FIRST_USER: fresh}
        seen = await fresh.perform(Navigate(action="open"), cuts=cuts)
        return seen.model_copy(update={"counts": dict(counts + Counter(seen.counts))})

    def _next_site(self) -> Site:
        """With a seed of its own, or two users would draw the same ids for one database."""
        self._opened += 1
        first = self.conditions
        conditions = first.model_copy(update={"seed": first.seed + self._opened * 1_000_003})
        return replace(self._site, conditions=conditions)
