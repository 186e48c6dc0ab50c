"""Histograms and moments of points sampled on the surface."""

from functools import cache
from itertools import product

import numpy as np

from ....arrays import FloatArray, IntArray
from ....kernels import kernel
from ...extractor import names, tunable
from ...settings import Setting
from ..shape import Shape, coordinates

SHELL_COUNT, CORD_BINS = 32, 30
RADIUS_REACH = 3.0  # in mean radii; what lies beyond counts in the last bin
_BINS = Setting("bins", 64, (8, 16, 32, 128, 256), (2, 4096), "Bins of the histogram.")
_MOMENT_GAIN = 30  # before arcsinh: higher stops the longest axis's high powers from dominating


@kernel(fastmath=True)
def soft_histogram(values: FloatArray, bins: int, low: float, high: float) -> FloatArray:
    """Return the share of `values` in each bin. A value is split between the two nearest bins, so
    that the exact angles and lengths of man-made shapes cannot flip from bin to bin."""
    shares = np.zeros(bins + 1)
    for value in values:
        place = min(max((value - low) * (bins / (high - low)) - 0.5, 0.0), bins - 1.0)
        below = int(place)
        shares[below] += 1 - (place - below)
        shares[below + 1] += place - below
    return shares[:bins] / len(values)


def _partners(shape: Shape) -> FloatArray:
    """Return the coordinates (3, N) of a random other point for each point."""
    return shape.shared(coordinates).take(shape.shuffled, axis=1)


def d2(shape: Shape, bins: int) -> FloatArray:
    """D2 shape distribution (Osada, Funkhouser, Chazelle and Dobkin)."""
    chords = shape.shared(_partners) - shape.shared(coordinates)
    lengths = np.sqrt(np.einsum("ij,ij->j", chords, chords))
    return np.sqrt(soft_histogram(lengths, bins, 0.0, 4.5))


D2 = tunable(
    "d2",
    "Distances between random pairs of surface points.",
    d2,
    lambda bins: names("distance bin {}", bins),
    _BINS,
)


def a3(shape: Shape, bins: int) -> FloatArray:
    """A3 shape distribution (Osada, Funkhouser, Chazelle and Dobkin)."""
    points, others = shape.shared(coordinates), shape.shared(_partners)
    u, v = others - points, np.roll(others, 1, axis=1) - points
    lengths = np.sqrt(np.einsum("ij,ij->j", u, u) * np.einsum("ij,ij->j", v, v))
    cosines = np.einsum("ij,ij->j", u, v) / np.maximum(lengths, 1e-12)
    return np.sqrt(soft_histogram(np.arccos(np.clip(cosines, -1, 1)), bins, 0.0, np.pi))


A3 = tunable(
    "a3",
    "Angles between random triples of surface points.",
    a3,
    lambda bins: names("angle bin {}", bins),
    _BINS,
)


def shells(shape: Shape, bins: int, reach: float) -> FloatArray:
    """Shell histogram (Ankerst, Kastenmüller, Kriegel and Seidl)."""
    return np.sqrt(soft_histogram(shape.radii, bins, 0.0, reach))


SHELLS = tunable(
    "shells",
    "How much surface lies at each distance from the centre.",
    shells,
    lambda bins, **_: names("shell {}", bins),
    Setting("bins", SHELL_COUNT, (4, 8, 16, 64, 128), (2, 4096), "The number of shells."),
    Setting(
        "reach",
        RADIUS_REACH,
        (1.5, 2.0, 2.5, 4.0, 6.0),
        (0.5, 20),
        "The outermost shell, in mean radii.",
        0,
    ),
)


def cords(shape: Shape, bins: int) -> FloatArray:
    """Cords, the rays from the centre to the surface (Paquet and Rioux)."""
    radii = np.maximum(shape.radii[:16384], 1e-9)
    angles = np.arccos(np.minimum(np.abs(shape.shared(coordinates)[:, :16384]) / radii, 1))
    by_axis = [soft_histogram(row, bins, 0.0, np.pi / 2) for row in angles]
    return np.sqrt([*by_axis, soft_histogram(radii, bins, 0.0, RADIUS_REACH)])


CORDS = tunable(
    "cords",
    "Lengths of rays from the centre, and their angles to the axes.",
    cords,
    lambda bins: names("{} bin {}", ("angle to x", "angle to y", "angle to z", "length"), bins),
    Setting("bins", CORD_BINS, (4, 8, 15, 60, 120), (2, 4096), "Bins of each histogram."),
)


@cache
def _exponents(order: int) -> IntArray:
    return np.array([p for p in product(range(order + 1), repeat=3) if 2 <= sum(p) <= order])


def moments(shape: Shape, order: int) -> FloatArray:
    """Statistical moments of the surface (Elad, Tal and Ar)."""
    points, count = shape.shared(coordinates)[:, :8192], order + 1
    powers = np.ones((count, *points.shape), np.float32)
    for power in range(1, count):
        powers[power] = powers[power - 1] * points
    plane = (powers[:, None, 0] * powers[None, :, 1]).reshape(count**2, -1)
    sums = (plane @ powers[:, 2].T).reshape(count, count, count)
    return np.arcsinh(sums[*_exponents(order).T] / points.shape[1] * _MOMENT_GAIN)


MOMENTS = tunable(
    "moments",
    "Moments of order 2 to {order} along the principal axes.",
    moments,
    lambda order: tuple(f"x^{i} y^{j} z^{k}" for i, j, k in _exponents(order)),
    Setting("order", 5, (2, 3, 4, 6, 8), (2, 12), "The highest order of a moment."),
)
