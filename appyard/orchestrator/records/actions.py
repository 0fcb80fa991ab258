"""The action vocabulary, shared by scripts, explorers and traces."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, TypeAdapter

from .base import Record


class BaseAction(Record):
    # People write these by hand, and a misspelt field must not pass unnoticed.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class OnElement(BaseAction):
    selector: str = Field(min_length=1)
    frame: tuple[str, ...] = ()
    """Selectors of the iframes that hold the element, outermost first."""


class Click(OnElement):
    action: Literal["click"] = "click"


class Hover(OnElement):
    action: Literal["hover"] = "hover"


class Fill(OnElement):
    action: Literal["fill"] = "fill"
    text: str


class Select(OnElement):
    action: Literal["select"] = "select"
    value: str


class Press(BaseAction):
    action: Literal["press"] = "press"
    key: str = Field(min_length=1)


class Scroll(BaseAction):
    action: Literal["scroll"] = "scroll"
    dy: int = 600


class Wait(BaseAction):
    action: Literal["wait"] = "wait"
    ms: int = Field(ge=0)


class Navigate(BaseAction):
    """`open` goes to the first page; `close` closes the newest popup."""

    action: Literal["open", "back", "reload", "close"]


Action = Annotated[
    Click | Hover | Fill | Select | Press | Scroll | Wait | Navigate, Field(discriminator="action")
]
ACTION: TypeAdapter[Action] = TypeAdapter(Action)
