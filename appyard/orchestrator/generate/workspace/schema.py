"""What a model made in its database, as SQL that makes it again."""

import re
import shlex
from dataclasses import dataclass
from typing import Self

from ...host.room import MIB
from ...records.faults import HarnessFault
from ...records.service import ServiceName
from ...records.tool_output import gist
from ...sandbox.services.catalogue import KINDS
from .shell import Shell

_HEADING = re.compile(r"^--\n-- (?:Name: .*|PostgreSQL database dump complete)\n--\n", re.MULTILINE)
_ROLES = "anon, authenticated, service_role"
_BUCKETS = """select format(
  'INSERT INTO storage.buckets SELECT * FROM json_populate_record(NULL::storage.buckets, %L) '
  'ON CONFLICT DO NOTHING;', row_to_json(bucket)) from storage.buckets bucket"""


def _defaults(change: str) -> list[str]:
    kinds = ("TABLES", "SEQUENCES", "FUNCTIONS")
    return [f"ALTER DEFAULT PRIVILEGES IN SCHEMA public {change.format(kind)};" for kind in kinds]


@dataclass(frozen=True)
class Database:
    service: ServiceName
    shell: Shell
    _at_first: frozenset[str] = frozenset()

    @classmethod
    async def as_found(cls, service: ServiceName, shell: Shell) -> Self:
        return cls(service, shell, frozenset(await cls(service, shell)._definitions()))

    @property
    def psql(self) -> str:
        return f"psql --no-psqlrc {self._url}"

    @property
    def _url(self) -> str:
        return shlex.quote(KINDS[self.service].private["DATABASE_URL"])

    async def additions(self) -> str | None:
        """In any schema, so a trigger on Supabase's own tables is among them."""
        added = [sql for sql in await self._definitions() if sql not in self._at_first]
        if self.service == "supabase":
            if added:  # The dump says what is granted, and not which default grant was revoked.
                added[:0] = _defaults(f"REVOKE ALL ON {{}} FROM {_ROLES}")
                added += _defaults(f"GRANT ALL ON {{}} TO {_ROLES}")
            if buckets := await self._output(f"{self.psql} -Atc {shlex.quote(_BUCKETS)}"):
                added.append(buckets)
        return "\n\n".join(["SET check_function_bodies = false;", *added]) + "\n" if added else None

    async def _definitions(self) -> list[str]:
        dump = await self._output(f"pg_dump --schema-only --no-owner {self._url} 2>/tmp/dump.log")
        return [sql.strip() for sql in _HEADING.split(dump)[1:-1] if sql.strip()]

    async def _output(self, command: str) -> str:
        ran = await self.shell.run(f"{command} || {{ cat /tmp/dump.log; false; }}", 60, 20 * MIB)
        if ran.code:
            raise HarnessFault("schema", f"{self.service}: {gist(ran.output)}")
        return ran.output.strip()
