"""Create React App, and the tools that wrap it."""

from .evidence import Framework
from .project import Project

_WRAPPERS = {"@craco/craco": "craco", "react-app-rewired": "react-app-rewired"}


def _default_build(project: Project) -> str:
    wrappers = (command for name, command in _WRAPPERS.items() if name in project.dependencies)
    return f"{next(wrappers, 'react-scripts')} build"


DETECTOR = Framework(
    stack="cra",
    commands=("react-scripts", *_WRAPPERS.values()),
    packages=("react-scripts", *_WRAPPERS),
    configs=("craco.config.*", "config-overrides.js"),
    sources=("public/index.html",),
    default_build=_default_build,
)
