"""Opening a compose app's containers, and bringing them up in order."""

from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
)
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import JsonValue

from ...engine.container import Container, ContainerSpec, open_container
from ...engine.networks import open_network
from ...records.app import Composition, Member
from ...records.faults import Fault
from ...records.result import Mode
from ..attempt_log import AttemptLog
from ..deployment import Deployment
from ..namespace import Address, open_namespace
from ..prepare import Prepared
from ..prepare.members import DESK, variables_of
from ..server import Server, open_server
from ..services import sql
from ..services.catalogue import KINDS
from ..services.container import ServiceContainer, open_service
from ..services.running import Services, open_services
from ..worker_context import WorkerContext
from .foreign import Foreign, open_foreign
from .health import probe_of, wait_for_health

_FRONT_DOOR = 14174
"""Leads to the front end, whose server we start and which may listen only on its `localhost`."""


@dataclass
class _Composed(Deployment):
    composition: Composition
    foreign: dict[str, Foreign] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"http://localhost:{self.composition.port}/{self.server.url.split('/', 3)[3]}"

    async def _bring_up_servers(self) -> None:
        composition, front, shared = (
            self.composition,
            self.server,
            self.services.service_config.ports,
        )
        routes = {
            port: (member.name, own)
            for member in composition.members
            for port, own in member.published.items()
        }
        doors = {composition.port: (composition.front, _FRONT_DOOR)}
        for port, (name, own) in (routes | doors).items():
            if port not in shared:
                await self.namespace.forward(port, name, own)
        servers = {server.builder.member: server for server in self.servers}
        for member in composition.members:
            with _naming(member):
                if server := servers.get(member.name):
                    self.server = server
                    await self._bring_up_member(member, server)
                elif member.name in self.foreign:
                    with self.log.stage("serve"):
                        await self.foreign[member.name].start(self.namespace)
        self.server = front
        await front.namespace.forward(_FRONT_DOOR, "localhost", urlsplit(front.url).port or 80)

    async def _bring_up_member(self, member: Member, server: Server) -> None:
        for port in self.services.service_config.ports:
            if port != server.builder.app.plan.port:
                await server.namespace.forward(port, DESK, port)
        await server.bring_up()
        if member.health and not member.runs_to_end:
            with self.log.stage("serve"):
                probe = probe_of(server, member.health, self.log)
                await wait_for_health(probe, member.health.seconds, self.log)


@contextmanager
def _naming(member: Member) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise type(fault)(fault.stage, f"{fault.cause} (in {member.name})", fault.output) from fault


@asynccontextmanager
async def open_composed(
    worker: WorkerContext, app: Prepared, mode: Mode, log: AttemptLog
) -> AsyncIterator[Deployment]:
    composition = app.plan.composition
    assert composition
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        with log.stage("images"):
            image = await worker.images.ensure("static")
        with log.stage("start"):
            network = await enter(open_network(worker.engine))
            address = Address(network, (DESK, *composition.mail_names))
            desk = await enter(open_namespace(worker.engine, image, worker.limits(), {}, address))
        services = await enter(open_services(worker, desk, app.service_config, log))
        servers, foreign = {}, {}
        for member in composition.members:
            address = Address(network, member.aliases)
            env = variables_of(
                member, composition, {**app.service_config.variables, **app.plan.env}
            )
            with _naming(member):
                if member.kind == "postgres":
                    opening = _open_database(worker, app, member, env, address, services)
                    services.containers.append(await enter(opening))
                elif member.kind == "foreign":
                    foreign[member.name] = await enter(
                        open_foreign(worker, member, app.source, env, address, log)
                    )
                else:
                    own = app.members[member.name]
                    server = await enter(open_server(worker, own, mode, log, address))
                    listens = member.listens or member.name == composition.front
                    server.role = "job" if member.runs_to_end else "server" if listens else "worker"
                    servers[member.name] = server
        front = servers[composition.front]
        yield _Composed(front, [*servers.values()], desk, services, log, composition, foreign)


def _open_database(
    worker: WorkerContext,
    app: Prepared,
    member: Member,
    env: dict[str, str],
    address: Address,
    services: Services,
) -> AbstractAsyncContextManager[ServiceContainer]:
    """Our PostgreSQL, set up as the official image would be."""

    def join(spec: ContainerSpec) -> AbstractAsyncContextManager[Container]:
        return open_container(worker.engine, address.given_to(spec))

    user = env.get("POSTGRES_USER", "postgres")
    options: dict[str, JsonValue] = {
        "port": KINDS["postgres"].port,
        "user": user,
        "database": env.get("POSTGRES_DB", user),
        "sql": dict(sql.in_mounts(app.source.files, member.mounts)),
    }
    log = services.log
    log.adjust("compose", f"{member.name} is Debian's PostgreSQL, in place of its own image")
    return open_service(worker, join, "postgres", options, log, services.note_gap, member.name)
