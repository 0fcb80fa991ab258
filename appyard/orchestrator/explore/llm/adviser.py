"""The adviser, which reads the code that hasn't run and tells the tester what to try."""

import re
from collections.abc import Sequence

from pydantic_ai import ModelRequest, SystemPromptPart, UserPromptPart

from ...code import Code
from ...models.client import BadReply, Caller
from .conversation import Conversation
from .prompts import prompt

_MAX_HINT = 1500
_FENCED = re.compile(r"```.*?(```|$)", re.DOTALL)
_TOKENS = re.compile(r"[\w$]+|[^\w\s`]")
_CODE_MARKS = frozenset("(){};=")
_QUOTATION = 6


def unrun_code(code: Code, characters: int, page: int) -> str:
    """A long listing is given a page at a time."""
    listing = code.unrun_listing(code.ran)
    text = re.sub(r"</(code|page)", r"<\\/\1", "\n".join(listing), flags=re.IGNORECASE)
    start = page % (len(text) // characters + 1) * characters
    return text[start : start + characters]


def without_source(hint: str, code: Code) -> str:
    """Drops code blocks, and lines that quote the source, whatever the adviser was told."""
    source = " ".join(_TOKENS.findall("\n".join(map(code.text, code.whole_files()))))
    names = {f.name for file in code.map.files for f in file.functions}
    names = {name for name in names if re.search(r"[a-z][A-Z_]", name)}

    def quotes(line: str) -> bool:
        tokens = _TOKENS.findall(line)
        runs = (tokens[i : i + _QUOTATION] for i in range(len(tokens) - _QUOTATION + 1))
        return any(_CODE_MARKS & set(run) and " ".join(run) in source for run in runs)

    kept = "\n".join(line for line in _FENCED.sub("", hint).splitlines() if not quotes(line))
    return re.sub(r"[\w$]+", lambda word: "…" if word[0] in names else word[0], kept).strip()


async def advise(
    caller: Caller, code: Code, conversation: Conversation, earlier: Sequence[str]
) -> str | None:
    if not (listing := unrun_code(code, conversation.characters // 3, caller.usage.calls)):
        return None
    steps = "\n".join(conversation.history)[-conversation.characters // 12 :]
    hints = "\n".join(earlier[-2:]) or "None."
    question = (
        f"<code>\n{listing}\n</code>\n\n<page>\nThe last steps:\n{steps}\n\n"
        f"The page now:\n{conversation.page()}\n</page>\n\nHints already given:\n{hints}"
    )
    try:
        response = await caller.ask(
            [ModelRequest([SystemPromptPart(prompt("adviser")), UserPromptPart(question)])]
        )
    except BadReply:
        return None
    return without_source(response.text or "", code)[:_MAX_HINT] or None
