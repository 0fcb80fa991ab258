"""Astro, static or with a server."""

import re

from .evidence import Framework
from .project import Project

_CONFIGS = ("astro.config.*",)


def _node_adapter(project: Project) -> dict[str, str]:
    """The adapter that can serve here, if the app renders on demand and doesn't have it."""
    config = re.sub(r"(?m)^\s*//.*", "", project.read(project.first(*_CONFIGS)))
    needs_one = re.search(r"""\badapter\s*[:,]|\boutput\s*:\s*["'](server|hybrid)""", config)
    if not needs_one or re.search(r"""["']@astrojs/node["']""", config):
        return {}
    return {"@astrojs/node": "astro"}


DETECTOR = Framework(
    stack="astro",
    commands=("astro",),
    packages=("astro",),
    configs=_CONFIGS,
    sources=("src/pages/*.astro",),
    default_build=lambda _: "astro build",
    plugins=_node_adapter,
)
