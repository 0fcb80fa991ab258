"""`appyard agree`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..rank.agreement import RankAgreement, VoteAgreement, between, with_votes
from ..rank.entries import Selection, read_entries
from ..rank.leaderboard import differences, rank
from ..records.faults import InputError
from .terminal import console, json_option, say, table


@click.command()
@click.argument(
    "paths", metavar="RUN|SCORES.csv...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--votes", type=click.Path(path_type=Path), help="Pairwise votes: a, b, winner.")
@click.option("--judge", "judges", metavar="NAME", multiple=True, help="Give two to compare them.")
@json_option
def agree(paths: Sequence[Path], votes: Path | None, judges: Sequence[str], as_json: bool) -> None:
    """Measure how far scores agree with votes, with another judge or with another leaderboard.

    \b
    appyard agree RUN --votes votes.csv
    appyard agree RUN --judge ONE --judge OTHER
    appyard agree ONE.csv OTHER.csv
    """
    found: VoteAgreement | RankAgreement
    if votes and len(judges) < 2:
        entries = read_entries(paths, Selection(*judges[:1]))  # type: ignore[arg-type]
        if mixed := differences(list({entry.method for entry in entries})):
            say(f"These differ in {' and '.join(mixed)}.")
        found = with_votes(entries, votes)
    elif not votes and len(paths) == 2 and len(judges) <= 2:
        first, second = (judges[0], judges[-1]) if judges else (None, None)
        found = between(_totals(paths[:1], first), _totals(paths[1:], second))
    elif not votes and len(judges) == 2:
        found = between(_totals(paths, judges[0]), _totals(paths, judges[1]))
    else:
        raise InputError("give --votes FILE, or two judges, or two leaderboards")
    if as_json:
        click.echo(found.model_dump_json(ensure_ascii=True))
    elif isinstance(found, VoteAgreement):
        _print_votes(found)
    else:
        _print_ranks(found)


def _totals(paths: Sequence[Path], judge: str | None) -> dict[str, float]:
    is_run = any(path.is_dir() for path in paths)
    standings = rank(read_entries(paths, Selection(judge if is_run else None))).standings
    return {s.model: s.total for s in standings if s.total is not None}


def _of(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "-"


def _print_votes(found: VoteAgreement) -> None:
    bands = table("score gap", "agreed")
    for band in found.by_gap:
        gap = f"{band.low:g} to {band.high:g}" if band.high else f"{band.low:g} or more"
        bands.add_row(gap, _of(band.agreed, band.votes))
    bands.add_row("all", _of(found.agreed, found.votes))
    console().print(bands)
    say(f"Left out: {found.ties} ties, and {found.unscored} votes on apps with no score.")


def _print_ranks(found: RankAgreement) -> None:
    for name, value in (("Spearman", found.spearman), ("Pearson", found.pearson)):
        click.echo(
            f"{name}: {'undefined, as one side is all ties' if value is None else f'{value:.3f}'}"
        )
    click.echo(f"Pairs of models in the same order: {_of(found.same_order, found.pairs)}")
    if found.unmatched:
        say(f"On one side only: {', '.join(found.unmatched)}")
