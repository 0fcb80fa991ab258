"""An app's build command, less the steps that only check it."""

import re

_CHECK = re.compile(
    r"(npx )?((vue-)?tsc|tsgo|astro check|svelte-check|next lint|eslint|prettier --check"
    r"|vitest|jest|biome (check|lint)|oxlint)( [^;|()]*)?"
)


def without_checks(command: str) -> tuple[str, list[str]]:
    """The command, and the steps taken out.

    A dev server runs an app whatever its types say, so its author may never have seen them fail.
    """
    steps = [step.strip() for step in command.split("&&")]
    checks = [step for step in steps if _CHECK.fullmatch(step)]
    kept = [step for step in steps if step not in checks]
    return (" && ".join(kept), checks) if checks and kept else (command, [])
