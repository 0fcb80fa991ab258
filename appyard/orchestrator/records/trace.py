"""What each step leaves in the trace, and the graph that the steps make."""

from typing import Literal

from .actions import Action
from .base import Record
from .coverage import Coverage
from .service import SERVICE_GAP
from .view import Control, View

Outcome = Literal["done", "not_performed", "hung", "crashed"]


class PageError(Record):
    message: str
    location: str | None = None
    """`path:line` in the author's source, where it is known."""
    in_generated_code: bool = False
    """It was thrown in a document or a worker that the page wrote while it ran."""


class FailedRequest(Record):
    url: str
    kind: str
    """The browser's resource type: `document`, `script`, `image` and so on."""
    status: int | None = None
    error: str | None = None
    blocked: bool | None = None
    """Whether the sandbox had no way to answer it. The first release didn't record that."""

    @property
    def is_blocked(self) -> bool:
        return self.status in (None, SERVICE_GAP) if self.blocked is None else self.blocked


class ServerExit(PageError):
    """One of the app's servers ended, or stopped listening."""

    output: str
    limit: str | None = None
    """The limit of ours that it met."""


class Events(Record):
    """What the browser and the servers reported during one step."""

    errors: list[PageError] = []
    console: list[str] = []
    dialogs: list[str] = []
    failed_requests: list[FailedRequest] = []
    downloads: list[str] = []
    file_choosers: list[str] = []
    """What each one accepts."""
    loaded: bool = False
    """The first window began a new document."""
    module_failed: bool = False
    """A module script never ran, as it or one of its imports didn't load."""
    unanswered: str | None = None
    """A question that the page kept asking, whatever we answered."""
    restarted: bool = False
    """Before the action, the servers that had ended were started again."""
    server_exits: list[ServerExit] = []
    server_output: str = ""
    """What the servers printed, if a request was answered with a server's error."""


class Observation(Record):
    """What one action did."""

    outcome: Outcome
    detail: str | None = None
    target: Control | None = None
    responded: bool = True
    """False if an action on an element set off no change, event or request."""
    view: View | None
    """None if the page is past answering."""
    cuts: list[int] = []
    events: Events
    counts: dict[int, int]


class Gain(Record):
    """How much ran for the first time."""

    functions: int = 0
    statements: int = 0
    branches: int = 0


class Step(Events):
    """One line of `trace.jsonl`. Step 0 opens the first page."""

    step: int
    action: Action
    outcome: Outcome
    """`not_performed` is our failure to act; `hung` and `crashed` are the page's."""
    detail: str | None = None
    target: Control | None = None
    responded: bool = True
    url: str
    state: str | None
    is_blank: bool = False
    counts: dict[int, int] = {}
    """How far each counter rose in this step. Unchanged counters are left out."""
    cuts: list[int] = []
    """For each advance of the clock, after how many calls it stopped repeating things, or -1."""
    gained: Gain | None = None
    coverage: Coverage | None
    """The totals so far."""
    seconds: float


class CanvasFrame(Record):
    step: int
    screenshot: str


class State(Record):
    id: str
    key: str
    """A digest of what makes the state, the same in any run."""
    url: str
    first_step: int
    dom: str
    screenshot: str | None
    """This and `dom` are paths inside the app's folder of the run."""
    frames: list[CanvasFrame] = []
    """Later pictures of the same state, where a canvas looked different."""


class Edge(Record):
    step: int
    source: str
    target: str
    action: Action


class Graph(Record):
    states: list[State]
    edges: list[Edge]
