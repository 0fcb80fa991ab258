"""Small, valid files to upload."""

import io
import json
from functools import cache

from PIL import Image, ImageDraw
from playwright.async_api import FilePayload

from ..records.actions import FileKind

_ROWS = [
    {"id": 1, "name": "Alpha", "date": "2030-06-15", "category": "Food", "amount": 12.5},
    {"id": 2, "name": "Beta", "date": "2030-06-16", "category": "Travel", "amount": 80},
    {"id": 3, "name": "Gamma", "date": "2030-07-01", "category": "Food", "amount": 7.25},
]
_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "txt": "text/plain",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "pdf": "application/pdf",
}


@cache
def sample_file(kind: FileKind) -> FilePayload:
    return {"name": f"sample.{kind}", "mimeType": _TYPES[kind], "buffer": _content(kind)}


def _content(kind: FileKind) -> bytes:
    if kind == "json":
        return json.dumps(_ROWS, indent=2).encode()
    if kind == "csv":
        lines: list[list[object]] = [list(_ROWS[0]), *(list(row.values()) for row in _ROWS)]
        return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()
    if kind == "txt":
        return b"# Sample\n\nA first paragraph of sample text.\n\n- One\n- Two\n"
    picture = Image.new("RGB", (320, 240), "#4f86c6")
    ImageDraw.Draw(picture).ellipse((100, 60, 220, 180), "#f6c445")
    file = io.BytesIO()
    picture.save(file, kind, creationDate=None, modDate=None)
    return file.getvalue()
