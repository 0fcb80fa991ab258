"""A neutral image in place of one from outside."""

import re
from urllib.parse import SplitResult, parse_qs

_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">'
    '<rect width="100%" height="100%" fill="#9ca3af"/></svg>'
)


def size_of(url: SplitResult) -> tuple[int, int]:
    """The size that the URL asks for, as image services spell it, or else 800 by 600."""
    query = {name: values[0] for name, values in parse_qs(url.query).items()}

    def number(*names: str) -> int:
        values = (query.get(name, "") for name in names)
        return next((int(value) for value in values if re.fullmatch("[0-9]{1,4}", value)), 0)

    width, height = number("w", "width", "size", "s"), number("h", "height", "size", "s")
    in_path = re.search(r"/([0-9]{2,4})[x/]([0-9]{2,4})(?![\d])|^/([0-9]{2,4})/?$", url.path)
    if in_path and not (width or height):
        width, height = int(in_path[1] or in_path[3]), int(in_path[2] or in_path[3])
    width = width or height * 4 // 3 or 800
    return width, height or max(width * 3 // 4, 1)


def placeholder(url: SplitResult) -> bytes:
    return _SVG.format(*size_of(url)).encode()
