"""A run's live progress, on stderr."""

import sys
from datetime import UTC, datetime

import click
from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from ..records.events import Event
from ..records.result import Result
from ..scheduler.status import Pace
from .summary import Summary
from .terminal import STATUS_STYLES, console, text

_SHOWN = 20


def pace_in_words(per_minute: float | None, seconds_left: float | None) -> str:
    if not (per_minute and seconds_left):
        return ""
    hours, minutes = divmod(round(seconds_left / 60), 60)
    left = f"{hours} h {minutes} min" if hours else f"{minutes} min"
    left = f"{seconds_left:.0f} s" if seconds_left < 90 else left
    return f", {per_minute:.1f} a minute, {left} left"


class Progress:
    """Without a terminal, it prints plain lines and nothing that moves."""

    def __init__(self, *, as_json: bool, names_executors: bool) -> None:
        self.summary = Summary()
        self._json_out = sys.stdout if as_json else None
        self._names_executors = names_executors
        self._pace = Pace()
        self._console = console(stderr=True)
        self.live = Live(
            console=self._console,
            get_renderable=self._render,
            transient=True,
            redirect_stdout=False,
        )

    def say(self, message: str) -> None:
        self._console.print(text(message), soft_wrap=True)

    def watch(self, event: Event) -> None:
        self._pace.follow(event)
        place = f"{event.station}: " if self._names_executors and event.station else ""
        match event.event:
            case "run_started" if event.reused:
                self.say(f"{event.reused} of {event.apps} apps are done already.")
            case "note":
                self.say(f"{place}{event.detail}")
            case "waiting":
                self.say(f"{place}Waiting, as {event.detail}")
            case "station_joined" | "station_lost" if place:
                self.say(f"{place}{event.event.removeprefix('station_')}: {event.detail}")
            case "app_retried":
                self.say(f"{event.id} will be tried again: {str(event.detail)[:200]}")
            case "app_finished" if event.status:
                count = f"[{self._pace.done}/{self._pace.apps}] {event.id} "
                pace = "" if self._console.is_terminal else self._pace_now()
                status = text(event.status, STATUS_STYLES[event.status])
                self._console.print(Text.assemble(text(count), status, pace), soft_wrap=True)

    def finished(self, result: Result) -> None:
        self.summary.add(result)
        if self._json_out:
            click.echo(result.model_dump_json(ensure_ascii=True), self._json_out)

    def _pace_now(self) -> str:
        now = datetime.now(UTC)
        return pace_in_words(self._pace.per_minute(now), self._pace.seconds_left(now))

    def _render(self) -> Group:
        pace = self._pace
        if not (self._console.is_terminal and pace.apps):
            return Group()
        stages = list(pace.stages.items())
        rows = [text(f"  {app_id}  {stage}", "dim") for app_id, stage in stages[:_SHOWN]]
        rows += [text(f"  and {len(stages) - _SHOWN} more", "dim")] if stages[_SHOWN:] else []
        bar = Table.grid(padding=(0, 1))
        words = f"{pace.done} of {pace.apps}{self._pace_now()}"
        bar.add_row(ProgressBar(pace.apps, pace.done, width=30), words)
        return Group(*rows, bar)
