"""A network for the containers of one compose app."""

import ipaddress
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
import docker
from docker.errors import APIError
from docker.types import IPAMConfig, IPAMPool

from ..records.faults import HarnessFault
from .client import Engine

# Reserved for benchmarks (RFC 2544). The engine's own pools run out after about thirty networks.
_RANGE = ipaddress.ip_network("198.18.0.0/15")
_PREFIX = 27
_TRIES = 20


@asynccontextmanager
async def open_network(engine: Engine) -> AsyncIterator[str]:
    """It has no route out, and the host has no address on it."""
    name = engine.new_name("network")
    try:
        await engine.call(lambda api: _create(api, name, engine.labels))
        yield name
    finally:
        with anyio.CancelScope(shield=True), suppress(HarnessFault):
            await engine.call(lambda api: api.remove_network(name))


def _create(api: docker.APIClient, name: str, labels: dict[str, str]) -> None:
    size = 2 ** (32 - _PREFIX)
    for tries_left in reversed(range(_TRIES)):
        first = _RANGE[secrets.randbelow(_RANGE.num_addresses // size) * size]
        try:
            api.create_network(
                name,
                internal=True,
                labels=labels,
                options={"com.docker.network.bridge.inhibit_ipv4": "true"},
                ipam=IPAMConfig(pool_configs=[IPAMPool(subnet=f"{first}/{_PREFIX}")]),
            )
            return
        except APIError as error:
            if not (tries_left and "overlap" in str(error.explanation)):
                raise
