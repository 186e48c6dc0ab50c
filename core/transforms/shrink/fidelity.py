"""What a smaller space keeps of its parent, for queries that had no part in its fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...algorithms.compression.pruning import Plan
from ...algorithms.distances.axes import principal_axes
from ...algorithms.distances.graph import affinities
from ...algorithms.distances.pairwise import distances, pairwise, smallest
from ...algorithms.fusion.diffusion import diffuse
from ...algorithms.manifold.linear import FIT_ROWS
from ...arrays import BoolArray, FloatArray, IntArray, sample_rows, unit_rows
from ...evaluation.intervals import student_margin
from ...evaluation.verdict.estimating import ESTIMATE_ROWS
from ...lazy import cached_property
from ...memo import Memo, rows_key
from ...model.collection import UNLABELLED
from ...model.space import Space
from ...search.engine import NO_RESULT, Batch, mask_of, search
from ..prune.pruning import pruned

_POOL, _SEEDS = 100_000, 100  # a large space's sample has the neighbours of seeds in such a pool
NEAR = 10
# In a large space, so many queries search among so many of their nearest in all of it. More rivals
# suit sizes that keep few neighbours better, and more queries narrow the intervals; both take time.
_QUERIES, _RIVALS = 200, 40
_REACHED = 20  # the size of the class that diffusion stands in for
_ALPHA = 0.92  # higher lets a class reach further, and into others
_WIDTH = 1.5  # of the graph's kernel, in neighbour distances; wider lets diffusion cross classes


class Kept(NamedTuple):
    """A `share` of what the parent achieves, and its 95% interval."""

    share: float
    low: float
    high: float

    @classmethod
    def of(cls, child: FloatArray, parent: FloatArray) -> "Kept":
        """The ratio of the means of paired scores, with Student's interval by the delta method."""
        if not parent.any():
            return cls(1.0, 0.0, 2.0)
        share, margin = float(child.sum() / parent.sum()), 1.0
        if len(parent) > 1:
            margin = student_margin(child - share * parent) / float(parent.mean())
        return cls(share, max(share - margin, 0.0), share + margin)

    def __str__(self) -> str:
        return f"{self.share:.0%} ({self.interval})"

    @property
    def interval(self) -> str:
        return f"{100 * self.low:.0f}–{self.high:.0%}"


@dataclass(frozen=True)
class Fidelity:
    """What is kept of the parent's ten nearest `neighbours`, and with labels the first tier."""

    neighbours: Kept
    first_tier: float | None

    @property
    def neighbours_kept(self) -> float:
        return self.neighbours.share


@dataclass(frozen=True, eq=False)
class Wanted:
    """The `gains` (Q, N) of items for the queries `which`, and the `weights` (Q, k) of ranks."""

    which: IntArray
    gains: FloatArray
    weights: FloatArray

    @classmethod
    def first_tier(cls, alike: np.ndarray) -> "Wanted":
        counts = alike.sum(axis=1)
        which = np.flatnonzero(counts)
        within = np.arange(counts.max(initial=1)) < counts[which, None]
        return cls(which, alike[which], within / counts[which, None])

    def scores(self, matrix: FloatArray) -> FloatArray:
        """Each query's score, given all queries' distances (Q, N)."""
        found = smallest(matrix[self.which], self.weights.shape[1])
        return (np.take_along_axis(self.gains, found, axis=1) * self.weights).sum(axis=1)


