"""A Gaussian RBF network that extends an embedding from its samples to the whole space."""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray, sample_rows
from ...progress import SILENT, Progress
from ..distances.neighbours import squared_distances


@dataclass(frozen=True, eq=False)
class RbfNetwork:
    """Its arrays are float64, because wide kernels are similar and their weights nearly cancel."""

    centres: FloatArray
    sigma: float
    weights: FloatArray

    def apply(self, points: FloatArray) -> FloatArray:
        return (_kernel(points, self.centres, self.sigma) @ self.weights).astype(np.float32)


def _kernel(points: FloatArray, centres: FloatArray, sigma: float) -> FloatArray:
    squares = squared_distances(points.astype(np.float64), centres)
    squares *= -0.5 / sigma**2
    return np.exp(squares, out=squares)


def fit_rbf(
    samples: FloatArray,
    targets: FloatArray,
    *,
    bandwidth: float,
    ridge: float,
    progress: Progress = SILENT,
) -> RbfNetwork:
    """Fit one unit a sample, `bandwidth` times as wide as the median distance between samples."""
    centres = samples.astype(np.float64)
    subset = centres[sample_rows(len(centres), 500)]
    squares = squared_distances(subset, subset)[np.triu_indices(len(subset), 1)]
    sigma = bandwidth * float(np.sqrt(np.median(squares)))
    kernel = _kernel(centres, centres, sigma)
    kernel[np.diag_indices_from(kernel)] += ridge
    return RbfNetwork(centres, sigma, progress.wait_for(np.linalg.solve, kernel, targets))
