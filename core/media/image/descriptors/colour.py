"""Colour descriptors, in CIELAB."""

import numpy as np

from ....arrays import FloatArray
from ...extractor import Extractor, centred_extractor, names
from ..picture import Picture

_SIZE = 32
_CHANNELS = ("lightness", "green to red", "blue to yellow")
LEVELS = ((15, 38, 62, 85), (-30, -10, 0, 10, 30), (-30, -10, 0, 10, 30))
_MEAN_REMOVED = 0.75  # of the image's mean colour: more favours the layout over the overall tone


def lab(picture: Picture) -> FloatArray:
    from skimage.color import rgb2lab

    return rgb2lab(picture.rgb(_SIZE))


def _colours(picture: Picture) -> FloatArray:
    """Return a soft histogram: sharing pixels between levels makes it robust to a slight tint."""
    pixels = picture.shared(lab).reshape(-1, 3)
    light, red, yellow = (
        np.array([np.interp(values, levels, unit) for unit in np.eye(len(levels))])
        for values, levels in zip(pixels.T, LEVELS)
    )
    return np.sqrt((light[:, None] * red) @ yellow.T / len(pixels))


def _cells(picture: Picture, across: int) -> FloatArray:
    side = _SIZE // across
    return picture.shared(lab).reshape(across, side, across, side, 3) / 100


def _layout(picture: Picture) -> FloatArray:
    cells = _cells(picture, 8).mean(axis=(1, 3))
    return cells - cells.mean(axis=(0, 1)) * _MEAN_REMOVED


def _moments(picture: Picture) -> FloatArray:
    cells = _cells(picture, 4)
    return np.stack([cells.mean(axis=(1, 3)), 2 * cells.std(axis=(1, 3))])


COLOURS = Extractor(
    "colours",
    "How much of each colour there is.",
    _colours,
    names("L {}, a {}, b {}", *LEVELS),
    "l2",
)
LAYOUT = centred_extractor(
    "layout",
    "The image in 8 × 8 pixels.",
    _layout,
    names("row {}, column {}, {}", 8, 8, _CHANNELS),
)
COLOUR_MOMENTS = centred_extractor(
    "colour-moments",
    "The mean and the spread of colour in a 4 × 4 grid.",
    _moments,
    names("{} in row {}, column {}, {}", ("mean", "spread"), 4, 4, _CHANNELS),
)
