"""Aesthetics and usability: an advocate, a critic, and a judge who rules five times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Literal, TypeVar

from pydantic import BaseModel, Field
from pydantic_ai import BinaryContent, CachePoint, UserContent

from ..concurrency import gather
from ..records.score import Aspect, Claim, Rating, Ruling
from ..records.task import Task
from . import screenshots
from .calls import Calls
from .dialogue import Dialogue
from .evidence import Evidence, as_data
from .prompts import prompt

Dimension = Literal["aesthetics", "usability"]

JUDGE_RUNS = 5
ASPECTS: dict[Dimension, dict[str, str]] = {
    "aesthetics": {
        "first_impression": "what it conveys at a glance",
        "completeness": "whether the content looks finished",
        "layout": "alignment, spacing and use of the window",
        "detail": "the finish of icons, borders, shadows and images",
        "hierarchy": "emphasis, typography and legibility",
        "consistency": "one style throughout",
        "trust": "its appeal, and whether it looks dependable",
    },
    "usability": {
        "core_operations": "whether its main jobs can be done",
        "feedback": "a prompt, clear response to each action",
        "controls": "controls and input that work as they look",
        "flow": "a sensible order, and features that can be found",
        "recovery": "reaching states, and getting back from them",
        "dead_ends": "dead ends, errors and inconsistent responses",
        "stability": "tolerance of bad input and repeated use",
    },
}


class _Case(BaseModel):
    claims: list[Claim]


class _Adjustment(Aspect):
    adjustment: float = Field(ge=-1, le=1)


class _Ruling(_Case):
    base: float = Field(ge=0, le=5)
    aspects: list[_Adjustment]


C = TypeVar("C", bound=_Case)


def total(base: float, adjustments: Sequence[float]) -> float:
    return round(min(max(base + sum(adjustments), 0), 5), 6)


def trimmed_score(totals: Sequence[float]) -> float:
    """20 times the mean, without the highest and the lowest."""
    return round(20 * fmean(sorted(totals)[1:-1]), 4)


def request_of(task: Task | None, characters: int) -> str:
    if not task:
        return "What the app was asked to be is not known."
    request = task.requirement[:characters]
    return f"The app was made for this request:\n<request>\n{request}\n</request>"


def image(evidence: Evidence, name: str) -> list[UserContent]:
    data = evidence.folder.read(evidence.screenshots[name])
    return [f"Screenshot {name}:", BinaryContent(data, media_type="image/jpeg")]


@dataclass
class Brief:
    """What all three roles are given. It comes first in a request, so a provider can cache it."""

    dimension: Dimension
    content: list[UserContent]
    shown: list[str] = field(default_factory=list)


def brief(dimension: Dimension, evidence: Evidence, task: Task | None, characters: int) -> Brief:
    aspects = "\n".join(f"- {name}: {about}" for name, about in ASPECTS[dimension].items())
    request = request_of(task, characters // 4)
    opening = f"{prompt(dimension)}\nIts aspects:\n{aspects}\n\n{request}\n\n{evidence.caveats()}"
    opening += f"\n\n{evidence.checks(characters // 20)}"
    if dimension == "aesthetics":
        files = {name: evidence.folder.read(path) for name, path in evidence.windows.items()}
        shown = screenshots.choose(files) + screenshots.whole_pages(evidence.result.pages)
        pictures = [item for name in shown for item in image(evidence, name)]
        return Brief(dimension, [opening, *pictures], shown)
    first_page = "\n".join(evidence.first_page())[: characters // 20]
    graph = "\n".join(evidence.graph_lines)[: characters // 10]
    record = (
        f"The first page:\n{first_page}\n\nThe steps, with the lines that went (-) and came (+):\n"
        f"{evidence.trace_within(characters // 3)}\n\nThe graph:\n{graph}"
    )
    return Brief(dimension, [opening, as_data(record)])


@dataclass
class Debate:
    calls: Calls
    evidence: Evidence
    brief: Brief
    _dropped: list[Claim] = field(default_factory=list)

    async def rate(self) -> Rating:
        sides = [
            partial(self._hear, role, _Case, [prompt(role)]) for role in ("advocate", "critic")
        ]
        strengths, defects = [await side() for side in sides]
        cases = f"Advocate: {strengths.model_dump_json(exclude_none=True)}\n"
        cases += f"Critic: {defects.model_dump_json(exclude_none=True)}"
        runs = [partial(self._rule, number, as_data(cases)) for number in range(1, JUDGE_RUNS + 1)]
        # The first run fills the provider's cache for the others.
        rulings = [await runs[0](), *await gather(runs[1:])]
        return Rating(
            score=trimmed_score([ruling.total for ruling in rulings]),
            screenshots=self.brief.shown,
            strengths=strengths.claims,
            defects=defects.claims,
            dropped=sorted(self._dropped, key=lambda claim: claim.text),
            rulings=rulings,
        )

    async def _rule(self, number: int, cases: str) -> Ruling:
        wanted = sorted(ASPECTS[self.brief.dimension])

        def check(ruling: _Ruling) -> str | None:
            is_whole = sorted(aspect.name for aspect in ruling.aspects) == wanted
            return None if is_whole else f"`aspects` must name each of {', '.join(wanted)} once"

        ask: list[UserContent] = [prompt("judge"), cases, CachePoint()]
        ruling = await self._hear(f"judge {number}", _Ruling, ask, check)
        return Ruling(
            **ruling.model_dump(),
            total=total(ruling.base, [aspect.adjustment for aspect in ruling.aspects]),
        )

    async def _hear(
        self,
        role: str,
        answer: type[C],
        ask: Sequence[UserContent],
        check: Callable[[C], str | None] = lambda _: None,
    ) -> C:
        """Claims with a false citation are sent back once, and then dropped."""
        dialogue = Dialogue(self.calls, f"{self.brief.dimension} {role}", answer)
        dialogue.open(prompt("rules"), [*self.brief.content, CachePoint(), *ask])
        case = await dialogue.ask(check)
        if flaws := [flaw for claim in case.claims for flaw in self._flaws(claim)]:
            dialogue.send_back(flaws)
            case = await dialogue.ask(check)
        self._dropped += [claim for claim in case.claims if self._flaws(claim)]
        return case.model_copy(update={"claims": [c for c in case.claims if not self._flaws(c)]})

    def _flaws(self, claim: Claim) -> list[str]:
        found = [self.evidence.flaw_in(c, set(self.brief.shown)) for c in claim.evidence]
        return list(filter(None, found)) if found else [f"{claim.text[:60]!r} cites nothing"]
