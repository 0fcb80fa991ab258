"""Instrumented if possible, plain if not. An app is blamed only for what it does plain."""

from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from ..records.actions import Wait
from ..records.faults import Failure, FailureCode
from ..records.result import Mode
from ..sandbox.prepare import Prepared
from ..sandbox.sandbox import Sandbox, open_sandbox
from .attempt import Attempt


@dataclass
class Fallback:
    attempt: Attempt
    app: Prepared
    _with_counters: Failure | None = None

    async def try_strict_build(self) -> None:
        """Counters never pass a type check, so the app's own checks need a plain build."""
        plan = self.app.plan
        if self.attempt.worker.settings.strict_build and (plan.build or plan.composition):
            async with AsyncExitStack() as containers:
                try:
                    sandbox = await self.attempt.install(containers, self.app, "black_box")
                    await sandbox.deployment.build()
                    await sandbox.deployment.serve()
                except Failure as failure:
                    await self.raise_if_final(failure, "black_box")

    async def check_counters(self, sandbox: Sandbox, mode: Mode) -> None:
        """Raises for an error at load that the plain app doesn't have."""
        attempt, errors = self.attempt, sandbox.opening.events.errors
        if mode == "black_box" or not errors:
            return
        seen = errors
        copy = open_sandbox(
            attempt.worker, self.app, "black_box", attempt.conditions, (), attempt.slots
        )
        with attempt.log.stage("compare"), suppress(Failure):
            async with copy as plain:
                seen = plain.opening.events.errors
                # An error from a timer may come just after one look and just before the other.
                seen = seen or (await plain.session.perform(Wait(ms=1500))).events.errors
        if not seen:
            raise Failure("load", FailureCode.PAGE_FAILED, errors[0].message)

    async def raise_if_final(self, failure: Failure, mode: Mode) -> None:
        """Returns only if the app is to be tried without counters."""
        attempt, earlier = self.attempt, self._with_counters
        if mode == "instrumented" and failure.stage not in ("install", "images"):
            self._with_counters = failure
            attempt.why_plain = f"{failure} (only when instrumented)"
            return
        if attempt.on_failure and attempt.sandbox:
            await attempt.on_failure(attempt.sandbox.server, attempt.attribute(failure))
        # The counters may have shown where the loop is. Plain, it can run out of memory first.
        is_loop = earlier and earlier.code == FailureCode.PAGE_HUNG and failure.stage == "load"
        raise earlier if earlier and is_loop else failure
