"""What an explorer sees of a page."""

from typing import Literal

from pydantic import Field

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


class Layout(Record):
    """Where a control lies. Each element has a number, which lasts as long as its document."""

    number: int = 0
    within: tuple[int, ...] = ()
    """The elements around it, outermost first."""
    layer: int | None = None
    """The dialog, menu or pop-up around it."""
    form: int | None = None
    group: int | None = None
    """Its radio group or its calendar."""
    look: int = 0
    """The same for elements with the same classes."""
    icon: str = ""
    is_navigation: bool = False
    is_drop_zone: bool = False
    is_in_toast: bool = False


class Entry(Record):
    """How a control takes a value."""

    widget: Literal["", "list", "slider", "radio", "toggle", "box", "day"] = ""
    """For one that the app draws. A `box` holds one character of a code."""
    opens: str = ""
    """Its `aria-haspopup`, or `more` if it is folded."""
    caption: str = ""
    is_required: bool = False
    is_unset: bool = False
    is_marked_wrong: bool = False
    objection: str = ""
    """What the browser would say to its value."""


class Notice(Record):
    """A toast, an alert, or text that looks like an error."""

    number: int
    text: str
    is_error: bool
    is_toast: bool
    within: tuple[int, ...] = ()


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
    """The attributes that say what it takes, such as `min`, `pattern` and `placeholder`."""
    layout: Layout = Field(Layout(), exclude=True)
    entry: Entry = Field(Entry(), exclude=True)


class View(Record):
    """The page after a step."""

    url: str
    dom: str
    controls: tuple[Control, ...]
    handlers: tuple[Handler, ...] = ()
    """Those of the window and the document, and the timers."""
    disabled: tuple[Control, ...] = ()
    """The buttons that can be seen and not used."""
    hidden_handlers: tuple[Handler, ...] = ()
    """Those of the buttons that aren't displayed, as a phone's menu isn't in a wide window."""
    notices: tuple[Notice, ...] = ()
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
