"""One service of a compose file, as something that we can run."""

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...orchestrator.records.app import HealthCheck, Member, Overrides, Plan
from ..node import only_serves
from ..project import Project, UnknownStack
from .dockerfile import Dockerfile, words
from .file import ComposeFile, items, scalar, table

Detect = Callable[[Overrides], Plan]

_POSTGRES = re.compile(r"(^|/)(postgres(ql)?|pgvector|postgis)(:|@|$)")
_RUNS_JAVASCRIPT = re.compile(r"(^|/)(node|bun|nginx[\w-]*|httpd|caddy)(:|@|$)")
_OTHER_RUNTIME = re.compile(r"python|golang|ruby|php|jdk|jre|temurin|dotnet|rust|elixir|deno")
_NODE_COMMAND = re.compile(r"(?<![\w-])(node|npm|npx|pnpm|yarn|tsx|ts-node|nodemon)\s")
_INSTALL = re.compile(r"\b(npm (ci|install|i)|(pnpm|yarn) install)\b[^&;]*(&&|;)\s*")
_LOCATION = re.compile(
    r"location\s+(?:\^~\s*)?(/[^\s{]*)\s*\{[^}]*?proxy_pass\s+(http://[^;\s$]+);"
)
_PORT = re.compile(r"(?:(?:.*:)?(\d{1,5})?:)?(\d{1,5})(?:/tcp)?")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_LONGEST_WAIT = 180


