"""What a smaller space keeps of its parent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.estimating import ESTIMATE_ROWS
from ..arrays import FloatArray, IntArray, sample_rows, unit_rows
from ..memo import Memo, rows_key
from ..metrics.axes import principal_axes
from ..metrics.distances import distances, pairwise, smallest
from ..metrics.graph import affinities
from ..metrics.neighbours import shared_share
from ..model.collection import Collection
from ..model.space import Space
from ..quality.pruning import fit_merge
from ..retrieval.diffusion import diffuse
from ..search.evaluation import first_tier
from ..search.relevance import Relevance, by_classes

_POOL, _SEEDS = 100_000, 100  # a large space's sample has the neighbours of seeds in such a pool
_NEAR = 10
_REACHED = 20  # the size of the class that diffusion stands in for
_WIDTH = 1.5  # of the graph's kernel, in neighbour distances; wider lets diffusion cross classes


@dataclass(frozen=True)
class Fidelity:
    """The share of the parent's ten nearest neighbours that are kept, and with labels first
    tier."""

    neighbours_kept: float
    first_tier: float | None


def sample_with_neighbours(space: Space) -> IntArray:
    """All rows, or a sample in which half are the neighbours of a few others.

    A random sample of a large collection holds no near items, and would hide a loss of detail.
    """
    if len(space.rows) <= ESTIMATE_ROWS:
        return space.rows
    pool = sample_rows(len(space.rows), min(_POOL, 40_000_000 // space.dimensions + _SEEDS))
    points = space.metric.apply(space.vectors[pool])
    matrix = distances(points[sample_rows(len(pool), _SEEDS, seed=1)], points, space.metric.name)
    near = pool[smallest(matrix, _NEAR).ravel()]
    return space.rows[np.union1d(near, sample_rows(len(space.rows), ESTIMATE_ROWS // 2))]


class Reference:
    """Measures any reduction of one space on the same sample of its items."""

    def __init__(self, parent: Space, rows: IntArray, relevance: Relevance | None = None) -> None:
        self.parent, self.rows, self._relevance = parent, rows, relevance
        self.vectors = parent.vectors_of(rows)
        self._points = parent.metric.apply(self.vectors)
        self.distances = self.distances_of(self._points, parent.metric.name)
        self._near = smallest(self.distances, max(1, min(_NEAR, len(rows) - 1)))
        self.original = Fidelity(1.0, self.first_tier(self.distances))

    @staticmethod
    def distances_of(points: FloatArray, metric: str) -> FloatArray:
        matrix = pairwise(points, metric)
        np.fill_diagonal(matrix, np.inf)
        return matrix

    def first_tier(self, matrix: FloatArray) -> float | None:
        def rank(queries: IntArray, k: int) -> IntArray:
            return self.rows[smallest(matrix[self.rows.searchsorted(queries)], k)]

        return first_tier(rank, self._relevance) if self._relevance else None

    @cached_property
    def _reached(self) -> IntArray:
        """The items that diffusion over the parent's neighbours finds most alike to each."""
        every = np.arange(len(self.rows))
        steps = np.nan_to_num(np.take_along_axis(self.distances, self._near, 1), posinf=0)
        steps = np.sqrt(steps) if self.parent.metric.name == "cosine" else steps
        radii = steps.mean(axis=1) + 1e-6 * steps.max() + 1e-20
        weights = affinities(steps / np.sqrt(radii[:, None] * radii[self._near]), _WIDTH)
        alike = diffuse(self._near, weights).similarities(
            every[:, None], np.ones((len(every), 1)), every
        )
        np.fill_diagonal(alike, -1)
        return smallest(-alike, max(1, min(_REACHED, len(every) // 10)))

    def surroundings_found(self, matrix: FloatArray) -> float:
        """A first tier without labels: an item's class is taken to be what diffusion reaches.

        The parent itself falls short of 1, so a space that sheds its noise can exceed it.
        """
        return float(shared_share(self._reached, smallest(matrix, self._reached.shape[1])).mean())

    def _fidelity(self, points: FloatArray, metric: str) -> Fidelity:
        matrix = self.distances_of(points, metric)
        kept = shared_share(self._near, smallest(matrix, self._near.shape[1]))
        return Fidelity(float(kept.mean()), self.first_tier(matrix))

    def of(self, space: Space) -> Fidelity:
        return self._fidelity(space.metric.apply(space.vectors_of(self.rows)), space.metric.name)

    @cached_property
    def _axes(self) -> FloatArray:
        return principal_axes(self._points - self._points.mean(axis=0), min(self._points.shape))[0]

    def of_pca(self, count: int) -> Fidelity:
        """The items as `count` principal components restore them, in the parent's own metric."""
        mean, axes, metric = (
            self._points.mean(axis=0),
            self._axes[:, :count],
            self.parent.metric.name,
        )
        restored = (self._points - mean) @ axes @ axes.T + mean
        return self._fidelity(unit_rows(restored) if metric == "cosine" else restored, metric)

    def of_chance(self, count: int) -> Fidelity:
        plan = tuple((int(component),) for component in sample_rows(self.parent.dimensions, count))
        merge, metric = fit_merge(plan, self.vectors, self.parent.metric)
        return self._fidelity(metric.apply(merge.apply(self.vectors)), metric.name)


_references: Memo[Reference] = Memo(2)


def reference_for(collection: Collection, parent: Space) -> Reference:
    def sampled() -> Reference:
        rows = sample_with_neighbours(parent)
        return Reference(parent, rows, by_classes(collection.classes, rows))

    return _references.get((parent.key, rows_key(collection.classes)), sampled)
