"""What an explorer sees of a page."""

from .base import Record


class Box(Record):
    """In the window's pixels."""

    x: float
    y: float
    width: float
    height: float


class Handler(Record):
    """A function of the app's that waits for an event, or for time to pass."""

    event: str
    """A DOM event, or `timeout`, `interval` or `frame`."""
    key: str
    """The same for handlers with the same code."""
    counter: int | None = None
    """The first counter in its code."""
    calls: tuple[str, ...] = ()
    """Where it has no counter, the names that it calls."""
    is_own: bool = True
    """False if it listens further up, and gets the event by bubbling."""
    due_ms: int = 0


class Control(Record):
    """A visible, enabled element that a user could act on."""

    ref: str = ""
    """Stays with the element for as long as it is on the page, and is never used again."""
    selector: str
    frame: tuple[str, ...] = ()
    tag: str = ""
    kind: str
    """`click`, `select`, `textarea`, `canvas`, an input's type, or `region` for anything else."""
    role: str = ""
    label: str
    family: str = ""
    """The same for elements that look alike, such as the rows of a list."""
    hint: str = ""
    """Its id, name, placeholder and class, which often say what it is for."""
    attributes: tuple[str, ...] = ()
    """Their names, for the target of an action."""
    row: str = ""
    """For a target, the start of the list row or card that it is in."""
    place: str = ""
    """For a target, such as `2 of 3` among the like elements beside it."""
    handlers: tuple[Handler, ...] = ()
    href: str | None = None
    has_destination: bool = False
    """Its `href` is a fragment, and the page has that place."""
    is_logo: bool = False
    form: str | None = None
    is_submit: bool = False
    is_button: bool = False
    """Its markup promises that a click does something."""
    is_selected: bool = False
    is_draggable: bool = False
    reveals: bool = False
    """Hovering over it shows more controls."""
    value: str = ""
    options: tuple[str, ...] = ()
    limits: dict[str, str] = {}
    """Its `min`, `max`, `step`, `maxlength` and `accept`."""


class View(Record):
    """The page after a step."""

    url: str
    dom: str
    controls: tuple[Control, ...]
    handlers: tuple[Handler, ...] = ()
    """Those of the window and the document, and the timers."""
    is_popup: bool = False
    is_blank: bool = False
    has_canvas: bool = False
    canvases: tuple[Box, ...] = ()
    pointed: tuple[Box, ...] = ()
    """The controls that have the focus and the pointer."""
    width: int = 0
    height: int = 0
    above: int = 0
    has_scrolled: bool = False
    """Other than to bring the action's target into view."""
    below: int = 0
    """How many pixels of the page lie below the window."""
