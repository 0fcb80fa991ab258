"""The services of a compose file in order, and which of them is the front end."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from ...orchestrator.records.app import APP_SUBFOLDERS, Composition, Member, Plan
from ...orchestrator.records.faults import Failure, FailureCode
from .file import PUBLIC_PORT, ComposeFile
from .members import Detect, Service

_MAIL = re.compile(r"mailhog|mailpit|maildev|mailcatcher|inbucket")
_FOR_DEVELOPERS = re.compile(r"adminer|pgadmin|pgweb|dozzle|stripe-cli|swagger-ui")
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,62}", re.ASCII)
_MAX_SERVICES = 12


def plan_composition(folder: Path, name: str, detect: Detect, *, is_sole: bool) -> Plan | None:
    """None if the file doesn't hold the front end, as when it only starts a database for a laptop.

    If it `is_sole`, there is no other way to run the app, and what is wrong with it is raised.
    """
    file = ComposeFile(folder, name)
    if is_sole:
        file.check()
    elif not _is_readable(file):
        return None
    services = {name: Service(file, name, body) for name, body in file.services.items()}
    if len(services) > _MAX_SERVICES:
        raise Failure(
            "detect", FailureCode.OUT_OF_SCOPE, f"{name} has more than {_MAX_SERVICES} services"
        )
    if odd := next((n for n in services if not _NAME.fullmatch(n)), None):
        raise Failure("detect", FailureCode.MALFORMED, f"{name}: {odd!r} is no name for a service")
    mail = [s for s in services.values() if _MAIL.search(s.image)]
    tools = [s for s in services.values() if _FOR_DEVELOPERS.search(s.image)]
    awaited = {n for s in services.values() for n, on in s.needs.items() if "completed" in on}
    members = {
        service.name: service.member(detect, runs_to_end=service.name in awaited)
        for service in services.values()
        if service not in (*mail, *tools)
    }
    if not (front := _front(list(members.values()), is_sole=is_sole)):
        return None
    file.check()
    ordered = [members[name] for name in _in_order(file, services) if name in members]
    port = next(iter(front.published), PUBLIC_PORT)
    composition = Composition(
        # Nothing that a database does needs another service, and many forget to name it.
        members=tuple(sorted(ordered, key=lambda member: member.kind != "postgres")),
        front=front.name,
        port=PUBLIC_PORT if PUBLIC_PORT in front.published else port,
        variables=file.variables,
        mail_names=tuple(name for service in mail for name in service.names),
        left_out=tuple(service.name for service in tools),
    )
    assert front.plan
    kinds = (f"{m.name} ({m.plan.stack if m.plan else m.kind})" for m in composition.members)
    reasons = (f"{name} starts {', '.join(kinds)}", f"{front.name} is the front end")
    return Plan(stack="compose", root=front.plan.root, composition=composition, reasons=reasons)


def _is_readable(file: ComposeFile) -> bool:
    """A broken file that the app can do without is no reason to fail it."""
    try:
        return bool(file.services)
    except Failure:
        return False


def _front(members: list[Member], *, is_sole: bool) -> Member | None:
    def claim(member: Member) -> tuple[bool, ...]:
        assert member.plan
        return (
            PUBLIC_PORT in member.published,
            member.plan.stack != "node",
            member.name in (*APP_SUBFOLDERS, "ui"),
            bool(member.published),
        )

    able = [member for member in members if member.plan and not member.runs_to_end]
    front = max(able, key=claim, default=None)
    # Beside a front end that the file leaves out, a Node server is only the API.
    is_api = front and not any(claim(front)[:3]) and front.context != "."
    return None if is_api and not is_sole else front


def _in_order(file: ComposeFile, services: dict[str, Service]) -> list[str]:
    for service in services.values():
        for needed in service.needs.keys() - services.keys():
            cause = f"{service.name} depends on {needed}, which isn't there"
            raise Failure("detect", FailureCode.MALFORMED, f"{file.name}: {cause}")
    try:
        return list(TopologicalSorter({n: s.needs for n, s in services.items()}).static_order())
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        raise Failure(
            "detect", FailureCode.MALFORMED, f"{file.name}: services depend on each other: {circle}"
        ) from None
