"""Descriptors of the six depth images along the principal axes."""

import numpy as np

from ....arrays import FloatArray, unit_rows
from ...extractor import Extractor, names
from ..shape import Shape
from .views import SIDES, SIZE, axis_gradients, axis_views, gradient_histograms

# Half of the lowest frequencies: the magnitudes of the other half are the same.
_KEPT = [(v, u) for v in range(-8, 9) for u in range(9) if abs(v) + u <= 8 and (u > 0 or v >= 0)]
_ROWS, _COLUMNS = np.array(_KEPT).T
_WAVES = np.exp(-2j * np.pi * np.outer(range(-8, 9), range(SIZE)) / SIZE).astype(np.complex64)
_ANGLES = np.linspace(0, 2 * np.pi, 128, endpoint=False)
_RADII = np.arange(0.5, SIZE / 2, 0.5)
_Y, _X = ((np.outer(f(_ANGLES), _RADII) + SIZE / 2).astype(int) for f in (np.sin, np.cos))
_PIXELS = _Y * SIZE + _X


def depth(shape: Shape) -> FloatArray:
    """Depth-buffer Fourier descriptor (Heczko, Keim, Saupe and Vranić)."""
    spectra = _WAVES @ shape.shared(axis_views) @ _WAVES[8:].T
    return np.sqrt(np.abs(spectra[:, _ROWS + 8, _COLUMNS]) / SIZE**2 + 1e-3)


DEPTH = Extractor(
    "depth",
    "The lowest frequencies of six depth images.",
    depth,
    names("from {}, frequency {}", SIDES, [f"{u}, {v}" for v, u in _KEPT]),
    metric="l2",
)


def silhouette(shape: Shape) -> FloatArray:
    """Fourier descriptors of three silhouettes (Heczko, Keim, Saupe and Vranić)."""
    inside = shape.shared(axis_views)[::2].reshape(3, -1).take(_PIXELS, axis=1) > 0
    outline = (inside * _RADII).max(axis=2)
    return np.sqrt(np.abs(np.fft.rfft(outline)[:, :50]) / (len(_ANGLES) * SIZE) + 1e-3)


SILHOUETTE = Extractor(
    "silhouette",
    "Frequencies of the outline seen along each principal axis.",
    silhouette,
    names("along {}, frequency {}", "xyz", range(50)),
    metric="l2",
)


def depth_gradients(shape: Shape) -> FloatArray:
    """Histograms of oriented gradients (Dalal and Triggs) of six depth images."""
    return unit_rows(gradient_histograms(shape.shared(axis_gradients), 4, 8).ravel())


DEPTH_GRADIENTS = Extractor(
    "depth-gradients",
    "Edge directions in a 4×4 grid over each of six depth images.",
    depth_gradients,
    names("from {}, row {}, column {}, {}°", SIDES, 4, 4, range(0, 360, 45)),
    metric="l2",
)
