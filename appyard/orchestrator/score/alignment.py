"""Alignment: a judge looks through the evidence, and gives a verdict on each criterion."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from pydantic import BaseModel, Field
from pydantic_ai import CachePoint, ModelResponse, UserContent

from ..records.score import Citation, Verdict
from ..records.task import KINDS, Criterion, Kind, Task
from .calls import Calls
from .debate import request_of
from .dialogue import Dialogue
from .evidence import Evidence, as_data
from .prompts import prompt
from .retrieval import PAGE, TOOLS, Retrieval

BATCH = 12
"""Criteria to a conversation, so that each gets its share of the context."""
_MAX_TURNS = 25
_IMAGE_CHARACTERS = 4500
_ANSWER_CHARACTERS = 25_000


class _Finding(BaseModel):
    number: int
    evidence: list[Citation]
    analysis: str
    verdict: Literal["met", "not_met", "unreached"]
    confidence: float = Field(ge=0, le=1)


class _Findings(BaseModel):
    verdicts: list[_Finding]


def batches(task: Task | None) -> list[Sequence[Criterion]]:
    criteria = task.criteria if task else []
    return [criteria[start : start + BATCH] for start in range(0, len(criteria), BATCH)]


def opening(evidence: Evidence, task: Task | None, characters: int) -> str:
    trace = as_data(evidence.trace_within(characters // 3))
    return "\n\n".join(
        [
            f"{prompt('alignment')}\n{request_of(task, characters // 4)}",
            evidence.caveats(),
            evidence.checks(characters // 20),
            "The first page:\n" + as_data("\n".join(evidence.first_page())[: characters // 20]),
            f"The steps, with the lines that went (-) and came (+):\n{trace}",
        ]
    )


def shares(verdicts: Sequence[Verdict], *, reached_only: bool = False) -> dict[Kind, float]:
    """For each kind that has criteria, the percentage that were met."""
    counted = [v for v in verdicts if not (reached_only and v.verdict == "unreached")]
    by_kind = {kind: [v.verdict == "met" for v in counted if v.kind == kind] for kind in KINDS}
    return {kind: round(100 * sum(met) / len(met), 4) for kind, met in by_kind.items() if met}


@dataclass
class Inquiry:
    """One conversation, about one batch of criteria."""

    calls: Calls
    retrieval: Retrieval
    opening: str
    criteria: Sequence[Criterion]
    characters: int
    """How much more the conversation may hold."""

    async def verdicts(self) -> list[Verdict]:
        dialogue = Dialogue(self.calls, "alignment", _Findings, TOOLS)
        listed = "\n".join(f"{n}. ({c.kind}) {c.text}" for n, c in enumerate(self.criteria, 1))
        dialogue.open(prompt("rules"), [self.opening, CachePoint(), f"The criteria:\n{listed}"])
        self.characters -= len(self.opening) + len(listed) + _ANSWER_CHARACTERS
        findings = await self._investigate(dialogue)
        if flaws := [f"criterion {f.number}: {flaw}" for f in findings for flaw in self._flaws(f)]:
            dialogue.send_back(flaws)
            findings = await self._investigate(dialogue)
        return [self._verdict(finding) for finding in sorted(findings, key=lambda f: f.number)]

    async def _investigate(self, dialogue: Dialogue[_Findings]) -> list[_Finding]:
        refused = 0
        for turn in count():
            response = await dialogue.hear()
            names = {call.tool_name for call in response.tool_calls}
            if "submit" in names or not names:
                if answer := dialogue.read(response, self._check):
                    return answer.verdicts
            elif turn < _MAX_TURNS and self.characters > PAGE:
                self._answer_tools(dialogue, response)
            elif (refused := refused + 1) <= 2:
                dialogue.reply(["There is no room for more evidence. Call `submit` now."])
            else:
                break
        raise dialogue.give_up("the judge kept searching, and gave no verdicts")

    def _answer_tools(self, dialogue: Dialogue[_Findings], response: ModelResponse) -> None:
        results: list[str] = []
        attached: list[UserContent] = []
        self.characters -= len(response.text or "") + len(response.thinking or "")
        for call in response.tool_calls:
            result, pictures = "There is no room for more evidence.", list[UserContent]()
            if self.characters > PAGE:
                result, pictures = self.retrieval.use(call.tool_name, call.args_as_dict())
            self.characters -= len(call.args_as_json_str()) + len(result)
            self.characters -= _IMAGE_CHARACTERS * bool(pictures)
            results.append(result)
            attached += pictures
        dialogue.reply(results, attached)

    def _check(self, answer: _Findings) -> str | None:
        numbers = sorted(finding.number for finding in answer.verdicts)
        is_whole = numbers == list(range(1, len(self.criteria) + 1))
        return (
            None if is_whole else f"give one verdict for each number from 1 to {len(self.criteria)}"
        )

    def _flaw(self, citation: Citation) -> str | None:
        return self.retrieval.evidence.flaw_in(citation, self.retrieval.shown)

    def _flaws(self, finding: _Finding) -> list[str]:
        if not finding.evidence and finding.verdict != "unreached":
            return ["it cites nothing"]
        return list(filter(None, map(self._flaw, finding.evidence)))

    def _verdict(self, finding: _Finding) -> Verdict:
        valid = [citation for citation in finding.evidence if not self._flaw(citation)]
        return Verdict(
            **self.criteria[finding.number - 1].model_dump(),
            verdict=finding.verdict if valid or finding.verdict == "unreached" else "no_evidence",
            evidence=valid,
            analysis=finding.analysis,
            confidence=finding.confidence,
        )
