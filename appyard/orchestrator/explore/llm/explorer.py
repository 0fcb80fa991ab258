"""The tester's loop."""

from contextlib import suppress

from ...models.client import MIN_CHARACTERS, BadReply, Caller, ContextFull
from ...records.actions import Action, Skip
from ...records.faults import InputError
from ...records.result import Exploration, Hint
from ...records.settings import AgentSettings
from ..explorer import Explorer, Turn
from ..forms import delegating
from ..forms.completion import Completion
from ..forms.filler import Filler
from ..jobs import Task
from ..observation_format import quoted
from .adviser import advise
from .conversation import Conversation
from .prompts import prompt
from .tools import TOOLS, CompleteForm, Finish, read_reply

_PLATEAU = 3


class LlmExplorer(Explorer):
    name = "llm"
    patience = 0.5

    def __init__(self, callers: dict[str, Caller], filler: Filler, settings: AgentSettings) -> None:
        self._filler = filler
        self._code = code = filler.code
        self._task: Task[Completion] | None = None
        self._settings = settings
        self._callers = {role: c for role, c in callers.items() if code or role == "tester"}
        self._conversation = Conversation(prompt("tester"), settings.context_tokens)
        self._last: Action | None = None
        self._barren = 0
        self._used: set[str] = set()
        self._hints: list[Hint] = []
        self._summary: str | None = None

    async def choose(self, turn: Turn) -> Action | str:
        self._learn(turn)
        if self._task and (action := self._task.next(turn.seen)):
            self._last = action
            return action
        if self._is_spent():
            return "the token budget ran out"
        ending = f"{self._settings.steps - turn.step} steps are left."
        if self._task:
            ending, self._task = f"{delegating.in_words(self._task.result)}\n{ending}", None
        if self._barren >= _PLATEAU and self._settings.guidance:
            self._barren = 0
            if hint := await self._hint(turn):
                self._hints.append(Hint(step=turn.step, text=hint))
                ending += f"\nThe last steps found nothing new. An adviser suggests:\n{hint}"
        reply = await self._ask(turn, ending)
        if isinstance(reply, Finish):
            self._summary = reply.summary
            return "the tester finished"
        self._last = self._begin(reply, turn) if isinstance(reply, CompleteForm) else reply
        return self._last

    def _begin(self, request: CompleteForm, turn: Turn) -> Action:
        try:
            self._task = delegating.begin(self._filler, request.arguments, turn.view)
        except InputError as error:
            return Skip(reason=str(error)[:300])
        return self._task.next(None) or Skip(reason="that form has nothing left to fill in")

    async def close(self, turn: Turn) -> None:
        self._learn(turn)
        if self._task:
            self._task.next(turn.seen)
        if self._is_spent() or not turn.step:
            return
        with suppress(BadReply):
            messages = self._conversation.tell(turn, prompt("summary"))
            response = await self._callers["tester"].ask(messages, TOOLS)
            reply = read_reply(response, turn.view)
            self._summary = reply.summary if isinstance(reply, Finish) else response.text

    def report(self, ended: str) -> Exploration:
        usage = {role: caller.usage for role, caller in self._callers.items()}
        return Exploration(
            explorer=self.name, ended=ended, summary=self._summary, hints=self._hints, usage=usage
        )

    def _learn(self, turn: Turn) -> None:
        if self._last:
            self._conversation.note(self._last, turn)
            self._barren = 0 if turn.is_progress else self._barren + 1
        if turn.seen.target:
            self._used.add(turn.seen.target.label)

    def _is_spent(self) -> bool:
        return (
            sum(caller.tokens for caller in self._callers.values()) >= self._settings.token_budget
        )

    async def _ask(self, turn: Turn, ending: str) -> Action | CompleteForm | Finish:
        conversation = self._conversation
        try:
            response = await self._callers["tester"].ask(conversation.tell(turn, ending), TOOLS)
        except BadReply as error:
            conversation.restart()
            if isinstance(error, ContextFull) and conversation.characters > MIN_CHARACTERS:
                conversation.characters //= 2
                return await self._ask(turn, ending)
            return Skip(reason=str(error))
        conversation.heard(response)
        return read_reply(response, turn.view)

    async def _hint(self, turn: Turn) -> str | None:
        if self._code:
            earlier = [hint.text for hint in self._hints]
            return await advise(self._callers["adviser"], self._code, self._conversation, earlier)
        # With no coverage, the likeliest way to a new state is a control that hasn't been used.
        unused = [c for c in turn.view.controls if c.label not in self._used][:8]
        names = ", ".join(f"[{control.ref}] {quoted(control.label)}" for control in unused)
        return f"You haven't used these yet: {names}" if unused else None
