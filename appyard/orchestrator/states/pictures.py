"""Comparing screenshots."""

import io
from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageChops, ImageDraw

from ..records.view import Box

_SHADES = 10
_SPECK = 6
"""Pixels, at half size."""
_MARGIN = 12
"""Around a control, for its focus ring and its shadow."""


@lru_cache(maxsize=8)  # Each step's picture is compared with the last, and then with the next.
def thumbnail(jpeg: bytes, size: tuple[int, int]) -> Image.Image:
    picture = Image.open(io.BytesIO(jpeg))
    picture.draft("RGB", size)
    return picture.convert("RGB").resize(size, Image.Resampling.BOX)


def changed_pixels(one: bytes, other: bytes, leaving_out: Sequence[Box]) -> Image.Image | None:
    """A mask at half size of what differs by more than compression. None if the sizes differ."""
    size = Image.open(io.BytesIO(one)).size
    if size != Image.open(io.BytesIO(other)).size:
        return None
    half = size[0] // 2, size[1] // 2
    gap = ImageChops.difference(thumbnail(one, half), thumbnail(other, half)).convert("L")
    for box in leaving_out:
        ImageDraw.Draw(gap).rectangle(_halved(box, _MARGIN), fill=0)
    return gap


def has_changed(mask: Image.Image, within: Box | None = None) -> bool:
    if within:
        left, top, right, bottom = _halved(within, 0)
        corners = max(left, 0), max(top, 0), min(right, mask.width), min(bottom, mask.height)
        if corners[0] >= corners[2] or corners[1] >= corners[3]:
            return False
        mask = mask.crop(corners)
    return sum(mask.histogram()[_SHADES:]) > _SPECK


def _halved(box: Box, margin: int) -> tuple[int, int, int, int]:
    left, top = round((box.x - margin) / 2), round((box.y - margin) / 2)
    return (
        left,
        top,
        left + round(abs(box.width) / 2) + margin,
        top + round(abs(box.height) / 2) + margin,
    )


def as_png(jpeg: bytes) -> bytes:
    png = io.BytesIO()
    Image.open(io.BytesIO(jpeg)).save(png, "png")
    return png.getvalue()
