"""Descriptors made of spherical harmonics over an equal-area grid of directions."""

from functools import cache

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ...extractor import Extractor, names
from ..shape import Shape

RINGS, SECTORS = 24, 48
DEGREES = 16
CELLS = RINGS * SECTORS
DEGREE, ORDER = np.tril_indices(DEGREES)
_RAY_POWER = 0.7  # lower gives the weak, fine harmonics more weight, and their noise with it
SHELLS, SHELL_REACH = 16, 2.5
# A harmonic of positive order stands for its negative twin as well.
_BY_DEGREE = (DEGREE[:, None] == np.arange(DEGREES)) * np.where(ORDER > 0, 2.0, 1.0)[:, None]
_BLUR = np.exp(-0.5 * np.subtract.outer(range(SHELLS), (np.arange(2 * SHELLS) - 0.5) / 2) ** 2)


def direction_cells(shape: Shape) -> IntArray:
    """Return the grid cell in which each sample lies, seen from the origin with y as the pole."""
    x, y, z = shape.points.T
    ring = (y / np.maximum(shape.radii, 1e-9) + 1) * (RINGS / 2)
    # Half a sector's turn keeps the principal planes, where flat shapes lie, off the cell borders.
    sector = np.arctan2(z.copy(), x.copy()) * np.float32(SECTORS / 2 / np.pi) + (SECTORS + 0.5)
    ring = np.minimum(ring.astype(np.int32), RINGS - 1)
    return ring * SECTORS + sector.astype(np.int32) % SECTORS


@cache
def _harmonics() -> FloatArray:
    from scipy.special import sph_harm_y

    polar = np.arccos((np.arange(RINGS) + 0.5) * 2 / RINGS - 1).repeat(SECTORS)
    azimuth = np.tile(np.arange(SECTORS) * 2 * np.pi / SECTORS, RINGS)
    values = sph_harm_y(DEGREE, ORDER, polar[:, None], azimuth[:, None])
    return np.ascontiguousarray(values, np.complex64).view(np.float32)


def harmonic_magnitudes(functions: FloatArray) -> FloatArray:
    """Return the magnitude of each harmonic (`DEGREE`, `ORDER`) of functions (..., CELLS)."""
    return np.abs((functions.astype(np.float32) @ _harmonics()).view(np.complex64))


def ray(shape: Shape) -> FloatArray:
    """Ray extents in spherical harmonics (Saupe and Vranić)."""
    extents = np.zeros(CELLS, np.float32)
    np.maximum.at(extents, shape.shared(direction_cells), shape.radii)
    return unit_rows(harmonic_magnitudes(extents**2) ** _RAY_POWER)


RAY = Extractor(
    "ray",
    "How far the surface reaches in each direction, in spherical harmonics.",
    ray,
    tuple(f"degree {degree}, order {order}" for degree, order in zip(DEGREE, ORDER)),
    metric="l2",
)


def shell_harmonics(shape: Shape) -> FloatArray:
    """Harmonic energies on concentric shells (Kazhdan, Funkhouser and Rusinkiewicz)."""
    half_shell = np.minimum(shape.radii * (2 * SHELLS / SHELL_REACH), 2 * SHELLS - 1).astype(
        np.int32
    )
    bins = half_shell * CELLS + shape.shared(direction_cells)
    counts = np.bincount(bins, minlength=2 * SHELLS * CELLS)
    density = np.sqrt(_BLUR @ counts.reshape(-1, CELLS) / len(shape.radii))
    energies = harmonic_magnitudes(density) ** 2 @ _BY_DEGREE
    return (energies / energies.sum()) ** 0.25


SHELL_HARMONICS = Extractor(
    "shell-harmonics",
    "Energy of each harmonic degree on concentric shells.",
    shell_harmonics,
    names("shell {}, degree {}", SHELLS, range(DEGREES)),
)
