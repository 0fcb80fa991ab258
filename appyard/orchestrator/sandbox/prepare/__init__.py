"""Changes to a copy of the app that give it what its author's laptop had. They precede both the
instrumented and the plain build, keep every line number, and are all recorded."""

from dataclasses import dataclass, replace

import anyio

from ...assets.packages import Packages
from ...intake.source import Source
from ...records.app import Plan
from ..journal import Journal
from .encodings import to_utf8
from .environment import Environment, choose_environment
from .imports import mend_import_case
from .next_fonts import replace_google_fonts
from .pages import add_missing_entry, drop_external_integrity
from .plugins import choose_plugins


@dataclass(frozen=True)
class Prepared:
    source: Source
    plan: Plan
    environment: Environment
    added_packages: dict[str, str]
    as_written: dict[str, bytes]
    """The author's files, in UTF-8. Coverage refers to positions in these."""


async def prepare(
    source: Source, plan: Plan, packages: Packages, journal: Journal, *, strict: bool
) -> Prepared:
    added = await choose_plugins(source.files, plan, packages)

    def edit() -> Prepared:
        as_written = to_utf8(source.files, journal.adjust)
        files = dict(as_written)
        drop_external_integrity(files, journal.adjust)
        if plan.build and not strict:
            mend_import_case(files, journal.adjust)
            add_missing_entry(files, plan, journal.adjust)
        environment = choose_environment(files, plan, journal.adjust)
        return Prepared(replace(source, files=files), plan, environment, added, as_written)

    prepared = await anyio.to_thread.run_sync(edit)
    if plan.stack == "next":
        await replace_google_fonts(prepared.source.files, plan.root, packages, journal.adjust)
    return prepared
