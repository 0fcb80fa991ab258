"""Telling whether two screenshots look different."""

import io

from PIL import Image, ImageChops

_SIZE = (64, 40)
_SHADES = 12
_SHARE = 0.002


def thumbnail(jpeg: bytes, size: tuple[int, int] = _SIZE) -> Image.Image:
    picture = Image.open(io.BytesIO(jpeg))
    picture.draft("RGB", size)
    return picture.convert("RGB").resize(size, Image.Resampling.BOX)


def look_different(one: Image.Image, other: Image.Image) -> bool:
    """Whether more than a speck has changed by more than compression would change it."""
    changed = sum(ImageChops.difference(one, other).convert("L").histogram()[_SHADES:])
    return changed > _SHARE * _SIZE[0] * _SIZE[1]


def as_png(jpeg: bytes) -> bytes:
    png = io.BytesIO()
    Image.open(io.BytesIO(jpeg)).save(png, "png")
    return png.getvalue()