def sample_with_neighbours(space: Space) -> IntArray:
    """All rows, or a sample in which half are the neighbours of a few others.

    A random sample of a large collection holds no near items, and would hide a loss of detail.
    """
    if len(space.rows) <= ESTIMATE_ROWS:
        return space.rows
    pool = sample_rows(len(space.rows), min(_POOL, 40_000_000 // space.dimensions + _SEEDS))
    points = space.metric.apply(space.vectors[pool])
    matrix = distances(points[sample_rows(len(pool), _SEEDS, seed=1)], points, space.metric.name)
    near = pool[smallest(matrix, NEAR).ravel()]
    return space.rows[np.union1d(near, sample_rows(len(space.rows), ESTIMATE_ROWS // 2))]


def all_distances(space: Space) -> FloatArray:
    """The square matrix of a small space. No item is near to itself."""
    matrix = pairwise(space.metric.apply(space.vectors), space.metric.name)
    np.fill_diagonal(matrix, np.inf)
    return matrix


def diffusion_classes(matrix: FloatArray, *, squared: bool, size: int = _REACHED) -> np.ndarray:
    """Classes without labels: whether each item (N, N) is among the `size` that diffusion over the
    neighbours in `matrix` reaches most.

    The space itself falls short of finding them, so one that sheds its noise can exceed it.
    """
    every, near = np.arange(len(matrix)), smallest(matrix, max(1, min(NEAR, len(matrix) - 1)))
    steps = np.nan_to_num(np.take_along_axis(matrix, near, 1), posinf=0)
    steps = np.sqrt(steps) if squared else steps
    radii = steps.mean(axis=1) + 1e-6 * steps.max() + 1e-20
    weights = affinities(steps / np.sqrt(radii[:, None] * radii[near]), _WIDTH)
    profiles = diffuse(near, weights, alpha=_ALPHA)
    alike = profiles.similarities(every[:, None], np.ones((len(every), 1)), every)
    np.fill_diagonal(alike, -1)
    reached = np.zeros(matrix.shape, bool)
    np.put_along_axis(reached, smallest(-alike, max(1, min(size, len(every) // 10))), True, axis=1)
    return reached


class Whole(NamedTuple):
    """A `space` of which a part is stored. The rows `asked` search those that pass the `mask`."""

    space: Space
    mask: BoolArray
    asked: IntArray


class Reference:
    """Searches the `stored` part of a space, and any reduction of it, by the same `queries`.

    They search by the space's own metric if they are `like_items`, and by the similarity that
    questions get if they are `like_questions`. A reduction is to be fitted to `training`.

    Where passages are stored, each text's begin at one of the `starts`, and its nearest counts.
    """

    def __init__(
        self,
        training: Space,
        stored: Space,
        queries: FloatArray,
        *,
        like_items: bool,
        like_questions: bool,
        starts: IntArray | None = None,
        whole: Whole | None = None,
    ) -> None:
        self._starts, self.whole = starts, whole
        self.training, self.stored, self.queries = training, stored, queries
        self._like_items, self._like_questions = like_items, like_questions
        self.distances = self._search(stored, queries)
        # An item that ties with the tenth nearest is as good as that one.
        self._near = [
            matrix <= np.take_along_axis(matrix, smallest(matrix, NEAR)[:, -1:], 1) * (1 + 1e-5)
            for matrix in self.distances
        ]

    @property
    def neighbourhood(self) -> "Reference":
        """Where the neighbours are counted."""
        return self

    def with_nearest(self, space: Space, queries: FloatArray, count: int) -> "Reference":
        """The reference that also stores each query's nearest in all of `space`.

        That is the whole space or a reduction of it, and `queries` are as it takes them.
        """
        assert self.whole
        batch, rows = Batch(vectors=queries), self.stored.rows
        for view in dict.fromkeys(self._views(space)):
            rows = np.union1d(rows, search(view, batch, count, self.whole.mask).rows)
        return Reference(
            self.training,
            self.whole.space.take(rows[rows != NO_RESULT]),
            self.queries,
            like_items=self._like_items,
            like_questions=self._like_questions,
            whole=self.whole,
        )

    def _views(self, space: Space) -> list[Space]:
        views = [space] if self._like_items else []
        return [*views, space.uncentred] if self._like_questions else views

    def _search(self, space: Space, queries: FloatArray) -> list[FloatArray]:
        views = self._views(space)
        found = {view: view.distances_to(queries) for view in dict.fromkeys(views)}
        if self._starts is None:
            return [found[view] for view in views]
        return [np.minimum.reduceat(found[view], self._starts, axis=1) for view in views]

    def search(self, child: Space) -> list[FloatArray]:
        """The distances (Q, N) in a reduction of `stored`, for each way of searching."""
        assert child.transform
        return self._search(child, child.transform.transform_queries(self.queries))

    def reduced_like(self, child: Space) -> Space:
        """The `stored` items, through the transform of a `child` that was fitted elsewhere."""
        assert child.transform
        return child.with_vectors(self.stored.rows, child.transform.transform(self.stored.vectors))

    def neighbours_kept(self, found: list[FloatArray]) -> Kept:
        """The share of the ten nearest, by whichever way of searching keeps fewer."""
        shares = (
            np.take_along_axis(near, smallest(matrix, NEAR), axis=1).mean(axis=1)
            for near, matrix in zip(self._near, found)
        )
        kept = min(Kept.of(each, np.ones(len(each))) for each in shares)
        return kept._replace(high=min(kept.high, 1.0))


class HeldOut(Reference):
    """A third of the sample `rows` of `parent` are the queries, and have no part in any fit."""

    def __init__(
        self, parent: Space, rows: IntArray, classes: IntArray, *, like_questions: bool = False
    ) -> None:
        self.parent, self.rows = parent, rows
        self._asked = np.isin(np.arange(len(rows)), sample_rows(len(rows), len(rows) // 3, seed=2))
        self._kept = ~self._asked
        if not self._asked.any():  # there are too few items to spare one
            self._asked = self._kept
        rest = np.setdiff1d(parent.rows, rows[~self._kept])
        super().__init__(
            parent.take(rest[sample_rows(len(rest), 2 * FIT_ROWS)]),
            parent.take(rows[self._kept]),
            parent.vectors_of(rows[self._asked]),
            like_items=True,
            like_questions=like_questions,
        )
        own = classes[rows, None]
        self.by_labels = self.wanting((own == own.T) & (own != UNLABELLED))
        self.original = self._fidelity(lambda reference: reference.distances[:1])

    @cached_property
    def neighbourhood(self) -> Reference:
        """Where the neighbours are counted. A sample would hold too few of their close rivals."""
        if len(self.rows) == len(self.parent.rows):
            return self
        asked = self.rows[self._asked]
        asked = asked[sample_rows(len(asked), _QUERIES)]
        mask = mask_of(np.setdiff1d(self.parent.rows, asked), self.parent)
        return Reference(
            self.training,
            self.stored,
            self.parent.vectors_of(asked),
            like_items=True,
            like_questions=self._like_questions,
            whole=Whole(self.parent, mask, asked),
        ).with_nearest(self.parent, self.parent.vectors_of(asked), _RIVALS)

    def wanting(self, alike: np.ndarray) -> Wanted:
        """First tier, given which pairs (N, N) of the sample are alike."""
        return Wanted.first_tier(alike[np.ix_(self._asked, self._kept)])

    @cached_property
    def by_diffusion(self) -> Wanted:
        matrix = all_distances(self.parent.take(self.rows))
        return self.wanting(diffusion_classes(matrix, squared=self.parent.metric.name == "cosine"))

    def _fidelity(self, found_by: Callable[[Reference], list[FloatArray]]) -> Fidelity:
        found, around = found_by(self), self.neighbourhood
        tiers = self.by_labels.scores(found[0])
        neighbours = around.neighbours_kept(found if around is self else found_by(around))
        return Fidelity(neighbours, float(tiers.mean()) if len(tiers) else None)

    def of(self, space: Space) -> Fidelity:
        """Of a space that is fitted already, perhaps to the queries too."""

        def found_by(reference: Reference) -> list[FloatArray]:
            asked = reference.whole.asked if reference.whole else self.rows[self._asked]
            rows = (asked, reference.stored.rows)
            queries, points = (space.metric.apply(space.vectors_of(each)) for each in rows)
            return [distances(queries, points, space.metric.name)]

        return self._fidelity(found_by)

    def of_plan(self, plan: Plan) -> Fidelity:
        fitted = pruned(self.training, plan, "")
        return self._fidelity(lambda reference: reference.search(reference.reduced_like(fitted)))

    @cached_property
    def _principal(self) -> tuple[FloatArray, FloatArray]:
        points = self.parent.metric.apply(self.stored.vectors)
        mean = points.mean(axis=0)
        return mean, principal_axes(points - mean, min(points.shape))[0]

    def of_pca(self, count: int) -> Fidelity:
        """The items as `count` principal components restore them, in the parent's own metric."""
        (mean, axes), metric = self._principal, self.parent.metric

        def found_by(reference: Reference) -> list[FloatArray]:
            centred = metric.apply(reference.stored.vectors) - mean
            restored: FloatArray = centred @ axes[:, :count] @ axes[:, :count].T + mean
            restored = unit_rows(restored) if metric.name == "cosine" else restored
            return [distances(metric.apply(reference.queries), restored, metric.name)]

        return self._fidelity(found_by)

    def of_chance(self, count: int) -> Fidelity:
        chosen = sample_rows(self.parent.dimensions, count)
        return self.of_plan(tuple((int(component),) for component in chosen))


_references: Memo[HeldOut] = Memo(2)


def reference_for(classes: IntArray, parent: Space, *, like_questions: bool = False) -> HeldOut:
    def sampled() -> HeldOut:
        rows = sample_with_neighbours(parent)
        return HeldOut(parent, rows, classes, like_questions=like_questions)

    return _references.get((parent.key, rows_key(classes), like_questions), sampled)
