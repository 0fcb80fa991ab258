"""Which of an app's files set up its database, and in what order."""

import posixpath
import re
from collections.abc import Mapping

from ....stack_detectors.services import CODE
from ...records.text import decode

# Of each kind, the first pattern that matches any file is taken.
_SUPABASE_SCHEMA = (
    r"supabase/migrations/[^/]+\.sql",
    r"supabase/(schemas/[^/]+|(?!seed)[^/]+)\.sql",
    r"scripts/[^/]+\.sql",
    r"((db|database|sql|migrations)/)?(?!seed)[^/]+\.sql",
)
_SUPABASE_SEED = (r"supabase/(seed|seeds/[^/]+)\.sql", r"((db|database|sql)/)?seed\.sql")
_POSTGRES_SCHEMA = (r"scripts/[^/]+\.sql", r"((db|database|sql)/)?(schema|init)\.sql")


def for_supabase(files: Mapping[str, bytes], roots: list[str]) -> dict[str, str]:
    return _first(files, roots, _SUPABASE_SCHEMA) | _first(files, roots, _SUPABASE_SEED)


def for_postgres(files: Mapping[str, bytes], roots: list[str]) -> dict[str, str]:
    """A file that the app's code names is its own to run, and might not bear a second time."""
    found = _first(files, roots, _POSTGRES_SCHEMA) | _first(files, roots, _SUPABASE_SEED[1:])
    code = [data for path, data in files.items() if CODE.search(path)]
    names = [posixpath.basename(path).encode(errors="replace") for path in found]
    return {} if any(name in data for name in names for data in code) else found


def in_mounts(files: Mapping[str, bytes], mounts: Mapping[str, str | None]) -> dict[str, str]:
    """What PostgreSQL's official image would find in its folder of first scripts."""
    places = {
        target.rstrip("/") + path.removeprefix(source): path
        for target, source in mounts.items()
        for path in files
        if source and (path == source or path.startswith(f"{source}/"))
    }
    wanted = (
        p for p in sorted(places) if re.fullmatch(r"/docker-entrypoint-initdb.d/[^/]+\.sql", p)
    )
    return {places[place]: decode(files[places[place]]) for place in wanted}


def _first(
    files: Mapping[str, bytes], roots: list[str], patterns: tuple[str, ...]
) -> dict[str, str]:
    scripts = sorted((path for path in files if path.endswith(".sql")), key=_as_numbered)
    for pattern in patterns:
        for root in roots:
            if found := [p for p in scripts if re.fullmatch(pattern, posixpath.relpath(p, root))]:
                return {path: decode(files[path]) for path in found}
    return {}


def _as_numbered(path: str) -> list[tuple[str, int]]:
    """`2_b.sql` precedes `10_a.sql`. A date is no such number: some have a time, and some don't."""
    pieces = re.findall(r"((?:\d{6,}|\D)*)(\d*)", path.removesuffix(".sql"))
    return [(text, int(number or -1)) for text, number in pieces]
