"""What an explorer sees, and what each step leaves in the trace."""

from typing import Literal

from .actions import Action
from .base import Record
from .coverage import Coverage

Outcome = Literal["done", "not_performed", "hung", "crashed"]


class Control(Record):
    """A visible, enabled element that a user could act on."""

    selector: str
    frame: tuple[str, ...] = ()
    kind: str
    """`click`, `select`, `textarea`, or an input's type."""
    label: str
    options: tuple[str, ...] = ()


class View(Record):
    """The page after a step."""

    url: str
    dom: str
    controls: tuple[Control, ...]
    is_popup: bool = False


class PageError(Record):
    message: str
    location: str | None = None
    """`path:line` in the author's source, where it is known."""


class Events(Record):
    """What the browser reported during one step."""

    errors: list[PageError] = []
    console: list[str] = []
    dialogs: list[str] = []
    failed_requests: list[str] = []


class Observation(Record):
    """What one action did."""

    outcome: Outcome
    detail: str | None = None
    view: View | None
    """None if the page is past answering."""
    events: Events
    counts: dict[int, int]
    seconds: float


class Step(Events):
    """One line of `trace.jsonl`. Step 0 opens the first page."""

    step: int
    action: Action
    outcome: Outcome
    """`not_performed` is our failure to act; `hung` and `crashed` are the app's."""
    detail: str | None = None
    url: str
    state: str | None
    counts: dict[int, int] = {}
    """How far each counter rose in this step. Unchanged counters are left out."""
    coverage: Coverage | None
    """The totals so far."""
    seconds: float


class State(Record):
    id: str
    url: str
    first_step: int
    dom: str
    screenshot: str | None
    """This and `dom` are paths inside the app's folder of the run."""


class Edge(Record):
    step: int
    source: str
    target: str
    action: Action


class Graph(Record):
    states: list[State]
    edges: list[Edge]
