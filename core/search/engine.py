"""The one way to rank: the best k items of a space for each of a batch of queries."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..algorithms.distances.pairwise import smallest
from ..algorithms.distances.top_k import MOST_RESULTS, top_k
from ..arrays import BoolArray, FloatArray, IntArray, blocks
from ..errors import ShapescopeError
from ..model.space import Space
from ..progress import SILENT, Progress

NO_RESULT = -1
_MANY_QUERIES = 8  # from so many on, it pays to prepare the space and to multiply matrices
_MANY_ITEMS = 2000  # below this, all distances are as quick as a matrix product


@dataclass(frozen=True)
class LazyRows:
    """A matrix of `size` rows, which are computed when they are asked for."""

    compute: Callable[[IntArray], FloatArray]
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, which: IntArray) -> FloatArray:
        return self.compute(which)


@dataclass(frozen=True, eq=False)
class Batch:
    """Queries as one space takes them: the `rows` of stored items, or outside `vectors` (Q, D).

    Other queries bring their own `distances` (Q, N), where infinity rules an item out.
    """

    rows: IntArray | None = None
    vectors: FloatArray | None = None
    distances: FloatArray | LazyRows | None = None

    def __len__(self) -> int:
        return next(len(a) for a in (self.rows, self.vectors, self.distances) if a is not None)


class Results(NamedTuple):
    """The collection's `rows` (Q, k), nearest first, and their `distances`.

    A query with fewer than k results ends in `NO_RESULT`. For a single query, both are flat.
    """

    rows: IntArray
    distances: FloatArray

    def of(self, query: int) -> "Results":
        found = self.rows[query] != NO_RESULT
        return Results(self.rows[query][found], self.distances[query][found])


def search(
    space: Space,
    queries: Batch,
    k: int | None = None,
    mask: BoolArray | None = None,
    progress: Progress = SILENT,
) -> Results:
    """Each query's `k` nearest items, or all, among the collection's rows that pass the `mask`.

    Search is exact, and ties go to the earlier item. A stored query does not find itself.
    """
    if k is not None and k < 1:
        raise ShapescopeError("Ask for at least one result.")
    allowed = np.ones(len(space.rows), bool) if mask is None else mask[space.rows]
    offered = np.flatnonzero(allowed)
    k = min(k or len(offered), len(offered))
    own = None if queries.rows is None else space.places(queries.rows)
    places: IntArray = np.zeros((len(queries), k), np.int64)
    distances: FloatArray = np.full((len(queries), k), np.inf, np.float32)
    waiting = np.arange(len(queries))
    if len(queries) >= _MANY_QUERIES and queries.distances is None:
        space.prepare()
        if space.is_euclidean and 0 < k <= MOST_RESULTS and len(offered) >= _MANY_ITEMS:
            points, metric = space.exact_points, space.metric.exact
            asked = points[own] if queries.vectors is None else metric.apply(queries.vectors)
            places, distances, sure = top_k(asked, points, metric.name, k, allowed, own, progress)
            waiting, progress = waiting[~sure], progress.quiet()
    for block in blocks(len(waiting), len(space.rows), progress):
        which = waiting[block]
        found = distances_of(space, queries, which)
        if own is not None:
            found[np.flatnonzero(own[which] >= 0), own[which][own[which] >= 0]] = np.inf
        if len(offered) < len(allowed):
            found = found[:, offered]
        best = smallest(found, k)
        places[which], distances[which] = offered[best], np.take_along_axis(found, best, axis=1)
    return Results(np.where(distances < np.inf, space.rows[places], NO_RESULT), distances)


def distances_of(space: Space, queries: Batch, which: IntArray) -> FloatArray:
    """The distances (Q, N) of the queries `which`. One that overflows stays finite, and last."""
    if queries.distances is not None:
        return queries.distances[which]
    if queries.vectors is not None:
        found = space.distances_to(queries.vectors[which])
    else:
        assert queries.rows is not None
        found = space.distances_from(space.places(queries.rows[which]))
    return np.minimum(found, np.finfo(np.float32).max, out=found)


def mask_of(rows: IntArray, space: Space) -> BoolArray:
    """A mask for `search` that lets only those rows pass."""
    mask = np.zeros(space.rows[-1] + 1, bool)
    mask[rows] = True
    return mask
