"""Walking a user's folder."""

from pathlib import Path

from ..records.run_folder import RUN_FILE

MAX_DEPTH = 64
IGNORED_NAMES = {
    *("node_modules", ".git", ".hg", ".svn", "__MACOSX", ".DS_Store", "__pycache__", ".venv"),
    *(".next", ".astro", ".turbo", ".vercel", ".svelte-kit", ".nuxt", ".cache"),
}


def is_ignored(path: Path) -> bool:
    """Dependencies, version control, caches and Appyard's own results are no part of an app."""
    return path.name in IGNORED_NAMES or path.name.startswith("._") or (path / RUN_FILE).exists()


def entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_ignored(path))
