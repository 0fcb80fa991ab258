"""Astro, static or with a server."""

import re

from .evidence import Framework
from .project import Project

_CONFIGS = ("astro.config.*",)
# The first release of each adapter accepts every minor version of its Astro.
_NODE_ADAPTERS = {"3": "6.0.0", "4": "8.0.0", "5": "9.0.0", "6": "10.0.0", "7": "11.0.0"}


def _node_adapter(project: Project) -> dict[str, str]:
    """The adapter that can serve here, if the app renders on demand and doesn't have it."""
    config = re.sub(r"(?m)^\s*//.*", "", project.read(project.first(*_CONFIGS)))
    needs_one = re.search(r"""\badapter\s*[:,]|\boutput\s*:\s*["'](server|hybrid)""", config)
    if not needs_one or re.search(r"""["']@astrojs/node["']""", config):
        return {}
    major = re.search(r"\d+", project.dependencies.get("astro", ""))
    return {"@astrojs/node": _NODE_ADAPTERS.get(major[0] if major else "", "latest")}


DETECTOR = Framework(
    stack="astro",
    commands=("astro",),
    packages=("astro",),
    configs=_CONFIGS,
    sources=("src/pages/*.astro",),
    default_build=lambda _: "astro build",
    added_packages=_node_adapter,
)
