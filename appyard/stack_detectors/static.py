"""HTML that is served as it is."""

from collections.abc import Iterator

from ..orchestrator.records.app import Plan, Stack
from .evidence import PAGE, Evidence
from .project import Project


class Static:
    stack: Stack = "static"

    def evidence(self, project: Project) -> Iterator[Evidence]:
        if page := self._page(project):
            yield Evidence(PAGE, f"it has {page}")

    def plan(self, project: Project) -> Plan:
        page = self._page(project) or ""
        return Plan(stack="static", root=project.root, entry="" if page == "index.html" else page)

    def _page(self, project: Project) -> str | None:
        return project.first("index.html", "[Ii]ndex.htm*", "*.html", "*.htm")


DETECTOR = Static()
