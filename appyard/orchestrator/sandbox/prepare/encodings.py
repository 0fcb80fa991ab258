"""Every text file becomes UTF-8 with no BOM, so that nothing later has to guess."""

import codecs
import re
from collections.abc import Mapping

from ...records.result import Adjust, AdjustmentKind
from ...records.text import decode

_TEXT = re.compile(
    r"\.(html?|css|[cm]?[jt]sx?|json|vue|svelte|astro)$|(^|/)\.env[\w.]*$", re.IGNORECASE
)
_PAGES = (".html", ".htm")
_DECLARED = re.compile(rb"""(?:charset\s*=\s*|@charset\s+)["']?([\w-]+)""", re.IGNORECASE)
# Browsers read these labels as the supersets that Windows writes.
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_SUPERSETS |= {"shift_jis": "cp932", "euc_kr": "cp949"}


def to_utf8(files: Mapping[str, bytes], adjust: Adjust) -> dict[str, bytes]:
    converted = dict(files)
    # A script or a style sheet is in the encoding of the page that loads it.
    pages = (data for path, data in files.items() if path.endswith(_PAGES))
    of_pages = next(filter(None, map(_declared, pages)), None)
    for path, data in files.items():
        if not _TEXT.search(path):
            continue
        converted[path] = data = data.removeprefix(codecs.BOM_UTF8)
        if not _is_utf8(data):
            inherited = None if path.endswith(_PAGES) else of_pages
            converted[path] = decode(data, _declared(data) or inherited).encode()
            adjust(AdjustmentKind.ENCODING, f"converted {path} to UTF-8")
    return converted


def _is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()[:64]
    except UnicodeDecodeError:
        return False


def _declared(data: bytes) -> str | None:
    match = _DECLARED.search(data[:2048])
    try:
        name = codecs.lookup(match[1].decode()).name if match else "utf-8"
        b"".decode(name)
    except LookupError:
        return None
    return None if name.startswith("utf") else _SUPERSETS.get(name, name)
