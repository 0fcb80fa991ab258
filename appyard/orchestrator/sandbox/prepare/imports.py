"""Imports that work only where file names ignore case, as on Windows and macOS."""

import posixpath
import re
from functools import partial

from ...records.result import Adjust, AdjustmentKind

_CODE = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|astro)$")
_IMPORT = re.compile(rb"""((?:from|import|require)\s*\(?\s*["'])((?:\.{1,2}|@)/[\w./-]+)(?=["'])""")


def mend_import_case(files: dict[str, bytes], adjust: Adjust) -> None:
    stems = {_CODE.sub("", path) for path in files}
    names = {*files, *stems, *(stem.removesuffix("/index") for stem in stems)}
    by_lower = {name.lower(): name for name in sorted(names)}

    def mend(path: str, match: re.Match[bytes]) -> bytes:
        written = match[2].decode()
        prefix, rest = re.findall(r"^(@/|(?:\.{1,2}/)+)(.*)", written)[0]
        folder = posixpath.dirname(path)
        # `@/` is by convention `src/`, or else the top.
        source_root = path.partition("src/")[0] + "src" if "src/" in path else ""
        base = source_root if prefix == "@/" else posixpath.join(folder, prefix)
        target = posixpath.normpath(posixpath.join(base, rest))
        actual = by_lower.get(target.lower())
        if target in names or not actual or not target.endswith(rest) or not rest:
            return match[0]
        mended = prefix + actual[-len(rest) :]
        adjust(
            AdjustmentKind.SOURCE, f"read {written} as {mended} in {path}, as Windows and macOS do"
        )
        return b"".join([match[1], mended.encode()])

    for path in filter(_CODE.search, files):
        files[path] = _IMPORT.sub(partial(mend, path), files[path])
