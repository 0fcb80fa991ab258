"""Instrumented if possible, plain if not. An app is blamed only for what it does plain."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from ..records.actions import Wait
from ..records.faults import AppFault, Unsupported
from ..records.trace import Observation
from ..sandbox.attempt_log import AttemptLog
from ..sandbox.needs import unmet_need
from ..sandbox.prepare import Prepared
from ..sandbox.sandbox import OnFailure, Sandbox, lingering, open_deployment, open_sandbox
from ..sandbox.worker_context import WorkerContext

# What Next shows in place of a page that threw.
_ERROR_PAGE = re.compile("Application error: a|page couldn.t load")


@asynccontextmanager
async def open_with_fallback(
    worker: WorkerContext,
    app: Prepared,
    log: AttemptLog,
    cuts: Sequence[int] = (),
    on_failure: OnFailure | None = None,
) -> AsyncIterator[tuple[Sandbox, str | None]]:
    """Yields the sandbox and, if it is the plain one, why. Only that one calls `on_failure`."""
    async with AsyncExitStack() as stack:
        try:
            sandbox, reason = await _open(stack, worker, app, log, cuts, on_failure)
        except AppFault as fault:
            if need := unmet_need(app, f"{fault.cause} {fault.output}"):
                raise Unsupported(fault.stage, f"{need}: {fault.cause}") from fault
            raise
        if (error := _fatal_error(sandbox.opening)) and (need := unmet_need(app, error)):
            raise Unsupported("load", f"{need}: {error}")
        yield sandbox, reason


async def _open(
    stack: AsyncExitStack,
    worker: WorkerContext,
    app: Prepared,
    log: AttemptLog,
    cuts: Sequence[int],
    on_failure: OnFailure | None,
) -> tuple[Sandbox, str | None]:
    if worker.settings.strict_build and (app.plan.build or app.plan.composition):
        async with (
            open_deployment(worker, app, "black_box", log) as deployment,
            lingering(deployment, on_failure),
        ):
            await deployment.bring_up()
    try:
        sandbox = await stack.enter_async_context(
            open_sandbox(worker, app, "instrumented", log, cuts)
        )
    except (AppFault, Unsupported) as fault:
        if fault.stage in ("install", "images"):
            raise
        trouble: str | None = str(fault)
    else:
        if not (trouble := await _error_of_ours(sandbox, worker, app, log)):
            return sandbox, None
        await stack.aclose()
    try:
        plain = await stack.enter_async_context(
            open_sandbox(worker, app, "black_box", log, cuts, on_failure)
        )
    except (AppFault, Unsupported) as fault:
        # The counters may have shown where the loop is. Plain, it can run out of memory first.
        if (
            trouble
            and fault.stage == "load"
            and trouble.startswith("load: the page did not respond")
        ):
            raise AppFault(fault.stage, trouble.partition(": ")[2]) from fault
        raise
    return plain, f"{trouble} (only when instrumented)"


async def _error_of_ours(
    instrumented: Sandbox, worker: WorkerContext, app: Prepared, log: AttemptLog
) -> str | None:
    """An error at load that the plain app doesn't have."""
    errors = instrumented.opening.events.errors
    if not errors:
        return None
    with log.stage("compare"):
        try:
            async with open_sandbox(worker, app, "black_box", log.aside()) as plain:
                seen = plain.opening.events.errors
                # An error from a timer may come just after one look and just before the other.
                seen = seen or (await plain.session.perform(Wait(ms=1500))).events.errors
        except (AppFault, Unsupported):
            return None
    return None if seen else f"load: {errors[0].message}"


def _fatal_error(opening: Observation) -> str | None:
    """The errors at load, if they left nothing to read or use."""
    if not opening.view or not opening.events.errors:
        return None
    body = opening.view.dom.partition("<body")[2]
    is_dead = opening.view.is_blank or _ERROR_PAGE.search(body)
    return "; ".join(error.message for error in opening.events.errors) if is_dead else None
