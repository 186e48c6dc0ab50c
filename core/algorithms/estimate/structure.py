"""Excess structure: a space's cohesion, less that of random data with the same statistics."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...arrays import FloatArray, IntArray, blocks
from ..distances.cohesion import cohesion, scales
from ..distances.pairwise import neighbour_lists

_CHANCE_MARGIN = 0.01  # in cohesion: higher rejects more noise, but also more weak structure


@dataclass(frozen=True, eq=False)
class Structure:
    """Each row's `cohesion`, and the mean cohesion of two null models of its space.

    The `gaussian` null has the space's covariance, which removes the ease with which few dimensions
    cohere. The `copula` null has each component's own values too, which removes what comes from
    sparse or skewed components alone.
    """

    cohesion: FloatArray
    gaussian: float
    copula: float

    @property
    def excess(self) -> FloatArray:
        return self.cohesion - (self.gaussian + self.copula) / 2

    @property
    def beats_chance(self) -> bool:
        # Neighbours share their triangles, so only some of the rows count as independent.
        error = self.cohesion.std() * np.sqrt(8 / len(self.cohesion))
        excess = self.cohesion.mean() - max(self.gaussian, self.copula)
        return bool(excess > _CHANCE_MARGIN + 2 * error)


def measure_structure(points: FloatArray, neighbours: IntArray, *, by_angle: bool) -> Structure:
    """Return the cohesion of `neighbours` (N, at least the largest scale) and of both nulls."""
    rows, width = points.shape
    gaussian = np.zeros((rows, rows), np.float32)
    copula = np.zeros((rows, rows), np.float32)
    for columns in blocks(width, rows):
        values = np.ascontiguousarray((points[:, columns] - points[:, columns].mean(axis=0)).T)
        mixed = values @ _mixer(rows)
        gaussian += mixed.T @ mixed
        np.put_along_axis(mixed, np.argsort(mixed, axis=1), np.sort(values, axis=1), axis=1)
        copula += mixed.T @ mixed
    return Structure(
        cohesion(neighbours), _null_cohesion(gaussian, by_angle), _null_cohesion(copula, by_angle)
    )


@lru_cache(1)
def _mixer(rows: int) -> FloatArray:
    """Return a matrix that mixes centred rows into Gaussian ones of the same covariance."""
    return np.random.default_rng(0).standard_normal((rows, rows), np.float32) / rows**0.5


def _null_cohesion(gram: FloatArray, by_angle: bool) -> float:
    """Return the mean cohesion of the points that have this Gram matrix, which is overwritten."""
    squares = gram.diagonal().copy()
    if by_angle:
        gram /= -np.sqrt(squares + 1e-30)
    else:
        gram *= -2
        gram += squares
    return float(cohesion(neighbour_lists(gram, max(scales(len(gram))), seed=0)).mean())
