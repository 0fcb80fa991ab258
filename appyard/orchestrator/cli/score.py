"""`appyard score`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio
import click
import orjson

from ..intake.tasks import read_tasks, task_for
from ..records.faults import InputError
from ..records.run_folder import RunFolder
from ..records.score import Score
from ..records.settings import Settings, load_settings
from ..records.text import counted
from .report import renew_report
from .signals import until_signal
from .terminal import INTERRUPTED, effort_option, json_option, say

if TYPE_CHECKING:
    from ..score.judging import Judge
    from ..score.scoring import Scoring


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--judge", metavar="NAME", help="The judging model, as provider:name.")
@click.option("--tasks", metavar="FILE", help="Use these in place of the tasks stored in the run.")
@click.option("--dry-run", is_flag=True, help="Estimate calls, tokens and cost, and call nothing.")
@click.option("--budget", type=float, metavar="USD", help="Stop after spending this much.")
@click.option("--budget-tokens", type=int, help="Stop after this many tokens.")
@effort_option
@json_option
def score(run: Path, dry_run: bool, as_json: bool, **flags: Any) -> None:
    """Judge each app of a run from its evidence. Running it again goes on where it stopped."""
    from ..score.scoring import Scoring  # The providers' libraries are slow to import.

    settings = load_settings(**flags)
    scoring = Scoring(RunFolder(run), read_tasks(settings.tasks) if settings.tasks else {})
    apps = scoring.apps
    if settings.tasks and not any(task_for(scoring.tasks, r.task or r.id) for _, r, _ in apps):
        raise InputError(f"no id in {settings.tasks} is the task of an app in {run}")
    if dry_run:
        _print_estimate(scoring, settings, as_json=as_json)
        return

    is_whole = judge_run(scoring, settings, as_json=as_json)
    renew_report(scoring.run)
    sys.exit(not is_whole)


def judge_run(scoring: "Scoring", settings: Settings, *, as_json: bool) -> bool:
    """Says whether every app that ran was scored. Exits if it is interrupted."""
    from ..score.scoring import open_judge

    async def main() -> bool | None:
        async with until_signal(lambda: say("Interrupted. `appyard score` goes on from here.")):
            return await _judge(scoring, await open_judge(settings), as_json=as_json)
        return None

    is_whole = anyio.run(main)
    return sys.exit(INTERRUPTED) if is_whole is None else is_whole


async def _judge(scoring: "Scoring", judge: "Judge", *, as_json: bool) -> bool:
    scores: list[Score] = []

    def tell(score: Score) -> None:
        scores.append(score)
        if as_json:
            click.echo(score.model_dump_json(ensure_ascii=True))
        figures = ", ".join(f"{name} {value:.0f}" for name, value in score.components.items())
        flag = " (its text addresses the judge)" if score.addresses_judge else ""
        say(f"{score.id}: {figures or f'unscored: {score.reason}'}{flag}")

    stopped = await scoring.score(judge, tell)
    for note in dict.fromkeys(note for score in scores for note in score.notes):
        say(note)
    done, spent = sum(score.status == "scored" for score in scores), judge.budget
    cost = f", ${spent.dollars:.2f}" if spent.dollars else ""
    calls = counted(spent.calls, "new call")
    say(f"Scored {counted(done, 'app')}. {calls}, {spent.tokens:,.0f} tokens{cost}.")
    if stopped:
        say(f"Stopped, as {stopped}. `appyard score` goes on from there.")
    return not stopped and done == len(scores)


def _print_estimate(scoring: "Scoring", settings: Settings, *, as_json: bool) -> None:
    from ..models.prices import price_of

    if not settings.judge:
        raise InputError("name a judge, as in --judge anthropic:NAME")
    guess = scoring.estimate(settings)
    cost = price_of(settings.judge, guess.input_tokens, guess.output_tokens, settings.prices)
    if as_json:
        click.echo(orjson.dumps({**vars(guess), "cost": cost}))
        return
    price = "an unknown price" if cost is None else f"about ${cost:,.2f}, before caching"
    click.echo(
        f"{counted(guess.apps, 'app')} to judge: about {guess.calls:,} calls, "
        f"{guess.input_tokens:,} tokens in and {guess.output_tokens:,} out, at {price}."
    )
