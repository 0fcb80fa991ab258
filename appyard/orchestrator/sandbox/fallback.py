"""Instrumented if possible, plain if not. An app is blamed only for what it does plain."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from ..intake.source import Source
from ..records.actions import Wait
from ..records.app import Plan
from ..records.faults import AppFault, Unsupported
from .journal import Journal
from .pair import Sandbox, open_sandbox
from .yard import Yard


@asynccontextmanager
async def open_with_fallback(
    yard: Yard, source: Source, plan: Plan, journal: Journal
) -> AsyncIterator[tuple[Sandbox, str | None]]:
    """Yields the sandbox and, if it is the plain one, why."""
    async with AsyncExitStack() as stack:
        try:
            sandbox = await stack.enter_async_context(
                open_sandbox(yard, source, plan, "instrumented", journal)
            )
        except (AppFault, Unsupported) as fault:
            if fault.stage == "install":
                raise
            reason: str | None = f"{fault} (only when instrumented)"
        else:
            reason = await _error_of_ours(sandbox, yard, source, plan, journal)
        if reason:
            await stack.aclose()
            sandbox = await stack.enter_async_context(
                open_sandbox(yard, source, plan, "black_box", journal)
            )
        yield sandbox, reason


async def _error_of_ours(
    instrumented: Sandbox, yard: Yard, source: Source, plan: Plan, journal: Journal
) -> str | None:
    """An error at load that the plain app doesn't have."""
    errors = instrumented.opening.events.errors
    if not errors:
        return None
    with journal.stage("compare"):
        try:
            async with open_sandbox(yard, source, plan, "black_box", Journal()) as plain:
                seen = plain.opening.events.errors
                # An error from a timer may come just after one look and just before the other.
                seen = seen or (await plain.session.perform(Wait(ms=1500))).events.errors
        except (AppFault, Unsupported):
            return None
    return None if seen else f"load: {errors[0].message} (only when instrumented)"
