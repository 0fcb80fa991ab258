# ruff: noqa: RUF001
"""The demo accounts that a page, a README or an app's code shows."""

import re
from collections.abc import Iterator

from ...records.app import Account
from ..words import any_of
from .form import Form
from .meanings import TEXT_KINDS, meaning_of

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,60}(?:\.[\w-]{1,60}){1,4}")
_PASSWORD = (
    "pass(?:word)?|pwd|密[码碼]|パスワード|비밀번호|passwort|mot de passe|contraseña|senha|пароль"
)
_USER = (
    "user ?(?:name)?|login|用户名|账号|ユーザー名|아이디|benutzer\\w*|utilisateur|usu[aá]rio|логин"
)
_VALUE = r"""\s{0,9}(?:[:：]|===?)\s{0,9}["']?([^\s"',;|()<>{}]{3,40})"""
_LABELLED_PASSWORD = re.compile(rf"(?:{_PASSWORD})(?: for [\w ]{{1,20}})?{_VALUE}", re.IGNORECASE)
_LABELLED_USER = re.compile(rf"(?:{_USER}){_VALUE}", re.IGNORECASE)
_PAIR = re.compile(r"(?<![\w/.])([\w.@+-]{3,60}) / ([^\s,;|()]{3,40})")
_OFFERS = any_of(r"demo|test|credential|default|演示|测试|デモ|테스트|prueba|тест")
_MOST = 4


def accounts_in(text: str) -> list[Account]:
    """`text` is prose or Markdown, or lines of code in which only strings are values."""
    lines = re.sub(r"[`*]", "", text[:200_000]).split("\n")
    found = [*_in_tables(lines), *_in_lines(lines)]
    first = {user.casefold(): (user, password) for user, password in reversed(found)}
    unique = dict.fromkeys(first[user.casefold()] for user, _ in found)
    return [Account(user=user, password=password) for user, password in unique][:_MOST]


def accounts_in_code(lines: list[str]) -> list[Account]:
    literal = re.compile(
        rf"""(?:{_PASSWORD}|{_USER}|email)\s*(?::|===?)\s*["'][^"'\s]{{3,}}["']""", re.I
    )
    return accounts_in(
        "\n".join(" ".join(found) for line in lines if (found := literal.findall(line)))
    )


def _in_tables(lines: list[str]) -> Iterator[tuple[str, str]]:
    columns: tuple[int, int] | None = None
    for line in lines:
        cells = [cell.strip() for cell in line.split("|")]
        places = [
            next((n for n, cell in enumerate(cells) if re.fullmatch(title, cell, re.I)), None)
            for title in ("e-?mail|邮箱", _USER, _PASSWORD)
        ]
        user = places[1] if places[0] is None else places[0]
        if user is not None and places[2] is not None:
            columns = user, places[2]
        elif columns and len(cells) <= max(columns):
            columns = None
        elif columns and re.search(r"\w", cells[columns[0]]):
            yield cells[columns[0]], cells[columns[1]]


def _in_lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(lines):
        line, near = line[:400], " ".join(lines[max(number - 4, 0) : number + 1])[-1000:]
        pair = _PAIR.search(line)
        if (
            pair
            and ("@" in pair[1] or _OFFERS.search(near))
            and not re.fullmatch(_PASSWORD, pair[2] if "@" not in pair[1] else "", re.I)
        ):
            yield pair[1], pair[2]
        elif user := (_EMAIL.findall(line) or _LABELLED_USER.findall(line)):
            # Several accounts may share a password that is given below them.
            after = "\n".join(x[:400] for x in lines[number : number + 8])
            if password := _LABELLED_PASSWORD.search(after):
                yield user[0], password[1]


def entries_for(form: Form, account: Account, username: str | None = None) -> dict[str, str]:
    """What to type into a form for signing in, by its fields' names."""
    entries = {}
    for name, field in form.named_fields.items():
        if field.kind == "password":
            entries[name] = account.password
        elif field.kind in TEXT_KINDS and not {account.user, username} & {*entries.values()}:
            entries[name] = (meaning_of(field) == "username" and username) or account.user
    return entries
