"""Model calls with retries, a limit on how many run at once, and an account of what they used."""

import json
import os
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import anyio
from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, ToolDefinition, UserPromptPart
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelHTTPError,
    UnexpectedModelBehavior,
    UserError,
)
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings

from ..concurrency import MODEL, ConcurrencyLimits
from ..records.faults import InputError, ModelOutage
from ..records.result import Usage
from ..records.settings import CallSettings
from .prices import cost_of, price_of

CHARACTERS_PER_TOKEN = 3
MIN_CHARACTERS = 3000
"""A context that the model refuses is halved until it is about this small."""

_PASSING = (408, 409, 425, 429)
_LONGEST_PAUSE = 300
_TOO_LONG = re.compile(r"context.{0,20}(length|size|window)|too (long|large|many tokens)", re.I)
_REFUSED = re.compile(r"content.?(filter|policy)|invalid_prompt|flagged|failed to parse", re.I)
_SECRET_NAME = re.compile(r"key|token$|secret|password|authorization|headers", re.IGNORECASE)


class BadReply(Exception):
    """The model answered, but with nothing that can be used."""


class ContextFull(BadReply):
    """The messages don't fit the model."""


class Unreachable(ModelOutage):
    def __init__(self, cause: str, *, is_lasting: bool) -> None:
        super().__init__("model", cause)
        self.is_lasting = is_lasting
        """Trying again won't help, as with a wrong key."""


def json_in_text(response: ModelResponse) -> dict[str, Any]:
    """Small models often write a tool call as JSON in their text. Raises `ValueError` if not."""
    text = response.text or ""
    return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])


def _without_secrets(text: str) -> str:
    """Some servers repeat the key in their error."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= 6:
            text = text.replace(value, f"${name}")
    return text


def _recordable(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: "(not recorded)"
        if _SECRET_NAME.search(name)
        else (_recordable(value) if isinstance(value, dict) else value)
        for name, value in values.items()
    }


class Models:
    """Shared by all the apps of a run."""

    def __init__(
        self, settings: CallSettings, names: Sequence[str], limits: ConcurrencyLimits | None = None
    ) -> None:
        """`limits` shares the limit on concurrent calls with other processes."""
        self.settings = settings
        self.options = dict(settings.model_settings)
        if settings.reasoning_effort:
            is_off = settings.reasoning_effort == "none"
            self.options["thinking"] = False if is_off else settings.reasoning_effort
        self._limits = limits or ConcurrencyLimits({MODEL: settings.model_calls})
        self._models = {name: _connect(name) for name in names}

    def caller(self, name: str) -> "Caller":
        return Caller(self, Usage(model=name, settings=_recordable(self.options), cost=0))

    def price(self, name: str, tokens_in: int, tokens_out: int) -> float | None:
        return price_of(name, tokens_in, tokens_out, self.settings.prices)

    async def check(self) -> None:
        for name in self._models:
            try:
                await self.request(name, [ModelRequest([UserPromptPart("Reply with OK.")])], [])
            except BadReply:
                pass
            except Unreachable as fault:
                raise InputError(fault.cause) if fault.is_lasting else fault from None

    async def request(
        self,
        name: str,
        messages: Sequence[ModelMessage],
        tools: list[ToolDefinition],
        before: Callable[[], None] = lambda: None,
    ) -> ModelResponse:
        options = {"timeout": self.settings.model_timeout, **self.options, "max_retries": 0}
        attempt = 0
        while True:
            try:
                async with self._limits.hold(MODEL):
                    before()
                    return await model_request(
                        self._models[name],
                        messages,
                        model_settings=cast(ModelSettings, options),
                        model_request_parameters=ModelRequestParameters(function_tools=tools),
                    )
            except UnexpectedModelBehavior as error:
                raise BadReply(_without_secrets(error.message)[:200]) from None
            except ModelAPIError as error:
                await anyio.sleep(self._pause_after(error, name, attempt))
                attempt += 1

    def _pause_after(self, error: ModelAPIError, name: str, attempt: int) -> float:
        """Raises if another try is no use."""
        cause = _without_secrets(f"{name}: {error.message}")[:500]
        status = error.status_code if isinstance(error, ModelHTTPError) else 503
        if status in (400, 413) and _TOO_LONG.search(cause):
            raise ContextFull("the conversation outgrew the model's context") from None
        if status in (400, 500) and _REFUSED.search(cause):
            raise BadReply("the provider rejected the exchange") from None
        is_lasting = status < 500 and status not in _PASSING
        if is_lasting or attempt == self.settings.model_retries:
            cure = "; check the API key" if status in (401, 403) else ""
            raise Unreachable(cause + cure, is_lasting=is_lasting) from None
        backoff = 2.0**attempt * random.uniform(0.5, 1)
        return min(backoff if error.retry_after is None else error.retry_after, _LONGEST_PAUSE)


def _connect(name: str) -> Model:
    if ":" not in name:
        raise InputError(f"a model is named provider:name, as in openai-chat:{name}")
    try:
        return infer_model(name)
    except (UserError, ValueError, ImportError) as error:
        raise InputError(f"can't use the model {name}: {error}") from None


@dataclass
class Caller:
    """One role's calls for one app."""

    models: Models
    usage: Usage

    @property
    def tokens(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens

    async def ask(
        self,
        messages: Sequence[ModelMessage],
        tools: Sequence[ToolDefinition] = (),
        before: Callable[[], None] = lambda: None,
    ) -> ModelResponse:
        """Raises `BadReply`, or `HarnessFault` once the retries are spent.

        `before` is called when the call's turn has come, and may raise to stop it.
        """
        response = await self.models.request(self.usage.model, messages, list(tools), before)
        self.count(response)
        return response

    def cost(self, response: ModelResponse) -> float | None:
        return cost_of(response, self.usage.model, self.models.settings.prices)

    def count(self, response: ModelResponse) -> None:
        self.usage += Usage(
            model=self.usage.model,
            calls=1,
            input_tokens=response.usage.input_tokens,
            cached_tokens=response.usage.cache_read_tokens,
            output_tokens=response.usage.output_tokens,
            cost=self.cost(response),
        )
