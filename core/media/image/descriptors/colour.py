"""Colour descriptors, in CIELAB."""

from functools import cache

import numpy as np

from ....arrays import FloatArray
from ...extractor import centred_tunable, names, tunable
from ...settings import Setting
from ..picture import Picture

_SIZE = 32
_CHANNELS = ("lightness", "green to red", "blue to yellow")
LEVELS = ((15, 38, 62, 85), (-30, -10, 0, 10, 30), (-30, -10, 0, 10, 30))


def lab(picture: Picture, size: int) -> FloatArray:
    from skimage.color import rgb2lab

    return rgb2lab(picture.rgb(size))


@cache
def _levels(lightness: int, hues: int) -> list[FloatArray]:
    """Return so many levels of L, and of a and b, spaced as `LEVELS` are."""
    return [
        np.interp(np.linspace(0, len(usual) - 1, count), range(len(usual)), usual)
        for usual, count in zip(LEVELS, (lightness, hues, hues))
    ]


def _colours(picture: Picture, hues: int, lightness: int) -> FloatArray:
    """Return a soft histogram: sharing pixels between levels makes it robust to a slight tint."""
    pixels = picture.shared(lab, _SIZE).reshape(-1, 3)
    light, red, yellow = (
        np.array([np.interp(values, levels, unit) for unit in np.eye(len(levels))])
        for values, levels in zip(pixels.T, _levels(lightness, hues))
    )
    return np.sqrt((light[:, None] * red) @ yellow.T / len(pixels))


def _cells(picture: Picture, across: int) -> FloatArray:
    side = max(_SIZE // across, 2)
    return picture.shared(lab, side * across).reshape(across, side, across, side, 3) / 100


def _layout(picture: Picture, cells: int, centring: float) -> FloatArray:
    means = _cells(picture, cells).mean(axis=(1, 3))
    return means - means.mean(axis=(0, 1)) * centring


def _moments(picture: Picture, cells: int) -> FloatArray:
    pixels = _cells(picture, cells)
    return np.stack([pixels.mean(axis=(1, 3)), 2 * pixels.std(axis=(1, 3))])


COLOURS = tunable(
    "colours",
    "How much of each colour there is.",
    _colours,
    lambda hues, lightness: names("L {:.3g}, a {:.3g}, b {:.3g}", *_levels(lightness, hues)),
    Setting("hues", 5, (2, 3, 7, 9, 13), (2, 33), "Levels along each of the two axes of colour."),
    Setting("lightness", 4, (1, 2, 3, 6, 10), (1, 32), "Levels of lightness."),
    metric="l2",
)
LAYOUT = centred_tunable(
    "layout",
    "The image in {cells} × {cells} pixels.",
    _layout,
    lambda cells, **_: names("row {}, column {}, {}", cells, cells, _CHANNELS),
    Setting("cells", 8, (2, 4, 6, 12, 16), (1, 64), "Pixels along each side."),
    Setting(
        "centring",
        0.75,
        (0.0, 0.25, 0.5, 0.9, 1.0),
        (0, 1),
        "The share of the mean colour that is removed.",
        0,
    ),
)
COLOUR_MOMENTS = centred_tunable(
    "colour-moments",
    "The mean and the spread of colour in a {cells} × {cells} grid.",
    _moments,
    lambda cells: names("{} in row {}, column {}, {}", ("mean", "spread"), cells, cells, _CHANNELS),
    Setting("cells", 4, (1, 2, 3, 6, 8), (1, 32), "Cells along each side."),
)
