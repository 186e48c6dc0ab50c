"""The uniformity score of Schreck, Keim and Panse, and its regression on a supervised score."""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray


def distance_histogram(distances: FloatArray, bins: int = 8) -> tuple[FloatArray, FloatArray]:
    """Return each bin's share, and the edges, which span the smallest to the largest distance."""
    low, high = distances.min(), distances.max()
    counts, edges = np.histogram(distances, bins, (low, max(high, low * (1 + 1e-6) + 1e-30)))
    return counts / counts.sum(), edges


def uniformity(distances: FloatArray, *, bins: int = 8) -> float:
    """Return the L1 distance from the histogram of `distances` to a flat one; lower is better."""
    return float(np.abs(distance_histogram(distances, bins)[0] - 1 / bins).sum())


@dataclass(frozen=True)
class ExponentialFit:
    """y = scale * exp(rate * x), by least squares on log y, where `r_squared` is measured too."""

    scale: float
    rate: float
    r_squared: float


def fit_exponential(x: FloatArray, y: FloatArray) -> ExponentialFit | None:
    """Return the fit of the paper's figure 2, or None with under three points or no spread."""
    x, logs = x[y > 0], np.log(y[y > 0])
    if len(x) < 3 or np.ptp(x) < 1e-9 or np.ptp(logs) < 1e-9:
        return None
    rate, intercept = np.polyfit(x, logs, 1)
    r_squared = float(np.corrcoef(x, logs)[0, 1] ** 2)
    return ExponentialFit(float(np.exp(intercept)), float(rate), r_squared)
