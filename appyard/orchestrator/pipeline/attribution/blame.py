"""The answer that attribution gives."""

from dataclasses import dataclass
from typing import Self

from ...records.faults import Status
from ...records.result import Limitation, LimitationKind, Party


@dataclass(frozen=True)
class Blame:
    party: Party
    limitation: Limitation | None = None
    """The lack of ours that caused it or, for `unknown`, that may have."""
    is_echo: bool = False
    """It only follows from a server's end, which is reported by itself."""

    @classmethod
    def lack(cls, kind: LimitationKind, detail: str, party: Party = "sandbox") -> Self:
        return cls(party, Limitation(kind=kind, detail=detail))

    @property
    def status(self) -> Status:
        """For an app that this kept from running."""
        if self.party == "app":
            return "app_failed"
        return "harness_failed" if self.party == "harness" else "unsupported"

    @property
    def why(self) -> str:
        detail = self.limitation.detail if self.limitation else ""
        if self.party == "unknown":
            return f"we can't tell whose fault this is{detail and f', since {detail}'}"
        return detail or _WITHOUT_A_LACK.get(self.party, "")


_WITHOUT_A_LACK = {
    "harness": "the registry or this machine failed",
    "tester": "the test's own input caused it",
}
APP = Blame("app")
OVERLOADED = Blame.lack("overloaded", "other work kept the machine overloaded", "harness")
UNANSWERED = Blame.lack("input", "the page kept asking for an answer that we don't have")
