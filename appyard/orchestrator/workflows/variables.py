"""One workflow's variables."""

import re
import secrets
from typing import Any

from ..records.workflow import PERSONAL, VARIABLE

_LETTERS = "bcdfghjklmnpqrstvwxz"
"""With no vowel or digit, it can't spell what a check is looking for."""


class Variables:
    def __init__(self) -> None:
        self.unique = "".join(secrets.choice(_LETTERS) for _ in range(7))
        self.values = {"unique": self.unique}

    def account_of(self, user: str) -> dict[str, str]:
        name = re.sub(r"[^a-z0-9]", "", user.lower())[:8] + self.unique
        return dict(zip(PERSONAL, (f"{name}@example.com", name, f"Pw4!{name}"), strict=True))

    def fill(self, value: Any, user: str, *, is_prose: bool = False) -> Any:
        """In any text that `value` holds. A name that has no value stays as it is written."""
        if isinstance(value, dict):
            return {key: self.fill(item, user) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.fill(item, user) for item in value]

        def value_of(match: re.Match[str]) -> str:
            if not match[2]:
                return match[0] if is_prose else "$"
            owner, _, name = match[2].rpartition(".")
            known = self.account_of(owner or user) | ({} if owner else self.values)
            return known.get(name, match[0])

        return VARIABLE.sub(value_of, value) if isinstance(value, str) else value
