"""Storing points in fewer bytes: as 8-bit integers, as single bits, or packed by a codebook."""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray
from .metric import Metric
from .pairwise import HAMMING

BITS = {"float32": 32, "int8": 8, "bits": 1}
PACKED = "packed"  # whole codes, whose bytes stand for no single components
PRECISIONS = (*BITS, PACKED)


@dataclass(frozen=True, eq=False)
class Encoding:
    """Vectors go through `metric`, less `centre`, and are then kept with that `precision`.

    For int8 they are multiplied by `scale` first. Bits are signs, packed as `numpy.packbits` does.
    Packed codes are made by the metric's codebook.
    """

    metric: Metric
    precision: str
    centre: FloatArray
    scale: float

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS or (self.precision == PACKED) != bool(
            self.metric.codebook
        ):
            raise ValueError("unknown precision")

    @property
    def measure(self) -> Metric:
        """What compares the codes."""
        if self.precision == PACKED:
            return self.metric
        return Metric(HAMMING if self.precision == "bits" else self.metric.name)

    def apply(self, vectors: FloatArray) -> np.ndarray:
        points = self.metric.apply(vectors) - self.centre
        if self.metric.codebook:
            return self.metric.codebook.encode(points, vectors)
        if self.precision == "bits":
            return np.packbits(points > 0, axis=1)
        if self.precision == "int8":
            return np.clip(np.rint(points * np.float32(self.scale)), -127, 127).astype(np.int8)
        return points

    def apply_to_query(self, vectors: FloatArray) -> FloatArray:
        """Return floats on the scale of the codes. Rounding a query would save nothing."""
        if self.precision == PACKED:
            return vectors
        points = self.metric.apply(vectors) - self.centre
        if self.precision == "bits":  # 0 and 1 stand for a value of the mean size
            return 0.5 + points / np.maximum(2 * np.abs(points).mean(axis=1, keepdims=True), 1e-30)
        return points * np.float32(self.scale) if self.precision == "int8" else points


def fit_encoding(sample: FloatArray, metric: Metric, precision: str) -> Encoding:
    """Bits part each component at its median. Integers clip the rarest values, to keep the rest."""
    points = metric.apply(sample)
    centre = np.median(points, axis=0)
    if precision == "float32" or (precision == "int8" and metric.name == "cosine"):
        centre = np.zeros_like(centre)  # an angle would not survive a shift
    reach = float(np.quantile(np.abs(points - centre).max(axis=1), 0.99))
    return Encoding(metric, precision, centre, 127 / reach if reach > 1e-30 else 1.0)
