"""An app's build command, less the steps that only check it."""

import re

_CHECK = re.compile(
    r"(npx )?((vue-)?tsc|tsgo|astro check|svelte-check|next lint|eslint|prettier --check"
    r"|vitest|jest|biome (check|lint)|oxlint)( [^;|()]*)?"
)


def without_checks(command: str, *, compiler_emits: bool = False) -> tuple[str, list[str]]:
    """The command, and the steps taken out.

    A dev server runs an app whatever its types say, so its author may never have seen them fail.
    Where tsc writes the JavaScript that runs, it stays, and its complaints are ignored.
    """
    kept, checks = [], []
    for step in (step.strip() for step in command.split("&&")):
        if not _CHECK.fullmatch(step):
            kept.append(step)
            continue
        checks.append(step)
        if compiler_emits and re.match(r"(npx )?tsc(?!.*--noEmit\b)", step):
            kept.append(f"({step} || true)")
    return (" && ".join(kept) or "true", checks) if checks else (command, [])
