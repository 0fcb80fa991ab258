"""A seeded random explorer: the baseline that others are measured against."""

import random
from collections import Counter

from ..records.actions import Action, Click, Fill, Navigate, Press, Scroll, Select
from ..records.view import Control, View
from .explorer import Explorer, Turn

_VALUES = {
    "number": ("1", "5", "25", "100"),
    "range": ("1", "5", "50"),
    "email": ("sample@example.com",),
    "password": ("Sample-pass-123",),
    "url": ("https://example.com",),
    "tel": ("5550100123",),
    "date": ("2030-06-15", "2020-01-31"),
    "time": ("09:30",),
    "datetime-local": ("2030-06-15T09:30",),
    "month": ("2030-06",),
    "week": ("2030-W24",),
    "color": ("#3366cc", "#e04040"),
}
_TEXT = ("Sample text", "a", "42", "Weekly plan")
_KEYS = ("Enter", "Escape", "Space", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")
_CLICKED = ("click", "select", "checkbox", "radio", "file", "canvas", "region")
_OTHER_ACTIONS = 0.1


class RandomExplorer(Explorer):
    name = "random"

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._tried: Counter[tuple[str, ...]] = Counter()
        self._first_url: str | None = None
        self._has_filled = False

    async def choose(self, turn: Turn) -> Action:
        view = turn.view
        self._first_url = self._first_url or view.url
        has_filled, self._has_filled = self._has_filled, False
        if has_filled and self._random.random() < 0.4:
            return Press(key="Enter")
        if not view.controls or self._random.random() < _OTHER_ACTIONS:
            return self._without_control(view)
        keys = [(*c.frame, c.selector, c.label) for c in view.controls]
        weights = [1 / (1 + self._tried[key]) ** 2 for key in keys]
        [index] = self._random.choices(range(len(keys)), weights)
        self._tried[keys[index]] += 1
        return self._use(view.controls[index])

    def _use(self, control: Control) -> Action:
        selector, frame = control.selector, control.frame
        if control.options:
            return Select(
                selector=selector, frame=frame, value=self._random.choice(control.options)
            )
        if control.kind in _CLICKED:
            return Click(selector=selector, frame=frame)
        self._has_filled = True
        text = self._random.choice(_VALUES.get(control.kind, _TEXT))
        return Fill(selector=selector, frame=frame, text=text)

    def _without_control(self, view: View) -> Action:
        if view.is_popup:
            return Navigate(action="close")
        if not view.controls and (view.url != self._first_url or self._random.random() < 0.1):
            return Navigate(action="open")
        if self._random.random() < 0.3:
            return Scroll(dy=self._random.choice((600, 600, -600)))
        return Press(key=self._random.choice(_KEYS))
