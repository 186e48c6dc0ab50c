"""The ways to bring vectors down to so many bytes each."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import FloatArray, sample_rows
from ...lazy import cached_property
from ..distances.codebook import NUMBERS
from ..distances.encoding import BITS, PACKED, Encoding, fit_encoding
from ..distances.metric import NARROW, Metric
from ..manifold.learning import Projection
from ..manifold.linear import FIT_ROWS, Linear, fit_linear
from ..manifold.smoothing import fit_smooth_axes, mixed_for_bits
from .packing import Packer
from .pruning import Merge, Plan, fit_merge, keep_all, suggest

METHODS = {
    "learned": "Learned linear step",
    "axes": "Principal axes",
    "merging": "Merging",
    "selection": "Selection",
    "truncation": "Truncation",
    "detail": "Detail",
}
_MOST_AXES, _AXES_FOR_BITS, _ROWS = 256, 64, 2000
_MOST_VALUES = 40_000_000


@dataclass(frozen=True)
class CodeSize:
    """So many components of a `method`, each with that `precision`; or bytes, if packed."""

    method: str
    precision: str
    components: int

    @property
    def bytes(self) -> int:
        return self.components * BITS.get(self.precision, 8) // 8

    def __str__(self) -> str:
        if self.precision == PACKED:
            return "detail, packed"
        kept = "bits" if self.precision == "bits" else f"× {self.precision}"
        return f"{METHODS[self.method].lower()}, {self.components:,} {kept}"


@dataclass(frozen=True, eq=False)
class Shrinking:
    size: CodeSize
    reduction: Merge | Projection
    encoding: Encoding

    def apply(self, vectors: FloatArray) -> np.ndarray:
        return self.encoding.apply(self.reduction.apply(vectors))

    def apply_to_query(self, vectors: FloatArray) -> FloatArray:
        return self.encoding.apply_to_query(self.reduction.apply(vectors))


class Shrinker:
    """It fits each method to one space's vectors once, for any number of sizes."""

    def __init__(self, vectors: FloatArray, metric: Metric) -> None:
        self._vectors, self._metric = vectors, metric
        self._sample = vectors[sample_rows(len(vectors), _ROWS)]
        self._merges: dict[tuple[str, int], tuple[Merge, Metric]] = {}

    @cached_property
    def _points(self) -> FloatArray:
        return self._metric.apply(self._sample)

    @cached_property
    def _learned(self) -> Linear:
        return fit_smooth_axes(self._vectors, self._metric)

    @cached_property
    def _principal(self) -> Linear:
        return fit_linear(self._vectors, self._metric, dimensions=_MOST_AXES)

    @cached_property
    def _packer(self) -> Packer:
        rows = min(FIT_ROWS, _MOST_VALUES // self._vectors.shape[1])
        return Packer(self._vectors[sample_rows(len(self._vectors), rows)], self._metric)

    def _axes(self, method: str) -> Linear:
        return self._learned if method == "learned" else self._principal

    def sizes(self, budget: int, method: str) -> list[CodeSize]:
        """For each precision of `method`, the most components that fit into `budget` bytes."""
        if method == "detail":
            count = min(budget, self._packer.most_bytes)
            return [CodeSize(method, PACKED, count)] if count > NUMBERS else []
        most, found = self._vectors.shape[1], []
        if method in ("learned", "axes"):
            axes = self._axes(method).axes
            most = 0 if axes is None else axes.shape[1]
        for precision, bits in BITS.items():
            mixed = precision == "bits" and method in ("learned", "axes") and most
            count = min(8 * budget // bits, 8 * min(most, _AXES_FOR_BITS) if mixed else most)
            count -= count % 8 if precision == "bits" else 0
            if count:
                found.append(CodeSize(method, precision, count))
        return found

    def fit(self, size: CodeSize) -> Shrinking:
        reduction: Merge | Projection
        if size.method == "detail":
            width = self._vectors.shape[1]
            metric = replace(self._metric, codebook=self._packer.fit(size.bytes))
            whole = fit_merge(keep_all(width), self._sample, Metric("l2"))[0]
            return Shrinking(size, whole, Encoding(metric, PACKED, np.zeros(width, np.float32), 1))
        if size.method in ("learned", "axes"):
            linear, count = self._axes(size.method), size.components
            assert linear.axes is not None
            axes = linear.axes
            if size.precision == "bits":
                kept = min(_AXES_FOR_BITS, max(8, count // 2))
                linear = replace(linear, axes=axes[:, :kept])
                linear = mixed_for_bits(linear, self._sample, count)
            else:
                linear = replace(linear, axes=np.ascontiguousarray(axes[:, :count]))
            by_angle = self._vectors.shape[1] > NARROW and count >= 8
            reduction, metric = Projection(linear, None), Metric("cosine" if by_angle else "l2")
        else:
            reduction, metric = self._merge(size.method, size.components)
        encoding = fit_encoding(reduction.apply(self._sample), metric, size.precision)
        return Shrinking(size, reduction, encoding)

    def _merge(self, method: str, count: int) -> tuple[Merge, Metric]:
        if (method, count) not in self._merges:
            plan: Plan
            if method == "merging":
                plan = suggest(self._points, count)
            else:
                order = np.argsort(-self._points.std(axis=0), kind="stable")
                chosen = np.sort(order[:count]) if method == "selection" else range(count)
                plan = tuple((int(component),) for component in chosen)
            self._merges[method, count] = fit_merge(plan, self._sample, self._metric)
        return self._merges[method, count]
