"""A space's distance function, and the scaling that is applied to its vectors first."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ... import parallel
from ...arrays import FloatArray, sample_rows, unit_rows
from ...errors import ShapescopeError
from ...progress import SILENT
from .codebook import Codebook
from .cohesion import cohesion, scales
from .outliers import ordinary_range, zero_rows
from .pairwise import HAMMING, METRICS, check_metric, neighbour_lists

SCALINGS = ("centred", "balanced", "standard", "none")
NARROW = 16  # up to this many components, a vector's length says as much as its direction
_SPREAD_CAP = 4.0  # in median deviations: lower evens components out, higher keeps their weights
_CLEAR_GAIN = 1.01  # in cohesion: a smaller gain over the default scaling may be sampling noise
_KEPT_VARIANCE = 0.5  # if unit length keeps less than this share, lengths carry the information
_TRIAL_ROWS, _FEWEST_TRIAL_ROWS = 800, 100
_ALL_ROWS, _CHOOSING_ROWS = 5000, 1000
_FIT_VALUES = 4_000_000


class MetricChoice(NamedTuple):
    """What a user chooses of a metric. The rest is fitted."""

    name: str
    scaling: str


@dataclass(frozen=True, eq=False)
class Metric:
    """The distance `name`, and the optional steps that turn vectors into the points it measures.

    Values are clipped to the `limits` (2, D), replaced by their square `roots`, and turned into
    `(values - offset) * factors`. With a `centre`, rows are then brought to unit length and it is
    taken from them.

    Rows of bytes are unpacked instead: as bits, or by the `codebook`. An outside query stays in
    floats, with a value for each component.
    """

    name: str
    scaling: str = "none"
    offset: FloatArray | None = None
    factors: FloatArray | None = None
    limits: FloatArray | None = None
    roots: bool = False
    centre: FloatArray | None = None
    codebook: Codebook | None = None

    def __post_init__(self) -> None:
        if self.name not in (*METRICS, HAMMING):
            raise ValueError("unknown metric")

    @property
    def choice(self) -> MetricChoice:
        return MetricChoice(self.name, self.scaling)

    @property
    def is_identity(self) -> bool:
        steps = (self.offset, self.factors, self.limits, self.centre, self.codebook)
        return self.name in ("l1", "l2") and not self.roots and all(s is None for s in steps)

    @property
    def exact(self) -> "Metric":
        """The metric for queries, which leaves unscaled values unclipped; fits do clip them."""
        if self.scaling == "none" and self.limits is not None:
            return replace(self, limits=None)
        return self

    @property
    def uncentred(self) -> "Metric":
        """Plain cosine in the place of a scaled one; any other metric is itself."""
        if self.codebook:
            centred = self.codebook.stretches is not None
            return Metric("cosine", codebook=self.codebook.plain) if centred else self
        if self.name != "cosine" or self.scaling == "none" or self.roots:
            return self
        return Metric("cosine")

    def clip(self, vectors: FloatArray) -> FloatArray:
        return vectors if self.limits is None else np.clip(vectors, *self.limits)

    def scale(self, vectors: FloatArray) -> FloatArray:
        """Apply the steps that treat each component on its own."""
        if self.name == HAMMING and vectors.dtype == np.uint8:
            return np.unpackbits(vectors.view(np.uint8), axis=1).astype(np.float32)
        points = self.clip(vectors.astype(np.float32) if vectors.dtype.kind == "i" else vectors)
        if self.roots:
            points = np.sqrt(np.maximum(points, 0))
        if self.offset is not None:
            points = points - self.offset
        if self.factors is not None:
            points = points * self.factors
        if points.dtype != np.float32:
            points = np.clip(points, -1e30, 1e30).astype(np.float32)
        return points

    def apply(self, vectors: FloatArray) -> FloatArray:
        if self.codebook and vectors.shape[1] == self.codebook.bytes:
            points = self.codebook.decode(np.nan_to_num(vectors).astype(np.uint8))
            return unit_rows(points) if self.name == "cosine" else points
        points = self.scale(vectors)
        if self.centre is not None:
            points = unit_rows(points) - self.centre
        if self.name == "cosine":
            points = unit_rows(points)
            points[zero_rows(vectors)] = 0  # centring must not give them a direction
        return points

    def describe(self) -> str:
        if self.name == HAMMING:
            return "the number of bits that differ"
        words = ["cosine distance" if self.name == "cosine" else self.name.upper()]
        if self.codebook:
            words.append("of packed codes")
        if self.roots:
            words.append("of square roots")
        if self.scaling == "none":
            return " ".join([*words, "without scaling"])
        scaling = "standardised" if self.scaling == "standard" else self.scaling
        return f"{' '.join(words)}, {scaling}"


def fit_metric(
    vectors: FloatArray, distance: str | None = None, scaling: str | None = None
) -> Metric:
    """Return a metric fitted to `vectors`. docs/methods/descriptors.md says how None is chosen."""
    distance = distance and check_metric(distance)
    if scaling and scaling.lower() not in SCALINGS:
        raise ShapescopeError(f"There is no scaling '{scaling}'; choose {', '.join(SCALINGS)}.")
    limits = ordinary_range(vectors)
    choosing = not (distance or scaling) and len(vectors) > _ALL_ROWS
    sample = _fitting_sample(vectors, limits, _CHOOSING_ROWS if choosing else _ALL_ROWS)
    default = ["balanced"] if distance or scaling else _likely_scalings(sample)
    candidates = []
    for each in [scaling.lower()] if scaling else default:
        by_angle = each in ("centred", "standard") and sample.shape[1] > NARROW
        wanted = Metric(distance or ("cosine" if by_angle else "l1"), each, limits=limits)
        candidates += _fitted(wanted, sample, vectors.dtype)
    return _most_cohesive(candidates, sample)


def _fitted(metric: Metric, sample: FloatArray, dtype: np.dtype) -> list[Metric]:
    """Return `metric` with its steps fitted; two variants if it can be centred in two ways."""
    roots = metric.scaling == "centred" and _is_skewed(sample)
    values = np.sqrt(sample) if roots else sample
    mean, spread = _mean_and_spread(values)
    factors = _factors(spread, metric.scaling)
    precision = dtype if 1e-30 < factors.min() <= factors.max() < 1e30 else np.float64
    kept = None if (factors == 1).all() else factors.astype(precision)
    metric = replace(metric, factors=kept, roots=roots)
    # L1 and L2 do not see a shift, and it saves the digits of values such as 1e9 plus a little.
    far_from_zero = metric.name != "cosine" and dtype == np.float64
    if metric.scaling not in ("centred", "standard") and not far_from_zero:
        return [metric]
    shifted = replace(metric, offset=mean.astype(precision))
    centred_cosine = metric.scaling == "centred" and metric.name == "cosine"
    if centred_cosine and _length_is_minor(values * factors):
        return [with_centre(metric, sample), shifted]
    return [shifted]


def _most_cohesive(candidates: list[Metric], sample: FloatArray) -> Metric:
    """Return the cosine metric with the most cohesion. A later one must be clearly better."""
    best, highest = candidates[0], 0.0
    if len(candidates) == 1 or len(sample) < _FEWEST_TRIAL_ROWS:
        return best
    rows = sample[sample_rows(len(sample), _TRIAL_ROWS)]

    def trial(metric: Metric) -> float:
        points = metric.apply(rows)
        neighbours = neighbour_lists(-(points @ points.T), max(scales(len(rows))), seed=0)
        return float(cohesion(neighbours).mean())

    for metric, score in zip(candidates, parallel.spread(trial, candidates, SILENT)):
        if score > _CLEAR_GAIN * highest:
            best, highest = metric, score
    return best


def with_centre(metric: Metric, vectors: FloatArray) -> Metric:
    """Return `metric`, centred on the mean direction of `vectors`."""
    directions = unit_rows(metric.scale(_fitting_sample(vectors, metric.limits, _ALL_ROWS)))
    return replace(metric, centre=directions.mean(axis=0, dtype=np.float64).astype(np.float32))


def _fitting_sample(vectors: FloatArray, limits: FloatArray | None, rows: int) -> FloatArray:
    """Return a float64 sample without outliers or rows of zeros, which would bias statistics."""
    count, width = vectors.shape
    chosen = sample_rows(count, min(rows, max(500, _FIT_VALUES // width)))
    sample = vectors[chosen].astype(np.float64)
    if limits is not None:
        sample = sample[((sample >= limits[0]) & (sample <= limits[1])).all(axis=1)]
    ordinary = sample.any(axis=1) | (width <= NARROW)  # few zeros are an ordinary point
    return sample[ordinary] if 2 * ordinary.sum() > len(sample) else sample


def _mean_and_spread(sample: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each column's mean and deviation, without overflow, and exactly 0 for a constant."""
    shifted = sample - sample[0]
    reach = np.abs(shifted).max() or 1.0
    return sample[0] + shifted.mean(axis=0), (shifted / reach).std(axis=0) * reach


