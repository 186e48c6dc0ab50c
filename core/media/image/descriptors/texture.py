"""Edges and texture: oriented gradients, local binary patterns and Gabor energy."""

from functools import cache

import numpy as np

from ....arrays import FloatArray
from ...extractor import centred_extractor, names
from ..picture import Picture

_SIZE, _MARGIN = 48, 8  # in pixels
_GRID = 4
_WAVELENGTHS = (3, 6, 12)
_DIRECTIONS = 8
_RADIAL, _ANGULAR = 2.5, 7  # higher makes a Gabor filter more selective, but less local
_PATTERNS = 59


def _hog(picture: Picture) -> FloatArray:
    """Dalal and Triggs's histograms of oriented gradients."""
    from skimage.feature import hog

    return hog(picture.grey(72), 9, (12, 12), (2, 2))


HOG = centred_extractor(
    "hog",
    "The directions of edges in a 6 × 6 grid.",
    _hog,
    names("block {}.{}, cell {}.{}, {}°", 5, 5, 2, 2, range(10, 180, 20)),
)


def _lbp(picture: Picture) -> FloatArray:
    from skimage.feature import local_binary_pattern

    grey = np.rint(picture.grey(_SIZE) * 63).astype(np.uint8)  # finer steps would count noise
    patterns = local_binary_pattern(grey, 8, 1, "nri_uniform").astype(int)
    half = np.arange(_SIZE) * 2 // _SIZE
    quarters = 2 * half[:, None] + half
    counts = np.bincount((quarters * _PATTERNS + patterns).ravel(), minlength=4 * _PATTERNS)
    return np.sqrt(counts / counts.sum())


@cache
def _gabor_filters() -> FloatArray:
    """Return the filters in the frequency domain, one for each wavelength and direction."""
    down, across = np.meshgrid(*[np.fft.fftfreq(_SIZE + 2 * _MARGIN)] * 2, indexing="ij")
    frequency, angle = np.hypot(down, across) + 1e-9, np.arctan2(down, across)
    directions = np.arange(_DIRECTIONS)[:, None, None] * np.pi / _DIRECTIONS
    angular = _ANGULAR * np.angle(np.exp(1j * (angle - directions))) ** 2
    bands = [np.exp(-_RADIAL * np.log(frequency * each) ** 2 - angular) for each in _WAVELENGTHS]
    return np.concatenate(bands).astype(np.float32)


def _gist(picture: Picture) -> FloatArray:
    from scipy.fft import fft2, ifft2

    spectrum = fft2(np.pad(picture.grey(_SIZE), _MARGIN, "symmetric"))
    inner = slice(_MARGIN, -_MARGIN)
    side = _SIZE // _GRID
    energy = np.abs(ifft2(spectrum * _gabor_filters(), overwrite_x=True)[:, inner, inner])
    cells = energy.reshape(-1, _GRID, side, _GRID, side).sum(axis=2).sum(axis=3) / side**2
    return np.sqrt(cells / (cells.mean(axis=0) + 0.5 * cells.mean() + 1e-4))


LBP = centred_extractor(
    "lbp",
    "Local binary patterns: the fine texture of each quarter.",
    _lbp,
    names("quarter {}, pattern {}", 4, _PATTERNS),
)
GIST = centred_extractor(
    "gist",
    "The strength of stripes of each width and direction in a 4 × 4 grid.",
    _gist,
    names("{} px, direction {}, row {}, column {}", _WAVELENGTHS, _DIRECTIONS, _GRID, _GRID),
)
