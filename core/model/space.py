"""A feature space: vectors, how they are measured, and how they were made."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from ..algorithms.distances.codebook import weighted_bits
from ..algorithms.distances.metric import Metric, fit_metric
from ..algorithms.distances.pairwise import (
    HAMMING,
    between_integers,
    differing_bits,
    distances,
    pairwise,
)
from ..algorithms.fusion.fusion import Fusion
from ..arrays import HUGE_VALUES, FloatArray, IntArray, map_rows, read_only, sample_rows
from ..errors import ShapescopeError
from ..lazy import cached_property
from ..media.text.descriptors.bm25 import TermIndex
from ..results import digest
from .parts import PartIndex
from .recipes import Extracted, Imported, Recipe
from .transform import Combination, Transform

_SCANNED_VALUES = 200_000  # these stay in the processor's cache through all the steps


@dataclass(frozen=True, eq=False)
class Space:
    """A feature space: row i of its read-only `vectors` describes item `rows[i]`; `rows` ascend.

    It has a `name`, the names of its `components`, a `metric`, and the `recipe` that made it. A
    shrunk space may hold int8 codes, eight components to a byte, or the codes of a codebook.
    """

    name: str
    rows: IntArray
    vectors: FloatArray
    components: tuple[str, ...]
    metric: Metric
    recipe: Recipe

    def __post_init__(self) -> None:
        width = len(self.components) / (8 if self.metric.name == HAMMING else 1)
        if self.metric.codebook:
            width = self.metric.codebook.bytes
        if self.vectors.shape != (len(self.rows), width) or not self.vectors.size:
            raise ValueError("the vectors do not fit their items and components")
        fusion = self.fusion
        if fusion and (len(fusion.radii), fusion.bounds[-1]) != self.vectors.shape:
            raise ValueError("the fusion does not fit its vectors")
        if self.index and self.index.size != len(self.rows):
            raise ValueError("the index does not fit its vectors")
        if self.parts and len(self.parts.starts) != len(self.rows) + 1:
            raise ValueError("the parts do not fit their items")
        read_only(self)

    @property
    def dimensions(self) -> int:
        """The number of components in a vector."""
        return len(self.components)

    @property
    def bytes_an_item(self) -> int:
        """The size of one stored vector."""
        return self.vectors.shape[1] * self.vectors.itemsize

    @property
    def is_coded(self) -> bool:
        return self.vectors.dtype.kind != "f"

    @property
    def extracted(self) -> Extracted | None:
        return self.recipe if isinstance(self.recipe, Extracted) else None

    @property
    def imported(self) -> Imported | None:
        return self.recipe if isinstance(self.recipe, Imported) else None

    @property
    def transform(self) -> Transform | None:
        return self.recipe if isinstance(self.recipe, Transform) else None

    @property
    def combination(self) -> Combination | None:
        return self.recipe if isinstance(self.recipe, Combination) else None

    @property
    def reduction(self) -> Transform | None:
        """The transform, if it maps each vector of one parent on its own."""
        return self.transform if self.transform and self.transform.has_one_parent else None

    @property
    def parents(self) -> tuple[str, ...]:
        """The names of the spaces that it was made from."""
        return self.transform.parents if self.transform else ()

    @property
    def fusion(self) -> Fusion | None:
        return self.combination.state if self.combination else None

    @property
    def index(self) -> TermIndex | None:
        return self.extracted.index if self.extracted else None

    @property
    def parts(self) -> PartIndex | None:
        return self.extracted.parts if self.extracted else None

    @cached_property
    def has_unit_rows(self) -> bool:
        """Whether its vectors have length 1, like those of a model that was trained for cosine."""
        sample = self.vectors[sample_rows(len(self.rows), 200)].astype(float)
        return bool(np.median(np.abs(np.linalg.norm(sample, axis=1) - 1)) < 0.01)

    @cached_property
    def uncentred(self) -> "Space":
        """The space by plain cosine. Centring helps items find their like, but costs questions."""
        metric = self.metric.uncentred
        return self if metric is self.metric else replace(self, metric=metric)

    @property
    def weights(self) -> dict[str, float]:
        """Each member's share in a fused space."""
        return dict(zip(self.parents, self.fusion.weights.tolist())) if self.fusion else {}

    @property
    def summary(self) -> str:
        """One line on where the space came from."""
        return self.recipe.describe()

    @cached_property
    def points(self) -> FloatArray:
        """The vectors as the metric sees them, with outliers clipped so that they spoil no fit."""
        return self._through(self.metric)

    @cached_property
    def exact_points(self) -> FloatArray:
        """The points between which search measures: like `points`, but not clipped if unscaled."""
        return self.points if self.metric.exact is self.metric else self._through(self.metric.exact)

    def _through(self, metric: Metric) -> FloatArray:
        if metric.is_identity and self.vectors.dtype == np.float32:
            return self.vectors
        return read_only(map_rows(metric.apply, self.vectors))

    @cached_property
    def key(self) -> str:
        """Equal for spaces that rank alike because their content is the same."""
        metric, rerank = self.metric, self.fusion and self.fusion.rerank
        hashed = hashlib.sha256(f"{metric.name} {metric.scaling} {metric.roots} {rerank}".encode())
        steps = (metric.offset, metric.factors, metric.limits, metric.centre)
        axes = [metric.codebook.axes] if metric.codebook else []
        for array in (self.rows, self.vectors, *steps, *axes):
            hashed.update(b"-" if array is None else np.ascontiguousarray(array).data)
        return hashed.hexdigest()

    @cached_property
    def full_key(self) -> str:
        """Equal only for spaces that also have the same name, recipe and indexes."""
        return digest((self.name, self.key, self.recipe))

    def places(self, rows: IntArray) -> IntArray:
        """Where the collection's `rows` lie in this space, or -1."""
        places = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        return np.where(self.rows[places] == rows, places, -1)

    def vectors_of(self, rows: IntArray) -> FloatArray:
        """The vectors of ascending collection `rows`, all of which this space has."""
        return self.vectors if len(rows) == len(self.rows) else self.vectors[self.places(rows)]

    def with_vectors(self, rows: IntArray, vectors: FloatArray) -> "Space":
        """The space with other items, and without the indexes that belong to its own."""
        recipe = replace(self.extracted, index=None, parts=None) if self.extracted else self.recipe
        return replace(self, rows=rows, vectors=vectors, recipe=recipe)

    def take(self, rows: IntArray) -> "Space":
        """The space with only those ascending collection `rows`."""
        return self.with_vectors(rows, self.vectors_of(rows))

    def measured_by(self, name: str, scaling: str) -> "Space":
        """The space with that distance and scaling; itself if it has them, or holds codes."""
        now = self.metric
        if self.is_coded or (name, scaling) == now.choice:
            return self
        fitted = fit_metric(self.vectors, name, scaling)
        if fitted.scaling == now.scaling != "centred":  # a pruned space keeps its parent's factors
            fitted = replace(now, name=fitted.name)
        return self if fitted.choice == now.choice else replace(self, metric=fitted)

    @property
    def is_euclidean(self) -> bool:
        """Whether its distances follow from the inner products of its `exact_points`."""
        return self.metric.name in ("l2", "cosine") and not (self.fusion or self.is_coded)

    def prepare(self) -> None:
        """Make ready for many queries. For a few, a huge space is scanned as it is stored."""
        if not (self.fusion or self.is_coded):
            _ = self.exact_points

    def distances_from(self, places: IntArray, among: IntArray | None = None) -> FloatArray:
        """Distances (Q, N) from stored items to all, or to the ascending `among` that hold them."""
        if self.fusion:
            return self.fusion.distances(self.vectors, self.vectors[places], places, among)
        if among is not None:
            asked, others = (self.metric.exact.apply(self.vectors[p]) for p in (places, among))
            return distances(asked, others, self.metric.name)
        if self._is_scanned:
            return self._scan(self.vectors[places])
        return distances(self.exact_points[places], self.exact_points, self.metric.name)

    @property
    def _is_scanned(self) -> bool:
        huge = self.vectors.size >= HUGE_VALUES
        return self.is_coded or (huge and not {"points", "exact_points"} & vars(self).keys())

    def _scan(self, queries: FloatArray) -> FloatArray:
        """Search the vectors as they are stored, a block at a time."""
        if self.metric.name == HAMMING:
            between = differing_bits if queries.dtype == np.uint8 else weighted_bits
            return between(queries, self.vectors)
        metric, step = self.metric.exact, max(1, _SCANNED_VALUES // self.dimensions)
        if metric.codebook and metric.name != "l1":
            return metric.codebook.distances(metric.apply(queries), self.vectors, metric.name)
        parts = (self.vectors[start : start + step] for start in range(0, len(self.rows), step))
        if self.is_coded and metric.name != "l1" and metric.scaling == "none":
            return np.hstack([between_integers(queries, part, metric.name) for part in parts])
        points = metric.apply(queries)
        return np.hstack([distances(points, metric.apply(part), metric.name) for part in parts])

    def distances_among(self, places: IntArray) -> FloatArray:
        """The square matrix of a few stored items, as queries rank them, up to rounding."""
        if self.fusion:
            return self.distances_from(places, places)
        return pairwise(self.metric.exact.apply(self.vectors[places]), self.metric.name)

    def distances_to(self, vectors: FloatArray) -> FloatArray:
        """Distances (Q, N) from outside vectors, which may be floats where the items are codes."""
        if vectors.shape[1] != (
            self.vectors.shape[1] if vectors.dtype == np.uint8 else self.dimensions
        ):
            raise ShapescopeError(
                f"'{self.name}' has {self.dimensions} components, but the query has "
                f"{vectors.shape[1]}; build the study again."
            )
        if self.fusion:
            return self.fusion.distances(self.vectors, vectors, None)
        if self._is_scanned:
            return self._scan(vectors)
        return distances(self.metric.exact.apply(vectors), self.exact_points, self.metric.name)

    def similarities_to(self, vectors: FloatArray) -> FloatArray:
        """Scores (Q, N) that fall as `distances_to` rise; by a matrix product, if they can be."""
        if self.is_euclidean and self.metric.name == "cosine" and not self._is_scanned:
            return self.metric.exact.apply(vectors) @ self.exact_points.T
        return -self.distances_to(vectors)


def with_reranking(space: Space, rerank: bool) -> Space:
    recipe = space.combination
    assert recipe
    fusion = replace(recipe.state, rerank=rerank)
    return replace(space, recipe=replace(recipe, state=fusion, rerank=rerank))
