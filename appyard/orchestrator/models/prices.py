"""What a call cost."""

from collections.abc import Mapping
from contextlib import suppress

from pydantic_ai import ModelResponse

from ..records.settings import Price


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
