"""Choosing the few screenshots that show most of an app."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from ..records.result import PageCheck
from ..states.pictures import thumbnail

MAX_SHOWN = 5
_SIZE = (160, 100)
_SHADES = 10
_LEAST_FOREGROUND = 0.001
_LEAST_EDGES = 0.001
_OF_THE_USUAL = 0.25
_SAME = 0.002


@dataclass(frozen=True)
class _Picture:
    name: str
    foreground: float
    """The share that differs from the commonest shade."""
    edges: float
    pixels: NDArray[np.float64]


def _measure(name: str, jpeg: bytes) -> _Picture:
    small = thumbnail(jpeg, _SIZE)
    grey = np.asarray(small.convert("L"), dtype=np.int16)
    background = np.bincount(grey.ravel()).argmax()
    steps = np.maximum(abs(np.diff(grey, axis=0))[:, 1:], abs(np.diff(grey, axis=1))[1:])
    pixels = np.asarray(small.reduce(4), dtype=np.float64).ravel() / 255
    foreground = float((abs(grey - background) > _SHADES).mean())
    return _Picture(name, foreground, float((steps > _SHADES).mean()), pixels)


def choose(screenshots: Mapping[str, bytes]) -> list[str]:
    """Drops blank and half-loaded ones. Then takes the first, and each time the least like those.

    An app that is blank throughout is judged on its first screenshot.
    """
    pictures = [_measure(name, jpeg) for name, jpeg in screenshots.items()]
    drawn = [p for p in pictures if p.foreground >= _LEAST_FOREGROUND and p.edges >= _LEAST_EDGES]
    if not drawn:
        return list(screenshots)[:1]
    usual = float(np.median([picture.edges for picture in drawn]))
    loaded = [picture for picture in drawn if picture.edges >= usual * _OF_THE_USUAL]
    pixels = np.stack([picture.pixels for picture in loaded])
    chosen, nearest = [0], np.full(len(loaded), np.inf)
    while len(chosen) < MAX_SHOWN:
        nearest = np.minimum(nearest, abs(pixels - pixels[chosen[-1]]).mean(axis=1))
        if nearest.max() < _SAME:
            break
        chosen.append(int(nearest.argmax()))
    return [loaded[index].name for index in sorted(chosen)]


def whole_pages(pages: Sequence[PageCheck]) -> list[str]:
    """The first page at both widths, and one more on a phone: a signed-in one if there is one."""
    others = sorted(pages[1:], key=lambda page: not page.is_signed_in)
    paths = [
        *(p for page in pages[:1] for p in (page.desktop, page.phone)),
        *(page.phone for page in others[:1]),
    ]
    return [PurePosixPath(path).stem for path in paths if path]
