"""How a space measures: its metric, and the scaling of its components."""

from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, blocks, unit_rows
from ..errors import ShapescopeError
from .distances import check_metric

SCALINGS = ("balanced", "standard", "none")
_SPREAD_CAP = 4.0


@dataclass(frozen=True, eq=False)
class Gauge:
    """Distances are measured between `(vectors - offset) * factors`, where those are given."""

    metric: str
    scaling: str = "none"
    offset: FloatArray | None = None
    factors: FloatArray | None = None

    @property
    def is_identity(self) -> bool:
        return self.metric != "cosine" and self.offset is None and self.factors is None

    def apply(self, vectors: FloatArray) -> FloatArray:
        points: FloatArray = np.asarray(vectors, np.float32)
        if self.offset is not None:
            points = points - self.offset
        if self.factors is not None:
            points = points * self.factors
        return unit_rows(points) if self.metric == "cosine" else points


def column_statistics(vectors: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each column's mean and standard deviation, in float64. A constant column's is exactly 0."""
    first = vectors[0].astype(np.float64)
    sums, squares = np.zeros_like(first), np.zeros_like(first)
    for block in blocks(*vectors.shape):
        shifted = vectors[block] - first
        sums += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    mean = sums / len(vectors)
    return first + mean, np.sqrt(np.maximum(squares / len(vectors) - mean**2, 0))


def fit_gauge(vectors: FloatArray, metric: str, scaling: str) -> Gauge:
    """`standard` gives every column the same spread. `balanced` only shrinks the columns whose
    spread is over four times the median, so ordinary embeddings and histograms keep their shape."""
    metric, scaling = check_metric(metric), scaling.lower()
    if scaling not in SCALINGS:
        raise ShapescopeError(f"There is no scaling '{scaling}'; choose {', '.join(SCALINGS)}.")
    mean, spread = column_statistics(vectors)
    varies = spread > 0
    factors = np.ones_like(spread)
    if scaling == "standard":
        factors[varies] = 1 / spread[varies]
    elif scaling == "balanced" and varies.any():
        cap = _SPREAD_CAP * np.quantile(spread[varies], 0.5, method="lower")
        factors[varies] = np.minimum(1, cap / spread[varies])
    widest = (spread * factors).max()
    if widest and not 1e-12 < widest < 1e12:  # squares would leave the range of float32
        factors /= widest
    return Gauge(
        metric,
        scaling,
        mean.astype(np.float32) if scaling == "standard" else None,
        None if (factors == 1).all() else factors.astype(np.float32),
    )
