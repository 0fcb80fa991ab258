"""The alignment judge's four tools."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import regex
from pydantic_ai import ToolDefinition, UserContent

from .debate import image
from .evidence import Evidence, as_data

MAX_IMAGES = 16
"""Over 20 in a request, Anthropic lowers the size allowed. Other providers allow more."""
PAGE = 6000
_MAX_LINE = 300
_SEARCH_SECONDS = 2


def _tool(name: str, description: str, required: str | None, /, **types: str) -> ToolDefinition:
    properties = {argument: {"type": kind} for argument, kind in types.items()}
    schema = {
        "type": "object",
        "properties": properties,
        "required": [required] if required else [],
    }
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema)


TOOLS = [
    _tool(
        "search",
        "Finds lines by regular expression, ignoring case, in all documents or in one. "
        "A document is `trace` or a state's id. A DOM has one tag or text on each line.",
        "pattern",
        pattern="string",
        document="string",
    ),
    _tool("read", "A page of a document.", "document", document="string", line="integer"),
    _tool(
        "screenshot", "Shows a picture, such as s3, s3-14 or page-0-phone.", "name", name="string"
    ),
    _tool("graph", "A page of the graph of states.", None, line="integer"),
]


@dataclass
class Retrieval:
    evidence: Evidence
    shown: set[str] = field(default_factory=set)
    _places: dict[str | None, dict[str, list[str]]] = field(default_factory=dict)
    """For each document that was searched, or for all, where each line is."""

    @cached_property
    def _documents(self) -> dict[str, list[str]]:
        trace = [
            line if line.startswith("step") else f"step {number}{line}"
            for number, lines in enumerate(self.evidence.steps)
            for line in lines
        ]
        return {"trace": trace} | {s: dom.split("\n") for s, dom in self.evidence.doms.items()}

    def use(self, tool: str, given: dict[str, Any]) -> tuple[str, list[UserContent]]:
        """The result, and any image to attach. A wrong call gets a message."""
        document, line = given.get("document") or None, given.get("line") or 1
        if not str(line).isdecimal():
            return "`line` must be a whole number.", []
        if document is not None and str(document) not in self._documents:
            return (
                f"There is no such document. Try trace, or s0 to s{len(self._documents) - 2}.",
                [],
            )
        if tool == "screenshot":
            return self._screenshot(str(given.get("name")))
        if tool == "search":
            return self._search(str(given.get("pattern", "")), document), []
        if tool == "graph":
            return page(self.evidence.graph_lines, int(line), 1000), []
        if tool == "read" and document:
            return page(self._documents[document], int(line), _MAX_LINE), []
        return "There is no such tool, or it lacks an argument.", []

    def _screenshot(self, name: str) -> tuple[str, list[UserContent]]:
        if name not in self.evidence.screenshots:
            return "There is no such screenshot.", []
        if name in self.shown:
            return "You have seen it above.", []
        if len(self.shown) == MAX_IMAGES:
            return "No more screenshots can be shown.", []
        self.shown.add(name)
        return "It follows.", image(self.evidence, name)

    def _search(self, pattern: str, document: str | None) -> str:
        """A line that is in many states is given once, with where else it is."""
        places = self._places.setdefault(document, {})
        for name, lines in () if places else self._documents.items():
            for number, line in enumerate(lines if document in (None, name) else [], 1):
                places.setdefault(line[:2000], []).append(f"{name}:{number}")
        hits, size, deadline = [], 0, time.monotonic() + _SEARCH_SECONDS
        try:
            compiled = regex.compile(pattern[:500], regex.IGNORECASE)
            for line, where in places.items():
                if compiled.search(line, timeout=max(deadline - time.monotonic(), 0.01)):
                    more = f" and {len(where) - 4} more" if len(where) > 4 else ""
                    hits.append(f"{' '.join(where[:4])}{more}: {line[:_MAX_LINE]}")
                    if (size := size + len(hits[-1])) > PAGE:
                        return as_data("\n".join(hits)) + "\nThere are more. Narrow the search."
        except (regex.error, TimeoutError) as error:
            return f"That pattern can't be used: {error}"
        return as_data("\n".join(hits)) if hits else "Nothing matches."


def page(lines: list[str], first: int, longest: int) -> str:
    kept, size = [], 0
    for number, line in enumerate(lines[first - 1 :], first):
        kept.append(f"{number}: {line[:longest]}")
        if (size := size + len(kept[-1])) > PAGE:
            break
    return as_data("\n".join(kept)) + f"\nLines {first} to {first + len(kept) - 1} of {len(lines)}."
