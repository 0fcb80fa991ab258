"""Compose's `${NAME}`, `${NAME:-default}` and the rest."""

import re
from collections.abc import Mapping

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_USE = re.compile(
    rf"\$(?:\$|(?P<bare>{_NAME})"
    rf"|\{{(?P<name>{_NAME})(?:(?P<colon>:?)(?P<sign>[-+?])(?P<word>(?:[^{{}}]|\{{[^{{}}]*\}})*))?\}})"
)


def fill_in(text: str, values: Mapping[str, str]) -> str:
    """A variable that the file insists on gets a placeholder, as its author's `.env` is absent."""

    def value_of(use: re.Match[str]) -> str:
        if not (name := use["bare"] or use["name"]):
            return "$"
        value = values.get(name, "")
        is_set = bool(value) or (name in values and not use["colon"])
        if use["sign"] == "+":
            return fill_in(use["word"], values) if is_set else ""
        if is_set or not use["sign"]:
            return value
        return fill_in(use["word"], values) if use["sign"] == "-" else "placeholder"

    return _USE.sub(value_of, text)