@dataclass(frozen=True)
class Service:
    file: ComposeFile
    name: str
    body: Mapping[str, Any]

    @property
    def image(self) -> str:
        return "" if "build" in self.body else self.file.text(self.body.get("image"))

    @property
    def needs(self) -> dict[str, str]:
        """The services that it depends on, each with the condition."""
        given = self.body.get("depends_on")
        if isinstance(given, dict):
            return {name: scalar(table(on).get("condition")) for name, on in table(given).items()}
        return dict.fromkeys(map(scalar, items(given)), "")

    @property
    def names(self) -> tuple[str, ...]:
        networks = table(self.body.get("networks")).values()
        others = [self.body.get("container_name"), self.body.get("hostname")]
        others += [alias for network in networks for alias in items(table(network).get("aliases"))]
        return tuple(dict.fromkeys([self.name, *filter(None, map(self.file.text, others))]))

    def member(self, detect: Detect, *, runs_to_end: bool) -> Member:
        own = [*self._published.values(), *self._exposed]
        is_postgres = _POSTGRES.search(self.image or self._dockerfile.image)
        plan = None if is_postgres else self._plan(detect, own)
        return Member(
            name=self.name,
            kind="postgres" if is_postgres else "built" if plan else "foreign",
            aliases=self.names,
            plan=plan,
            context=self._context or ".",
            dockerfile=self._dockerfile_path,
            image=self.image or None,
            entrypoint=self._words("entrypoint"),
            command=self._words("command"),
            defaults=self._defaults(),
            env=self._assignments(self.body.get("environment")),
            build_args=self._assignments(table(self.body.get("build")).get("args")),
            published=self._published,
            listens=bool(own),
            runs_to_end=runs_to_end,
            health=self._health(),
            mounts={to: at and self.file.inside(at) for at, to in self.file.mounts(self.body)},
        )

    @cached_property
    def _context(self) -> str | None:
        """Where its source is: what it builds from, or the folder that a stock image is given."""
        if "build" in self.body:
            build = self.body["build"]
            return self.file.inside(self.file.text(table(build).get("context", build)) or ".")
        if not _RUNS_JAVASCRIPT.search(self.image):
            return None
        mounted = (self.file.inside(source) for source, _ in self.file.mounts(self.body) if source)
        return next((path for path in mounted if path and (self.file.folder / path).is_dir()), None)

    @property
    def _dockerfile_path(self) -> str | None:
        if "build" not in self.body or not self._context:
            return None
        name = self.file.text(table(self.body["build"]).get("dockerfile")) or "Dockerfile"
        return self.file.inside(self._context, name)

    @cached_property
    def _dockerfile(self) -> Dockerfile:
        return Dockerfile.parse(self.file.read(self._dockerfile_path or ""))

    @cached_property
    def _published(self) -> dict[int, int]:
        ports = {}
        for port in items(self.body.get("ports")):
            if isinstance(port, dict):
                port = f"{scalar(port.get('published'))}:{scalar(port.get('target'))}"
            if found := _PORT.fullmatch(self.file.text(port)):
                ports[int(found[1] or found[2])] = int(found[2])
        return {outer: own for outer, own in ports.items() if 0 < outer < 65536 and 0 < own < 65536}

    @property
    def _exposed(self) -> list[int]:
        texts = map(self.file.text, items(self.body.get("expose")))
        listed = [int(found[2]) for found in map(_PORT.fullmatch, texts) if found]
        return [port for port in [*listed, *self._dockerfile.ports] if 0 < port < 65536]

    def _words(self, key: str) -> tuple[str, ...] | None:
        given = self.body.get(key)
        if isinstance(given, list):
            return tuple(map(self.file.text, given))
        return None if given is None else words(self.file.text(given))

    def _assignments(self, given: object) -> dict[str, str]:
        pairs = list(table(given).items())
        for item in map(scalar, [] if isinstance(given, dict) else items(given)):
            name, sign, value = item.partition("=")
            pairs.append((name, value if sign else None))
        return {name: f"${{{name}}}" if value is None else scalar(value) for name, value in pairs}

    def _defaults(self) -> dict[str, str]:
        defaults = dict(self._dockerfile.env)
        for path in self.file.env_files(self.body):
            defaults |= self.file.env_file(path)
        return defaults

    def _plan(self, detect: Detect, ports: list[int]) -> Plan | None:
        if not self._context or _OTHER_RUNTIME.search(self._dockerfile.image):
            return None
        # In a repository of several parts, each may be built from the top.
        beside = posixpath.dirname(self._dockerfile_path or "")
        has_own = Project(self.file.folder, beside or ".").first("package.json")
        root = beside if beside and has_own else self._context
        project = Project(self.file.folder, root)
        start = self._start(project)
        try:
            plan = detect(Overrides(root=root))
        except UnknownStack:
            if not (start and project.folder.is_dir()):
                return None
            plan = detect(Overrides(root=root, stack="node"))
        changes: dict[str, object] = {"port": next(iter(ports), plan.port)}
        if start and plan.stack in ("node", "static"):
            changes |= {"stack": "node", "start": start, "install_root": plan.install_root or root}
        elif plan.stack == "vite" and not plan.start and _proxies_by_itself(project):
            changes["start"] = "vite preview --host --port $PORT"
        changes["proxies"] = self._proxies(project)
        return plan.model_copy(update=changes)

    def _start(self, project: Project) -> str | None:
        """The command as it reads in our container, if it runs the app's own code on Node."""
        dockerfile = self._dockerfile
        given = self._words("command") or dockerfile.command
        given = (*(self._words("entrypoint") or dockerfile.entrypoint), *given)
        given = given[given.index("--") + 1 :] if given[1:2] == ("--",) else given  # As after tini.
        command = given[2] if given[1:2] == ("-c",) and given[2:] else shlex.join(given)
        if workdir := (self.file.text(self.body.get("working_dir")) or dockerfile.workdir):
            command = re.sub(rf"(?<![\w./]){re.escape(workdir.rstrip('/'))}/", "./", command)
        command = _INSTALL.sub("", command)
        if script := re.fullmatch(r"(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)", command):
            command = project.script(script[1]) or command
        is_own = _NODE_COMMAND.search(command) and not only_serves(command)
        return re.sub(r"\bnodemon(?= [\w./-]+\.[cm]?js$)", "node", command) if is_own else None

    def _proxies(self, project: Project) -> dict[str, str]:
        """Those of the nginx that would have served it."""
        found = project.first("*.conf", "*.conf.template", "nginx/*.conf", "docker/*.conf")
        text = self.file.read(posixpath.join(project.root, found)) if found else ""
        return dict(_LOCATION.findall(re.sub("#.*", "", text)))

    def _health(self) -> HealthCheck | None:
        given = table(self.body.get("healthcheck"))
        kind, *rest = [self.file.text(word) for word in items(given.get("test"))] or ["NONE"]
        if kind == "NONE" or given.get("disable") is True:
            return None
        command = {"CMD": shlex.join(rest), "CMD-SHELL": " ".join(rest)}.get(kind, kind)
        retries = self.file.text(given.get("retries"))
        seconds = _seconds(scalar(given.get("interval")) or "30s")
        seconds *= int(retries[:4]) if retries.isascii() and retries.isdigit() else 3
        seconds += _seconds(scalar(given.get("start_period")))
        return HealthCheck(command=command, seconds=min(seconds, _LONGEST_WAIT))


def _proxies_by_itself(project: Project) -> bool:
    return bool(re.search(r"\bproxy\b", project.read(project.first("vite.config.*"))))


def _seconds(duration: str) -> float:
    parts = re.findall(r"(\d{1,6}(?:\.\d+)?)(ms|s|m|h)", duration)
    return sum(float(number) * _UNITS[unit] for number, unit in parts)
