"""Descriptors made of spherical harmonics over an equal-area grid of directions."""

from functools import cache

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ...extractor import names, tunable
from ...settings import Setting
from ..shape import Shape, coordinates

RINGS, SECTORS = 24, 48
DEGREES = 16
CELLS = RINGS * SECTORS
SHELLS, SHELL_REACH = 16, 2.5
_DEGREES = Setting("degrees", DEGREES, (4, 8, 12, 20, 24), (2, RINGS), "Degrees of the harmonics.")


def direction_cells(shape: Shape) -> IntArray:
    """Return the grid cell in which each sample lies, seen from the origin with y as the pole."""
    x, y, z = shape.shared(coordinates)
    ring = (y / np.maximum(shape.radii, 1e-9) + 1) * (RINGS / 2)
    # Half a sector's turn keeps the principal planes, where flat shapes lie, off the cell borders.
    sector = np.arctan2(z, x) * np.float32(SECTORS / 2 / np.pi) + (SECTORS + 0.5)
    ring = np.minimum(ring.astype(np.int32), RINGS - 1)
    return ring * SECTORS + sector.astype(np.int32) % SECTORS


@cache
def _harmonics(degrees: int) -> FloatArray:
    from scipy.special import sph_harm_y

    polar = np.arccos((np.arange(RINGS) + 0.5) * 2 / RINGS - 1).repeat(SECTORS)
    azimuth = np.tile(np.arange(SECTORS) * 2 * np.pi / SECTORS, RINGS)
    values = sph_harm_y(*np.tril_indices(degrees), polar[:, None], azimuth[:, None])
    return np.ascontiguousarray(values, np.complex64).view(np.float32)


def harmonic_magnitudes(functions: FloatArray, degrees: int) -> FloatArray:
    """Return the magnitude of each harmonic, by degree and order, of functions (..., CELLS)."""
    return np.abs((functions.astype(np.float32) @ _harmonics(degrees)).view(np.complex64))


def ray(shape: Shape, degrees: int, power: float) -> FloatArray:
    """Ray extents in spherical harmonics (Saupe and Vranić)."""
    extents = np.zeros(CELLS, np.float32)
    # Arrays from a cached kernel have a copy of the dtype, with which `at` is 30 times as slow.
    np.maximum.at(extents, shape.shared(direction_cells), shape.radii.view(np.float32))
    return unit_rows(harmonic_magnitudes(extents**2, degrees) ** power)


RAY = tunable(
    "ray",
    "How far the surface reaches in each direction, in spherical harmonics.",
    ray,
    lambda degrees, **_: tuple(map("degree {}, order {}".format, *np.tril_indices(degrees))),
    _DEGREES,
    Setting(
        "power",
        0.7,
        (0.2, 0.35, 0.5, 1.0, 1.5),
        (0.05, 3),
        "Lower gives weak, fine harmonics more weight.",
        0,
    ),
    metric="l2",
)


@cache
def _blur(shells: int) -> FloatArray:
    """Return the weight (shells, 2 shells) of each half of a shell in each shell."""
    return np.exp(-0.5 * np.subtract.outer(range(shells), (np.arange(2 * shells) - 0.5) / 2) ** 2)


@cache
def _by_degree(degrees: int) -> FloatArray:
    """Return each harmonic's weight in each degree. A positive order stands for two harmonics."""
    degree, order = np.tril_indices(degrees)
    return (degree[:, None] == np.arange(degrees)) * np.where(order > 0, 2.0, 1.0)[:, None]


def shell_harmonics(shape: Shape, shells: int, degrees: int) -> FloatArray:
    """Harmonic energies on concentric shells (Kazhdan, Funkhouser and Rusinkiewicz)."""
    half_shell = np.minimum(shape.radii * (2 * shells / SHELL_REACH), 2 * shells - 1)
    bins = half_shell.astype(np.int32) * CELLS + shape.shared(direction_cells)
    counts = np.bincount(bins, minlength=2 * shells * CELLS)
    density = np.sqrt(_blur(shells) @ counts.reshape(-1, CELLS) / len(shape.radii))
    energies = harmonic_magnitudes(density, degrees) ** 2 @ _by_degree(degrees)
    return (energies / energies.sum()) ** 0.25


SHELL_HARMONICS = tunable(
    "shell-harmonics",
    "Energy of each harmonic degree on concentric shells.",
    shell_harmonics,
    lambda shells, degrees: names("shell {}, degree {}", shells, range(degrees)),
    Setting("shells", SHELLS, (4, 8, 12, 24, 32), (2, 128), "The number of shells."),
    _DEGREES,
)
