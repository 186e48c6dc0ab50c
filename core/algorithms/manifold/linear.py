"""Principal axes, and the linear step with which learning and fusion begin."""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray, sample_rows, unit_rows
from ...errors import ShapescopeError
from ...progress import SILENT, Progress
from ..distances.axes import principal_axes
from ..distances.metric import NARROW, Metric

FIT_ROWS = 4000
_MIN_DEVIATION = 0.01  # of the largest; limits how far whitening amplifies noise


def is_histogram(vectors: FloatArray) -> bool:
    """Return whether the rows are histograms, whose square roots suit Euclidean methods better."""
    sums = vectors.sum(axis=1, dtype=np.float64)
    total = np.median(sums)
    if vectors.dtype.kind != "f" or vectors.shape[1] <= 2 or not 1e-12 < total < 1e6:
        return False
    normalised = (np.abs(sums - total) < 0.005 * total) & (vectors.min(axis=1) >= 0)
    return bool(normalised.mean() > 0.95)


def directions(points: FloatArray) -> FloatArray:
    """Return wide rows at unit length: in many dimensions, direction says more than length."""
    return unit_rows(points) if points.shape[1] > NARROW else points


@dataclass(frozen=True, eq=False)
class Linear:
    """Maps vectors to centred Euclidean coordinates, on principal `axes` if there are any."""

    metric: Metric
    root: bool
    mean: FloatArray
    axes: FloatArray | None

    def apply(self, vectors: FloatArray) -> FloatArray:
        points = _coordinates(vectors, self.metric, self.root) - self.mean
        return points if self.axes is None else points @ self.axes

    def directions(self, vectors: FloatArray) -> FloatArray:
        return directions(self.apply(vectors))


def _coordinates(vectors: FloatArray, metric: Metric, root: bool) -> FloatArray:
    if root:
        return np.sqrt(np.maximum(metric.clip(vectors), 0)).astype(np.float32)
    return metric.apply(vectors)


def fit_linear(
    vectors: FloatArray,
    metric: Metric,
    *,
    dimensions: int | None = None,
    whitening: float = 0.0,
    even_axes: float = np.inf,
    progress: Progress = SILENT,
) -> Linear:
    """Fit the linear step. `whitening` runs from 0 (keep each axis's spread) to 1 (equalise them).

    It is reduced in proportion if the variance is already spread over more than `even_axes` axes.
    """
    sample = vectors[sample_rows(len(vectors), min(FIT_ROWS, 200_000_000 // vectors.shape[1]))]
    if (sample == sample[0]).all():
        raise ShapescopeError("All items have the same vector in this space; choose another space.")
    root = metric.scaling in ("balanced", "none") and is_histogram(sample)
    points = _coordinates(sample, metric, root)
    mean = points.mean(axis=0, dtype=np.float64).astype(np.float32)
    if dimensions is None:
        return Linear(metric, root, mean, None)
    axes, deviations = principal_axes(points - mean, dimensions, progress=progress)
    shares = np.square(deviations) / (np.square(deviations).sum() or 1)
    whitening *= min(1, even_axes * np.square(shares).sum())
    gains = np.maximum(deviations / deviations.max(initial=0), _MIN_DEVIATION) ** -whitening
    return Linear(metric, root, mean, (axes * gains).astype(np.float32))
