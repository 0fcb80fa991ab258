"""The error tree. Every failure says whose it is."""

from typing import ClassVar, Literal

Status = Literal["ok", "app_failed", "harness_failed", "unsupported"]


class AppyardError(Exception):
    """Base of every error that Appyard raises on purpose."""


class InputError(AppyardError):
    """A path, file or setting given by the user can't be used."""


class Fault(AppyardError):
    """One app could not be evaluated. Reads as `stage: cause`."""

    status: ClassVar[Status]

    def __init__(self, stage: str, cause: str, output: str = "") -> None:
        super().__init__(f"{stage}: {cause}")
        self.stage = stage
        self.cause = cause
        self.output = output
        """All that the failed command printed."""


class AppFault(Fault):
    """The app is broken."""

    status = "app_failed"


class HarnessFault(Fault):
    """Appyard, the engine or the machine is at fault."""

    status = "harness_failed"


class ModelOutage(HarnessFault):
    """A model's calls have had their retries, so another attempt would only discard paid steps."""


class Unsupported(Fault):
    """The app needs something that the sandbox can't give."""

    status = "unsupported"


class Stopped(AppyardError):
    """A machine, or the whole run, can't go on. Its apps are left for another, or for later."""


def first_cause(error: BaseException) -> BaseException:
    """The error inside the groups that task groups wrap around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
