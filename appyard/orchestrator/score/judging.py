"""One app, from its evidence to its score."""

from dataclasses import dataclass
from typing import Any

import anyio

from ..concurrency import gather
from ..models.client import Models, Unreachable
from ..records.faults import InputError
from ..records.result import Result
from ..records.run_folder import AppFolder
from ..records.score import Component, Rating, Score, judge_folder
from ..records.task import Task
from . import alignment
from .calls import Budget, Calls
from .debate import ASPECTS, Brief, Debate, brief
from .dialogue import Unscored
from .evidence import Evidence
from .prompts import version
from .retrieval import Retrieval


@dataclass(frozen=True)
class Case:
    """All that a judge is given about one app."""

    evidence: Evidence
    task: Task | None
    briefs: list[Brief]
    opening: str
    characters: int


def prepare(folder: AppFolder, result: Result, task: Task | None, tokens: int) -> Case:
    evidence = Evidence(folder, result)
    # Where much of the text isn't ASCII, as in Chinese, a character may be a whole token.
    sample = "".join([task.requirement if task else "", *evidence.first_page()]) or " "
    characters = int(tokens * 3 / (len(sample.encode()) / len(sample)))
    briefs = [brief(dimension, evidence, task, characters) for dimension in ASPECTS]
    return Case(evidence, task, briefs, alignment.opening(evidence, task, characters), characters)


@dataclass(frozen=True)
class Judge:
    models: Models
    name: str
    budget: Budget
    context_tokens: int

    async def score(self, folder: AppFolder, result: Result, task: Task | None) -> Score:
        """For an app that ran. Raises `BudgetSpent`, or `Unreachable` if all would fare alike."""
        calls = Calls(self.models.caller(self.name), self.budget, folder)
        try:
            case = await anyio.to_thread.run_sync(
                prepare, folder, result, task, self.context_tokens
            )
            fields = await self._hear(case, calls)
        except (Unscored, Unreachable, InputError, OSError) as error:
            if isinstance(error, Unreachable) and error.is_lasting:
                raise
            fields = {"status": "unscored", "reason": str(error)}
        score = Score(
            id=result.id,
            judge=self.name,
            prompt_version=version(),
            task_digest=task.digest if task else "",
            usage=calls.caller.usage,
            **fields,
        )
        folder.write_record(f"{judge_folder(self.name)}/score.json", score)
        return score

    async def _hear(self, case: Case, calls: Calls) -> dict[str, Any]:
        evidence = case.evidence
        if not evidence.screenshots:
            raise Unscored("aesthetics: there is no screenshot")
        ratings: dict[Component, Rating] = {
            one.dimension: await Debate(calls, evidence, one).rate() for one in case.briefs
        }
        inquiries = [
            alignment.Inquiry(
                calls, Retrieval(evidence), case.opening, batch, case.characters
            ).verdicts
            for batch in alignment.batches(case.task)
        ]
        verdicts = [verdict for batch in await gather(inquiries) for verdict in batch]
        notes = evidence.notes()
        if not verdicts:
            notes.append("The app has no task with criteria, so it has no alignment score.")
        scores = {name: rating.score for name, rating in ratings.items()}
        return {
            "status": "scored",
            "components": {**scores, **alignment.shares(verdicts)},
            "reached": alignment.shares(verdicts, reached_only=True),
            "addresses_judge": evidence.addresses_judge(),
            "notes": notes,
            "verdicts": verdicts,
            **{str(name): rating for name, rating in ratings.items()},
        }
