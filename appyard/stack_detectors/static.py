"""HTML that is served as it is."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from ..orchestrator.records.app import Plan, Stack
from .evidence import PAGE, Evidence
from .project import Project


class Static:
    stack: Stack = "static"

    def evidence(self, project: Project) -> Iterator[Evidence]:
        if page := self._page(project):
            yield Evidence(PAGE, f"it has {page}")

    def plan(self, project: Project) -> Plan:
        page = PurePosixPath(project.root, self._page(project) or "index.html")
        entry = "" if page.name == "index.html" else page.name
        return Plan(stack="static", root=str(page.parent), entry=entry)

    def _page(self, project: Project) -> str | None:
        served = (f"{folder}/index.html" for folder in ("public", "www", "docs", "src"))
        # A page beside JSX or TypeScript is a template for a build that we failed to recognise.
        is_source = project.first("src/*.[jt]sx", "src/*.ts")
        return project.first(
            "index.html", "[Ii]ndex.htm*", "*.html", "*.htm", *(() if is_source else served)
        )


DETECTOR = Static()
