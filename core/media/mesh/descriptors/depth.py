"""Descriptors of the six depth images along the principal axes."""

from functools import cache

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ...extractor import names, tunable
from ...settings import Setting
from ..shape import Shape
from .views import RESOLUTION, SIDES, axis_gradients, axis_views, gradient_histograms

_RAYS = 128  # along which an outline is measured


@cache
def _lowest(highest: int) -> IntArray:
    """Return half of the lowest frequencies (K, 2). The other half has the same magnitudes."""
    half = ((v, u) for v in range(-highest, highest + 1) for u in range(highest + 1))
    return np.array([(v, u) for v, u in half if abs(v) + u <= highest and (u > 0 or v >= 0)])


@cache
def waves(highest: int, size: int) -> FloatArray:
    """Return the Fourier basis (2 `highest` + 1, `size`), from the frequency -`highest` on."""
    turns = np.outer(range(-highest, highest + 1), range(size))
    return np.exp(-2j * np.pi * turns / size).astype(np.complex64)


def depth(shape: Shape, frequencies: int, resolution: int) -> FloatArray:
    """Depth-buffer Fourier descriptor (Heczko, Keim, Saupe and Vranić)."""
    basis, (rows, columns) = waves(frequencies, resolution), _lowest(frequencies).T
    spectra = basis @ axis_views(shape, resolution) @ basis[frequencies:].T
    return np.sqrt(np.abs(spectra[:, rows + frequencies, columns]) / resolution**2 + 1e-3)


DEPTH = tunable(
    "depth",
    "The lowest frequencies of six depth images.",
    depth,
    lambda frequencies, **_: names(
        "from {}, frequency {}", SIDES, [f"{u}, {v}" for v, u in _lowest(frequencies)]
    ),
    Setting("frequencies", 8, (2, 4, 6, 12, 16), (1, 31), "The highest frequency that is kept."),
    RESOLUTION,
    metric="l2",
)


@cache
def _rays(size: int) -> tuple[FloatArray, IntArray]:
    """Return the radii (R,) along a ray from an image's centre, and each ray's pixels there."""
    angles = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)
    radii = np.arange(0.5, size / 2, 0.5)
    y, x = ((np.outer(f(angles), radii) + size / 2).astype(int) for f in (np.sin, np.cos))
    return radii, y * size + x


def silhouette(shape: Shape, frequencies: int, resolution: int) -> FloatArray:
    """Fourier descriptors of three silhouettes (Heczko, Keim, Saupe and Vranić)."""
    radii, pixels = _rays(resolution)
    inside = axis_views(shape, resolution)[::2].reshape(3, -1).take(pixels, axis=1) > 0
    outline = (inside * radii).max(axis=2)
    return np.sqrt(np.abs(np.fft.rfft(outline)[:, :frequencies]) / (_RAYS * resolution) + 1e-3)


SILHOUETTE = tunable(
    "silhouette",
    "Frequencies of the outline seen along each principal axis.",
    silhouette,
    lambda frequencies, **_: names("along {}, frequency {}", "xyz", range(frequencies)),
    Setting("frequencies", 50, (4, 8, 16, 32, 64), (1, 65), "Frequencies kept of each outline."),
    RESOLUTION,
    metric="l2",
)


def depth_gradients(shape: Shape, cells: int, directions: int, resolution: int) -> FloatArray:
    """Histograms of oriented gradients (Dalal and Triggs) of six depth images."""
    field = axis_gradients(shape, resolution)
    return unit_rows(gradient_histograms(field, cells, directions).ravel())


DEPTH_GRADIENTS = tunable(
    "depth-gradients",
    "Edge directions in a {cells}×{cells} grid over each of six depth images.",
    depth_gradients,
    lambda cells, directions, **_: names(
        "from {}, row {}, column {}, {:.0f}°",
        SIDES,
        cells,
        cells,
        np.arange(directions) * 360 / directions,
    ),
    Setting("cells", 4, (2, 3, 5, 6, 8), (2, 16), "Cells along each side of an image."),
    Setting("directions", 8, (4, 6, 12, 16, 24), (2, 72), "Bins for the direction of an edge."),
    RESOLUTION,
    metric="l2",
)
