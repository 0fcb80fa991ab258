"""A run's live progress on stderr, and its closing table."""

from collections import Counter
from statistics import median

import click
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from ..records.app import App
from ..records.coverage import Tally
from ..records.result import Result
from .terminal import console, table, text

_STYLES = {"ok": "green", "app_failed": "red", "harness_failed": "magenta", "unsupported": "yellow"}


def _share(tally: Tally | None) -> str:
    return f"{tally.covered / tally.total:.0%}" if tally and tally.total else "-"


class Progress:
    """Without a terminal, only the line for each finished app is printed."""

    def __init__(self, total: int, *, as_json: bool) -> None:
        self.results: list[Result] = []
        self._total = total
        self._as_json = as_json
        self._stages: dict[str, str] = {}
        self._console = console(stderr=True)
        self.live = Live(
            console=self._console,
            get_renderable=self._render,
            transient=True,
            redirect_stdout=False,
        )

    def say(self, message: str) -> None:
        self._console.print(text(message), soft_wrap=True)

    def stage(self, app: App, stage: str) -> None:
        self._stages[app.id] = stage

    def finished(self, result: Result) -> None:
        self._stages.pop(result.id, None)
        self.results.append(result)
        if self._as_json:
            click.echo(result.model_dump_json(ensure_ascii=True))
        count = f"[{len(self.results)}/{self._total}]"
        line = Text(" ").join(
            [text(count), text(result.id), text(result.status, _STYLES[result.status])]
        )
        self._console.print(line, soft_wrap=True)

    def _render(self) -> Group:
        rows = [text(f"  {app_id}  {stage}", "dim") for app_id, stage in list(self._stages.items())]
        if not self._console.is_terminal:
            return Group()
        return Group(*rows[:20], ProgressBar(self._total, len(self.results), width=40))


def print_summary(results: list[Result], out: Console) -> None:
    rows = table(
        "app", "stack", "status", "functions", "statements", "states", "findings", "seconds"
    )
    for column in rows.columns[3:]:
        column.justify = "right"
    results = sorted(results, key=lambda result: result.id)
    for result in results:
        coverage = result.coverage
        is_black_box = result.status == "ok" and result.mode == "black_box"
        rows.add_row(
            text(result.id),
            text(result.stack),
            text("ok, black box" if is_black_box else result.status, _STYLES[result.status]),
            _share(coverage.functions if coverage else None),
            _share(coverage.statements if coverage else None),
            str(result.states),
            str(len(result.findings)),
            f"{sum(result.timings.values()):.1f}",
        )
    out.print(rows, "")
    for result in (result for result in results if result.reason):
        out.print(text(f"{result.id}: {result.reason}"), soft_wrap=True)
    for result in results:
        if (checked := result.verification) and (at := checked.difference):
            line = f"{result.id}: {checked.verdict} at step {at.step}: {at.what} {at.detail}"
            out.print(text(line), soft_wrap=True)
    if verdicts := Counter(r.verification.verdict for r in results if r.verification):
        out.print(f"Without counters: {', '.join(f'{n} {v}' for v, n in verdicts.items())}.")
    if used := [u for r in results if r.exploration for u in r.exploration.usage.values()]:
        tokens = sum(usage.input_tokens + usage.output_tokens for usage in used)
        costs = [usage.cost for usage in used if usage.cost is not None]
        cost = f"${sum(costs):.2f}" if len(costs) == len(used) else "at an unknown price"
        out.print(f"{sum(usage.calls for usage in used)} model calls, {tokens:,} tokens, {cost}.")
    counts = ", ".join(f"{n} {status}" for status, n in Counter(r.status for r in results).items())
    tallies = [r.coverage.functions for r in results if r.coverage and r.coverage.functions.total]
    middle = median(t.covered / t.total for t in tallies) if tallies else None
    out.print(counts + ("." if middle is None else f". Median function coverage {middle:.0%}."))
