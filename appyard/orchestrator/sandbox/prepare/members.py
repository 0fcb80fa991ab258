"""What each service of a compose file is given: its files and its variables."""

import re
from collections.abc import Mapping

from ....stack_detectors.compose import fill_in
from ...intake.source import Source
from ...records.app import Composition, Member
from ...records.faults import Failure, FailureCode

DESK = "host.docker.internal"
"""What the services call the place where the browser is."""

# These belong to the image that we don't build, and would mislead our own build.
_OF_THE_IMAGE = re.compile(r"NODE_ENV|PATH|HOME|npm_config_\w+", re.IGNORECASE)


def files_of(member: Member, source: Source) -> Source:
    """Those under its context, with the paths that they have in the app."""
    prefix = "" if member.context == "." else f"{member.context}/"
    files = {path: data for path, data in source.files.items() if path.startswith(prefix)}
    return Source(files, source.executables)


def variables_of(
    member: Member, composition: Composition, provided: Mapping[str, str]
) -> dict[str, str]:
    """The compose file's values, then the services' addresses and keys, then its defaults."""
    known = {**composition.variables, **provided}
    written = {**member.build_args, **member.env}
    filled = {name: value for name, text in written.items() if (value := fill_in(text, known))}
    if member.kind == "postgres":
        return member.defaults | filled
    values = {**member.defaults, **provided, **filled}
    if member.kind == "built":
        return {name: value for name, value in values.items() if not _OF_THE_IMAGE.fullmatch(name)}
    # Nothing of ours runs in its container, to pass its `localhost` on to the services.
    is_ours = {name for name, value in values.items() if value in provided.values()}
    moved = {n: values[n].replace("localhost", DESK) for n in is_ours if "PUBLIC" not in n}
    return values | moved


def check_allowed(composition: Composition, *, dockerfiles: bool) -> None:
    foreign = [member for member in composition.members if member.kind == "foreign"]
    if foreign and not dockerfiles:
        needs = (f"{m.name} needs {m.image or 'its own Dockerfile'}" for m in foreign)
        cure = "--dockerfiles allows that, or a manifest's `root` runs the front end alone"
        raise Failure("prepare", FailureCode.OUT_OF_SCOPE, f"{', '.join(needs)}; {cure}")
