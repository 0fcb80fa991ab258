"""Writing down a generation's turns as they happen."""

import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ..records.generation import Exchange, ToolUse
from ..records.text import encodable

_INSTALL = re.compile(r"\b(npm|pnpm|yarn|bun) (i|install|ci|add|create)\b")
_INSTALL_ERROR = re.compile(r"^npm (error|ERR!) code (E[A-Z0-9]+)", re.MULTILINE)
_LONGEST_TEXT = 200_000


def _is_failed_install(use: ToolUse) -> bool:
    """By npm's own error, as the exit code may be that of a later command, or of a `| tail`."""
    command = str(use.arguments.get("command")) if use.tool == "bash" else ""
    is_alone = not re.search(r"[;|\n]|&&", re.sub(r"^cd \S+ && ", "", command))
    has_failed = _INSTALL_ERROR.search(use.output) or (use.failed and is_alone)
    return bool(_INSTALL.search(command) and has_failed)


class Trajectory:
    def __init__(self, path: Path, on_turn: Callable[[int], None] = lambda _: None) -> None:
        self.started = datetime.now(UTC)
        self.turns = self.failed_installs = 0
        self.tools: Counter[str] = Counter()
        self._path = path
        self._on_turn = on_turn
        self._since = time.monotonic()
        path.touch()

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._since, 2)

    def add(self, text: str, uses: Sequence[ToolUse] = ()) -> Exchange:
        self.turns += 1
        self.tools.update(use.tool for use in uses)
        self.failed_installs += sum(map(_is_failed_install, uses))
        text = encodable(text[:_LONGEST_TEXT])
        exchange = Exchange(turn=self.turns, seconds=self.seconds, text=text, uses=list(uses))
        with self._path.open("ab") as file:
            file.write(exchange.model_dump_json().encode() + b"\n")
        self._on_turn(self.turns)
        return exchange
