"""What calls cost."""

from collections.abc import Mapping
from contextlib import suppress

from pydantic_ai import ModelResponse, RequestUsage

from ..records.settings import Price

_SAMPLE = 1000


def cost_of(response: ModelResponse, model: str, prices: Mapping[str, Price]) -> float | None:
    """By the user's table, else by the one in genai-prices. None if neither has the model."""
    used = response.usage
    if price := prices.get(model) or prices.get(model.partition(":")[2]):
        cached = price.input if price.cached is None else price.cached
        fresh = used.input_tokens - used.cache_read_tokens
        total = fresh * price.input + used.cache_read_tokens * cached
        return (total + used.output_tokens * price.output) / 1e6
    with suppress(LookupError, AssertionError, ValueError):
        return float(response.cost().total_price)
    return None


def price_of(
    model: str, tokens_in: int, tokens_out: int, prices: Mapping[str, Price]
) -> float | None:
    """For tokens that are spread over many calls, and so not at a long context's higher rate."""
    provider, _, name = model.partition(":")
    total = 0.0
    for tokens, usage in (
        (tokens_in, RequestUsage(input_tokens=_SAMPLE)),
        (tokens_out, RequestUsage(output_tokens=_SAMPLE)),
    ):
        sample = ModelResponse(
            [], usage=usage, model_name=name, provider_name=provider.split("-")[0]
        )
        if (cost := cost_of(sample, model, prices)) is None:
            return None
        total += cost * tokens / _SAMPLE
    return total
