"""The model that performs a workflow's sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..explore.explorer import Turn
from ..explore.llm.conversation import Conversation
from ..explore.observation_format import quoted
from ..explore.references import resolve
from ..models.client import MIN_CHARACTERS, BadReply, Caller, ContextFull
from ..models.tools import first_call
from ..records.actions import FIRST_USER, Action, Goto, SwitchUser
from ..records.base import explain
from ..records.faults import InputError
from ..records.workflow import Substep, Workflow
from .agent_tools import TOOLS, GotoCall, InboxCall, ReportCall, SwitchUserCall
from .context import WorkflowContext
from .matching import holds, readings_of

_INSTRUCTIONS = Path(__file__).with_name("agent.md")
_MESSAGES = 3
_MESSAGE_LENGTH = 3000


@dataclass(frozen=True)
class _Shown:
    """Something that a verdict may quote."""

    step: int
    texts: list[str]
    mail: str | None = None

    def has(self, wanted: str) -> bool:
        return any(holds(text, wanted) for text in self.texts)


class Agent:
    """For one workflow, through which it keeps one conversation."""

    def __init__(self, context: WorkflowContext, caller: Caller, workflow: Workflow) -> None:
        self._context = context
        self._caller = caller
        accounts = {user: context.variables.account_of(user) for user in (FIRST_USER, "second")}
        self._conversation = Conversation(
            f"{_INSTRUCTIONS.read_text(encoding='utf-8')}\n"
            f"The workflow: {quoted(workflow.title)} {quoted(workflow.purpose)}\n"
            f"Unless a substep gives its own, new accounts are to use these: {quoted(accounts)}",
            context.settings.context_tokens,
        )
        self._shown: list[_Shown] = []

    async def perform(self, sentence: str, earlier: Sequence[Substep]) -> Substep:
        """Where it is unable, it tries once more, without the conversation that led it astray."""
        sentence = self._context.variables.fill(sentence, self._context.user, is_prose=True)
        done = "".join(f"\n- {quoted(s.text[:300])}: {s.verdict}" for s in earlier[-20:])
        task = f"{done and 'Earlier substeps:'}{done}\nThe current substep: {quoted(sentence)}"
        self._shown = [shown for shown in self._shown if shown.mail]
        first = await self._attempt(task)
        if first.verdict != "unable" or self._is_spent:
            return first
        self._conversation.restart()
        again = await self._attempt(f"{task}\nOne try ended with: {quoted(first.detail)}")
        return again.model_copy(update={"attempts": 2})

    @property
    def _is_spent(self) -> bool:
        return self._caller.tokens >= self._context.settings.token_budget

    async def _attempt(self, task: str) -> Substep:
        context, conversation, answer = self._context, self._conversation, ""
        for left in range(context.settings.substep_turns, 0, -1):
            if not (turn := context.visit.turn):
                detail = context.visit.recorder.trace[-1].detail
                return Substep(verdict="failed", detail=str(detail), step=context.step)
            if self._is_spent:
                return Substep(verdict="unable", detail="the token budget ran out", step=turn.step)
            self._shown.append(_Shown(turn.step, self._texts_of(turn)))
            ending = (
                f"{answer}\n{task}\nYou are the user {quoted(context.user)}. Turns left: {left}."
            )
            if context.services.needs_reloads:
                ending += " Live updates don't work here, so reload to see a change."
            try:
                response = await self._caller.ask(conversation.tell(turn, ending.strip()), TOOLS)
                conversation.heard(response)
                outcome = await self._call(*first_call(response), turn)
            except BadReply as error:
                conversation.restart()
                if isinstance(error, ContextFull):
                    conversation.characters = max(conversation.characters // 2, MIN_CHARACTERS)
                outcome = ""
            except ValidationError as error:
                outcome = f"Not done: {explain(error)}"
            except InputError as error:
                outcome = f"Not done: {str(error)[:300]}"
            if isinstance(outcome, Substep):
                return outcome
            answer = outcome
        return Substep(verdict="unable", detail="it gave no verdict that holds", step=context.step)

    def _texts_of(self, turn: Turn) -> list[str]:
        events = turn.seen.events
        reported = [*events.dialogs, *events.downloads, *(e.message for e in events.errors)]
        return [*readings_of(turn.view.dom), turn.view.url, *reported]

    async def _call(self, name: str, given: dict[str, Any], turn: Turn) -> Substep | str:
        """A verdict, or what to tell the model beside the page."""
        action: Action
        match name:
            case "report":
                return self._checked(ReportCall.read(given), turn)
            case "inbox":
                return await self._read_mail(InboxCall.read(given).to)
            case "goto":
                action = Goto(url=GotoCall.read(given).url)
            case "switch_user":
                action = SwitchUser(user=SwitchUserCall.read(given).user)
            case _:
                action = resolve({"action": name, **given}, turn.view)
        await self._context.act(action)
        if after := self._context.visit.turn:
            self._conversation.note(action, after)
        return ""

    async def _read_mail(self, address: str) -> str:
        context = self._context
        if not context.services.inbox:
            raise InputError("there is no inbox")
        address = address or context.variables.account_of(context.user)["email"]
        messages = (await context.services.inbox.messages_for(address))[:_MESSAGES]
        self._shown += [_Shown(context.step, [m.text], context.keep(m)) for m in messages]
        texts = [f"<mail>{quoted(m.text[:_MESSAGE_LENGTH])}</mail>" for m in messages]
        return "\n".join(texts) or f"No e-mail has come for {quoted(address)}."

    def _checked(self, report: ReportCall, turn: Turn) -> Substep:
        quote, absent = report.quote.strip(), report.absent.strip()
        verdict = Substep(verdict=report.verdict, detail=report.reason[:1000], step=turn.step)
        if report.verdict == "unable":
            return verdict
        if not (quote or absent):
            raise InputError("a verdict needs a `quote` or an `absent`")
        if absent and _Shown(turn.step, readings_of(turn.view.dom)).has(absent):
            raise InputError(f"{quoted(absent)} is on the page")
        evidence: dict[str, object] = {"absent": absent or None}
        if quote:
            if not (source := next((s for s in reversed(self._shown) if s.has(quote)), None)):
                raise InputError(f"the quote {quoted(quote)} wasn't shown during this substep")
            evidence |= {"quote": quote, "step": source.step, "mail": source.mail}
        return verdict.model_copy(update=evidence)
