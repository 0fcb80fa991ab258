"""Which of an app's files set up its database, and in what order."""

import posixpath
import re
from collections.abc import Mapping

from ....stack_detectors.services import CODE
from ...records.service import SAVED_SCHEMAS, ServiceName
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
_MAKES_TABLES = re.compile(rb"create\s+table\s+(?!\s|if\s)|\.createTable\(", re.IGNORECASE)


def for_supabase(files: Mapping[str, bytes], roots: list[str]) -> dict[str, str]:
    schema = _first(files, roots, _SUPABASE_SCHEMA) | _saved(files, "supabase")
    return schema | _first(files, roots, _SUPABASE_SEED)


def for_postgres(files: Mapping[str, bytes], roots: list[str]) -> dict[str, str]:
    """A file that the app's code names is its own to run, and might not bear a second time."""
    schema, seed = _first(files, roots, _POSTGRES_SCHEMA), _first(files, roots, _SUPABASE_SEED[1:])
    code = [data for path, data in files.items() if CODE.search(path)]
    names = [posixpath.basename(path).encode(errors="replace") for path in schema | seed]
    if any(name in data for name in names for data in code):
        return {}
    saved = {} if any(map(_MAKES_TABLES.search, code)) else _saved(files, "postgres")
    return schema | saved | seed


def _saved(files: Mapping[str, bytes], service: ServiceName) -> dict[str, str]:
    """It follows the app's own SQL, and so adds only what that lacks."""
    path = SAVED_SCHEMAS[service]
    return {path: decode(files[path])} if path in files else {}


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
    own = (path for path in files if path.endswith(".sql") and path not in SAVED_SCHEMAS.values())
    scripts = sorted(own, key=_as_numbered)
    for pattern in patterns:
        for root in roots:
            if found := [p for p in scripts if re.fullmatch(pattern, posixpath.relpath(p, root))]:
                return {path: decode(files[path]) for path in found}
    return {}


def _as_numbered(path: str) -> list[tuple[str, int]]:
    """`2_b.sql` precedes `10_a.sql`. A date is no such number: some have a time, and some don't."""
    pieces = re.findall(r"((?:\d{6,}|\D)*)(\d*)", path.removesuffix(".sql"))
    return [(text, int(number or -1)) for text, number in pieces]
