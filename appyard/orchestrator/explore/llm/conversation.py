"""What a browsing agent is told: the page once, then differences, in a context of bounded size."""

from pydantic_ai import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    UserPromptPart,
)

from ...models.client import CHARACTERS_PER_TOKEN
from ...models.tools import reply_to, resendable, size_of
from ...records.actions import Action
from ...states.outline import outline
from ..explorer import Turn
from ..observation_format import changes, fit, quoted, report


class Conversation:
    """When it grows too long it starts again, from a list of the steps and the whole page.

    That keeps a provider's cached prefix valid between restarts, as a sliding window would not.
    """

    def __init__(self, instructions: str, tokens: int) -> None:
        self._instructions = instructions
        self.characters = tokens * CHARACTERS_PER_TOKEN
        self.history: list[str] = []
        self._messages: list[ModelMessage] = []
        self._size = 0
        self._outline: list[str] = []

    def note(self, action: Action, turn: Turn) -> None:
        details = action.model_dump(exclude={"selector", "frame", "fields", "to"})
        label = f" on {quoted(turn.seen.target.label)}" if turn.seen.target else ""
        self.history.append(f"{turn.step}. {quoted(details)[:200]}{label}: {turn.seen.outcome}")

    def tell(self, turn: Turn, ending: str) -> list[ModelMessage]:
        """Adds what the last step did, and returns all the messages."""
        before, self._outline = self._outline, outline(turn.view.dom)
        text = report(
            turn,
            changes(before, self._outline, self.characters // 3, turn.recorded.redrawn),
            ending,
        )
        if not self._messages or self._size + len(text) > self.characters:
            steps = "\n".join(self.history)[-self.characters // 6 :]
            text = report(turn, f"The whole page:\n{self.page()}", ending)
            text = f"Your steps so far:\n{steps}\n\n{text}" if steps else text
            self._messages, self._size = [], len(self._instructions)
        self._size += len(text)
        self._messages.append(self._request(text))
        return list(self._messages)

    def page(self) -> str:
        return fit(self._outline, self.characters // 3)

    def heard(self, response: ModelResponse) -> None:
        self._messages.append(response := resendable(response, self.characters // 6))
        self._size += size_of(response) + len(response.thinking or "")

    def restart(self) -> None:
        self._messages = []

    def _request(self, text: str) -> ModelRequest:
        if self._messages and isinstance(last := self._messages[-1], ModelResponse):
            return reply_to(last, [text], "Not done: call one tool per turn.")
        opening = [] if self._messages else [SystemPromptPart(self._instructions)]
        return ModelRequest([*opening, UserPromptPart(text)])
