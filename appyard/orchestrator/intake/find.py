"""Which apps lie under the user's paths."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..records.app import APP_SUBFOLDERS, App
from ..records.faults import InputError
from .labels import Found, Layout, name_apps
from .pages import group_pages, is_page
from .tree import MAX_DEPTH, entries

_MARKERS = (
    "package.json",
    "index.html",
    *(f"{prefix}compose.{end}" for prefix in ("", "docker-") for end in ("yml", "yaml")),
)


def find_apps(paths: Sequence[Path], layout: str | None = None) -> list[App]:
    """Raises `InputError` for a path that holds no app."""
    parsed = Layout.parse(layout) if layout else None
    found: list[Found] = []
    for path in paths:
        try:
            found += _find(path, parsed)
        except OSError as error:
            raise InputError(f"{error.filename or path}: {error.strerror}") from None
    return name_apps(found, parsed)


def _find(given: Path, layout: Layout | None) -> list[Found]:
    if not given.exists():
        raise InputError(f"{given} does not exist")
    path = Path(os.path.abspath(given))  # noqa: PTH100 - a link keeps the name that it was given by
    if path.is_file():
        if not is_page(path):
            raise InputError(f"{given} is not a folder or an HTML file")
        group = next(g for g in group_pages(path.parent, first=path.name) if g[0] == path.name)
        return [Found(path, path.parent, group)]
    found = list(_at_depth(path, path, len(layout.levels)) if layout else _search(path, path))
    if found:
        return found
    if not any(path.iterdir()):
        raise InputError(f"{given} is an empty folder")
    if layout:
        raise InputError(f"{given} has no app {len(layout.levels)} levels down, as --layout says")
    raise InputError(f"{given} holds no app: no package.json, HTML page or compose file")


def _is_app(folder: Path) -> bool:
    places = (folder, *(folder / name for name in APP_SUBFOLDERS))
    return any((place / marker).is_file() for place in places for marker in _MARKERS)


def _subfolders(folder: Path) -> list[Path]:
    return [e for e in entries(folder) if e.is_dir() and not e.name.startswith(".")]


def _search(top: Path, folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Found]:
    if folder.resolve() in above:
        return
    if len(above) > MAX_DEPTH:
        raise InputError(f"{top} has folders nested more than {MAX_DEPTH} deep")
    if _is_app(folder):
        yield Found(top, folder)
        return
    groups = group_pages(folder)
    yield from (Found(top, folder, group) for group in groups)
    taken = {page.split("/")[0] for group in groups for page in group}
    for subfolder in _subfolders(folder):
        if subfolder.name not in taken:
            yield from _search(top, subfolder, (*above, folder.resolve()))


def _at_depth(top: Path, folder: Path, depth: int) -> Iterator[Found]:
    if depth == 0:
        yield Found(top, folder)
        return
    if depth == 1:
        yield from (Found(top, folder, group) for group in group_pages(folder))
    for subfolder in _subfolders(folder):
        yield from _at_depth(top, subfolder, depth - 1)
