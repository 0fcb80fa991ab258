"""The tester's two tools, and turning its replies into actions."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_ai import ModelResponse, ToolDefinition

from ...records.actions import ACTION, Action, FileKind, Skip
from ...records.base import explain
from ...records.view import Control, View

_FIELDS = {
    **dict.fromkeys(("click", "double_click", "right_click", "download", "hover"), ("ref", "at")),
    "fill": ("ref", "text"),
    "select": ("ref", "value"),
    "check": ("ref", "checked"),
    "fill_form": ("fields",),
    "press": ("key", "ref", "hold_ms"),
    "type": ("text",),
    "scroll": ("dy", "ref"),
    "drag": ("ref", "to"),
    "stroke": ("ref", "points"),
    "upload": ("ref", "file"),
    "resize": ("width", "height"),
    "wait": ("ms",),
    **dict.fromkeys(("open", "back", "reload", "close"), ()),
}
_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}
_SPOT = {"type": "array", "items": {"type": "number"}, "description": "[across, down], each 0 to 1"}

TOOLS = [
    ToolDefinition(
        name="act",
        description="Do one thing. Each action's arguments: "
        + "; ".join(f"{name}({', '.join(fields)})" for name, fields in _FIELDS.items())
        + ". `fill` also sets sliders, dates and colours. `open` goes to the first page.",
        parameters_json_schema={
            "type": "object",
            "required": ["action"],
            "properties": {
                "action": {"type": "string", "enum": list(_FIELDS)},
                **dict.fromkeys(("ref", "text", "value", "key", "to", "dialog_text"), _TEXT),
                **dict.fromkeys(("ms", "hold_ms", "dy", "width", "height"), _WHOLE),
                "checked": {"type": "boolean"},
                "at": _SPOT,
                "points": {"type": "array", "items": _SPOT},
                "file": {"type": "string", "enum": list(get_args(FileKind))},
                "dialog": {"type": "string", "enum": ["accept", "dismiss"]},
                "fields": {
                    "type": "array",
                    "items": {
                        "type": "object",
                        "properties": {"ref": _TEXT, "text": _TEXT},
                        "required": ["ref", "text"],
                    },
                },
            },
        },
    ),
    ToolDefinition(
        name="finish",
        description="End the test.",
        parameters_json_schema={
            "type": "object",
            "required": ["summary"],
            "properties": {"summary": _TEXT},
        },
    ),
]


@dataclass(frozen=True)
class Finish:
    summary: str


class _Unusable(Exception):
    pass


def read_reply(response: ModelResponse, view: View) -> Action | Finish:
    """Whatever can't be used becomes a `Skip` that says why."""
    try:
        name, arguments = _call(response)
        if name == "finish":
            return Finish(str(arguments.get("summary", "")))
        return ACTION.validate_python(_resolve({"action": name, **arguments}, view))
    except _Unusable as error:
        return Skip(reason=str(error)[:300])
    except ValidationError as error:
        return Skip(reason=explain(error)[:300])


def _call(response: ModelResponse) -> tuple[str, dict[str, Any]]:
    """The first tool call. Small models often write theirs as JSON in the text."""
    with suppress(ValueError, AssertionError, RecursionError):
        if response.tool_calls:
            call = response.tool_calls[0]
            name, given = call.tool_name, call.args_as_dict(raise_if_invalid=True)
        else:
            text = response.text or ""
            given = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
            name, given = given.get("name", given.get("action")), given.get("arguments", given)
        if isinstance(given, dict) and isinstance(name, str):
            return name, given
    raise _Unusable("the reply was not a call of `act` or `finish`")


def _resolve(given: dict[str, Any], view: View) -> dict[str, Any]:
    name = str(given["action"])
    if name not in _FIELDS:
        raise _Unusable(f"there is no action {name!r}")
    # Some models fill in every argument, with blanks for those that don't apply.
    wanted = ("action", "dialog", "dialog_text", *_FIELDS[name])
    action = {
        k: v for k in wanted if (v := given.get(k)) not in (None, [], "" if k != "text" else None)
    }
    if "ref" in action:
        control = _control(action.pop("ref"), view)
        action |= {"selector": control.selector, "frame": control.frame}
    elif _FIELDS[name][:1] == ("ref",):
        raise _Unusable(f"{name} needs a `ref`")
    if "to" in action:
        action["to"] = _control(action["to"], view).selector
    if isinstance(action.get("fields"), list):
        action["fields"] = [_field(field, view) for field in action["fields"]]
    return action


def _field(field: object, view: View) -> dict[str, Any]:
    if not isinstance(field, dict):
        raise _Unusable("each of `fields` needs a `ref` and a `text`")
    control, text = _control(field.get("ref"), view), str(field.get("text", ""))
    place = {"selector": control.selector, "frame": control.frame}
    if control.kind in ("checkbox", "radio"):
        return {"action": "check", "checked": text.lower() not in ("false", "no", "off"), **place}
    if control.kind == "select":
        return {"action": "select", "value": text, **place}
    return {"action": "fill", "text": text, **place}


def _control(ref: object, view: View) -> Control:
    wanted = "e" + re.sub(r"^\[?e?|\]$", "", str(ref).strip())
    for control in view.controls:
        if control.ref == wanted:
            return control
    raise _Unusable(f"{ref} is not on the page now, or is hidden, covered or disabled")
