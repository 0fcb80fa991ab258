"""Which of an app's lock files to follow."""

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Any

from ..records.app import PackageManager
from ..records.result import Adjust, AdjustmentKind
from ..records.text import decode

# On a tie the earlier wins.
LOCK_FILES: dict[str, PackageManager] = {
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}


def choose_lock(
    files: Mapping[str, bytes],
    root: str,
    manifest: dict[str, Any],
    adjust: Adjust,
) -> tuple[str | None, PackageManager]:
    """The lock file that agrees with the most of the manifest's dependencies, and its manager."""
    tables = (manifest.get(name) for name in ("dependencies", "devDependencies"))
    wanted = {k: str(v) for table in tables if isinstance(table, dict) for k, v in table.items()}
    paths = {name: posixpath.normpath(f"{root}/{name}") for name in LOCK_FILES}
    agreed = {
        name: sum(map(_agreement(name, files[path]), wanted, wanted.values()))
        for name, path in paths.items()
        if path in files
    }
    if not agreed:
        if wanted:
            adjust(
                AdjustmentKind.INSTALL,
                "there is no lock file, so the newest matching versions were taken",
            )
        return None, "npm"
    declared = str(manifest.get("packageManager")).partition("@")[0]
    best = max(agreed, key=lambda name: (agreed[name], LOCK_FILES[name] == declared))
    if wanted and not agreed[best]:
        adjust(
            AdjustmentKind.INSTALL,
            f"ignored {' and '.join(agreed)}: no dependency matches package.json",
        )
        return None, LOCK_FILES[best]
    if others := [name for name in agreed if name != best]:
        adjust(
            AdjustmentKind.INSTALL,
            f"followed {best}, not {' or '.join(others)}: no other fits package.json better",
        )
    if stale := len(wanted) - agreed[best]:
        adjust(
            AdjustmentKind.INSTALL,
            f"{best} is stale, so {stale} of the dependencies were resolved anew",
        )
    return paths[best], LOCK_FILES[best]


def _agreement(name: str, content: bytes) -> Callable[[str, str], bool]:
    """A test of whether the lock file was made for a package at a range."""
    if name == "bun.lockb":
        return lambda package, wanted: package.encode() in content and wanted.encode() in content
    text = decode(content)
    if LOCK_FILES[name] == "npm":
        try:
            lock = json.loads(text)
            if "packages" not in lock:
                return lambda package, _: package in lock.get("dependencies", {})
            text = json.dumps(lock["packages"][""])
        except (ValueError, KeyError, TypeError):
            return lambda *_: False
    between = r"""["']?(?:@(?:npm:)?|:\s*(?:specifier:\s*)?["']?)"""
    return lambda package, wanted: bool(
        re.search(
            rf"""(?<![\w/.-]){re.escape(package)}{between}{re.escape(wanted)}(?![\w.-])""", text
        )
    )
