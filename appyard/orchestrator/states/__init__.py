"""Equal pages are one state, and actions are the edges between states."""

import hashlib
import re
from itertools import pairwise

from ..records.trace import Edge, Graph, State, Step, View

_CLOCK = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z?|\b\d{1,2}:\d\d(:\d\d(\.\d+)?)?\b|\b1\d{12}\b")


def state_key(view: View) -> str:
    """The same for two views that differ only in clocks and timestamps."""
    text = _CLOCK.sub("", f"{view.url}\n{view.dom}")
    return hashlib.sha256(text.encode()).hexdigest()


def abstract(trace: list[Step], states: list[State]) -> Graph:
    edges = [
        Edge(step=after.step, source=before.state, target=after.state, action=after.action)
        for before, after in pairwise(trace)
        if before.state and after.state and after.outcome != "not_performed"
    ]
    return Graph(states=states, edges=edges)