def _factors(spread: FloatArray, scaling: str) -> FloatArray:
    varies = spread > 0
    factors = np.ones_like(spread)
    if scaling == "standard":
        factors[varies] = 1 / spread[varies]
    elif scaling != "none" and varies.any():
        cap = _SPREAD_CAP * np.quantile(spread[varies], 0.5, method="lower")
        factors[varies] = np.minimum(1, cap / spread[varies])
    widest = (spread * factors).max()
    if widest and not 1e-12 < widest < 1e12:  # squares would leave the range of float32
        factors /= widest
    return factors


def _likely_scalings(sample: FloatArray) -> list[str]:
    spread = _mean_and_spread(sample)[1]
    varied = spread[spread > 0]
    if not len(varied):
        return ["balanced"]
    if sample.shape[1] <= NARROW:
        unlike_units = varied.max() > _SPREAD_CAP * np.quantile(varied, 0.5, method="lower")
        return ["standard" if unlike_units else "balanced"]
    few = sample[sample_rows(len(sample), 200)]
    few = (few - few.mean(axis=0)) * _factors(spread, "balanced")
    gram = few @ few.T
    if np.trace(gram) ** 2 < 2 * np.square(gram).sum():  # on a line, angles are 0 or 180°
        return ["balanced"]
    # Standardising a sparse column blows its few values up.
    return ["centred"] if _is_skewed(sample) else ["centred", "standard"]


def _is_skewed(sample: FloatArray) -> bool:
    """Return whether values are like counts: never negative, mostly small, sometimes large."""
    if sample.min() < 0 or sample.max() == 0:
        return False
    centred = (sample - sample.mean(axis=0)) / sample.max()
    squares = centred * centred
    return bool((squares * centred).mean(axis=0).sum() > (squares.mean(axis=0) ** 1.5).sum())


def _length_is_minor(points: FloatArray) -> bool:
    """Return whether rows keep most of their variance at unit length, and enough for float32."""
    points = points / (np.abs(points).max() or 1)
    kept = unit_rows(points).var(axis=0).sum()
    before = points.var(axis=0).sum() / (np.square(points).sum(axis=1).mean() or 1)
    return bool(kept > max(_KEPT_VARIANCE * before, 1e-4))
