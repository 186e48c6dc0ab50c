"""Edges and texture: oriented gradients, local binary patterns and Gabor energy."""

from functools import cache

import numpy as np

from ....arrays import FloatArray
from ...extractor import centred_tunable, names
from ...settings import Setting
from ..picture import Picture

_SIZE, _MARGIN = 48, 8  # in pixels
_WAVELENGTHS = (3, 6, 12)
_RADIAL, _ANGULAR = 2.5, 7  # higher makes a Gabor filter more selective, but less local
_PATTERNS = 59


def _hog(picture: Picture, cells: int, directions: int) -> FloatArray:
    """Dalal and Triggs's histograms of oriented gradients."""
    from skimage.feature import hog

    return hog(picture.grey(12 * cells), directions, (12, 12), (2, 2))


HOG = centred_tunable(
    "hog",
    "The directions of edges in a {cells} × {cells} grid.",
    _hog,
    lambda cells, directions: names(
        "block {}.{}, cell {}.{}, {:.0f}°",
        cells - 1,
        cells - 1,
        2,
        2,
        (np.arange(directions) + 0.5) * 180 / directions,
    ),
    Setting("cells", 6, (2, 3, 4, 8, 10), (2, 24), "Cells of 12 pixels along each side."),
    Setting("directions", 9, (3, 4, 6, 12, 18), (2, 60), "Bins for the direction of an edge."),
)


def _lbp(picture: Picture, resolution: int, cells: int, radius: int) -> FloatArray:
    from skimage.feature import local_binary_pattern

    grey = np.rint(picture.grey(resolution) * 63).astype(np.uint8)  # finer steps count noise
    patterns = local_binary_pattern(grey, 8, radius, "nri_uniform").astype(int)
    lines = np.arange(resolution) * cells // resolution
    places = cells * lines[:, None] + lines
    counts = np.bincount((places * _PATTERNS + patterns).ravel(), minlength=cells**2 * _PATTERNS)
    return np.sqrt(counts / counts.sum())


@cache
def _gabor_filters(size: int, count: int) -> FloatArray:
    """Return the filters in the frequency domain, one for each wavelength and direction."""
    down, across = np.meshgrid(*[np.fft.fftfreq(size + 2 * _MARGIN)] * 2, indexing="ij")
    frequency, angle = np.hypot(down, across) + 1e-9, np.arctan2(down, across)
    directions = np.arange(count)[:, None, None] * np.pi / count
    angular = _ANGULAR * np.angle(np.exp(1j * (angle - directions))) ** 2
    bands = [np.exp(-_RADIAL * np.log(frequency * each) ** 2 - angular) for each in _WAVELENGTHS]
    return np.concatenate(bands).astype(np.float32)


def _gist(picture: Picture, cells: int, directions: int) -> FloatArray:
    from scipy.fft import fft2, ifft2

    side = round(_SIZE / cells)
    spectrum = fft2(np.pad(picture.grey(side * cells), _MARGIN, "symmetric"))
    inner, filters = slice(_MARGIN, -_MARGIN), _gabor_filters(side * cells, directions)
    energy = np.abs(ifft2(spectrum * filters, overwrite_x=True)[:, inner, inner])
    means = energy.reshape(-1, cells, side, cells, side).sum(axis=2).sum(axis=3) / side**2
    return np.sqrt(means / (means.mean(axis=0) + 0.5 * means.mean() + 1e-4))


LBP = centred_tunable(
    "lbp",
    "Local binary patterns: the fine texture of each quarter.",
    _lbp,
    lambda cells, **_: names(
        "{} {}, pattern {}", ["quarter" if cells == 2 else "cell"], cells**2, _PATTERNS
    ),
    Setting("resolution", _SIZE, (24, 32, 64, 96, 128), (16, 448), "Pixels along each side."),
    Setting("cells", 2, (1, 3, 4, 5, 6), (1, 16), "Cells along each side, in place of quarters."),
    Setting("radius", 1, (2, 3, 4, 5, 6), (1, 16), "Pixels from a pattern's centre to its ring."),
)
GIST = centred_tunable(
    "gist",
    "The strength of stripes of each width and direction in a {cells} × {cells} grid.",
    _gist,
    lambda cells, directions: names(
        "{} px, direction {}, row {}, column {}", _WAVELENGTHS, directions, cells, cells
    ),
    Setting("cells", 4, (1, 2, 3, 6, 8), (1, 24), "Cells along each side."),
    Setting("directions", 8, (2, 4, 6, 12, 16), (2, 48), "Directions of the stripes."),
)
