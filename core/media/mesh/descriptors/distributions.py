"""Histograms and moments of points sampled on the surface."""

from itertools import product

import numpy as np

from ....arrays import FloatArray
from ....kernels import kernel
from ...extractor import Extractor, names
from ..shape import Shape

SHELL_COUNT, CORD_BINS = 32, 30
RADIUS_REACH = 3.0  # in mean radii; what lies beyond counts in the last bin
_POWERS = np.array([p for p in product(range(6), repeat=3) if 2 <= sum(p) <= 5])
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


def d2(shape: Shape) -> FloatArray:
    """D2 shape distribution (Osada, Funkhouser, Chazelle and Dobkin)."""
    chords = shape.points - shape.points.take(shape.shuffled, axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->i", chords, chords))
    return np.sqrt(soft_histogram(lengths, 64, 0.0, 4.5))


D2 = Extractor(
    "d2", "Distances between random pairs of surface points.", d2, names("distance bin {}", 64)
)


def a3(shape: Shape) -> FloatArray:
    """A3 shape distribution (Osada, Funkhouser, Chazelle and Dobkin)."""
    others = shape.points.take(shape.shuffled, axis=0)
    u, v = others - shape.points, np.roll(others, 1, axis=0) - shape.points
    lengths = np.sqrt(np.einsum("ij,ij->i", u, u) * np.einsum("ij,ij->i", v, v))
    cosines = np.einsum("ij,ij->i", u, v) / np.maximum(lengths, 1e-12)
    return np.sqrt(soft_histogram(np.arccos(np.clip(cosines, -1, 1)), 64, 0.0, np.pi))


A3 = Extractor(
    "a3", "Angles between random triples of surface points.", a3, names("angle bin {}", 64)
)


def shells(shape: Shape) -> FloatArray:
    """Shell histogram (Ankerst, Kastenmüller, Kriegel and Seidl)."""
    return np.sqrt(soft_histogram(shape.radii, SHELL_COUNT, 0.0, RADIUS_REACH))


SHELLS = Extractor(
    "shells",
    "How much surface lies at each distance from the centre.",
    shells,
    names("shell {}", SHELL_COUNT),
)


def cords(shape: Shape) -> FloatArray:
    """Cords, the rays from the centre to the surface (Paquet and Rioux)."""
    radii = np.maximum(shape.radii[:16384], 1e-9)
    angles = np.arccos(np.minimum(np.abs(shape.points[:16384].T.copy()) / radii, 1))
    by_axis = [soft_histogram(row, CORD_BINS, 0.0, np.pi / 2) for row in angles]
    return np.sqrt([*by_axis, soft_histogram(radii, CORD_BINS, 0.0, RADIUS_REACH)])


CORDS = Extractor(
    "cords",
    "Lengths of rays from the centre, and their angles to the axes.",
    cords,
    names("{} bin {}", ("angle to x", "angle to y", "angle to z", "length"), CORD_BINS),
)


def moments(shape: Shape) -> FloatArray:
    """Statistical moments of the surface (Elad, Tal and Ar)."""
    points = shape.points[:8192].T
    powers = np.ones((6, *points.shape), np.float32)
    for power in range(1, 6):
        powers[power] = powers[power - 1] * points
    plane = (powers[:, None, 0] * powers[None, :, 1]).reshape(36, -1)
    values = (plane @ powers[:, 2].T).reshape(6, 6, 6)[*_POWERS.T] / points.shape[1]
    return np.arcsinh(values * _MOMENT_GAIN)


MOMENTS = Extractor(
    "moments",
    "Moments of order 2 to 5 along the principal axes.",
    moments,
    tuple(f"x^{i} y^{j} z^{k}" for i, j, k in _POWERS),
)
