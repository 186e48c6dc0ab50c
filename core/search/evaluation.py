"""The retrieval measures of the Princeton Shape Benchmark (Shilane, Min, Kazhdan, Funkhouser)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import BoolArray, FloatArray, IntArray, blocks, sample_rows
from ..errors import ShapescopeError
from ..metrics.distances import ranking, smallest
from ..model.collection import usable_queries
from ..progress import SILENT, Progress

MEASURES = ("nn", "first_tier", "second_tier", "e_measure", "dcg", "map")
RECALLS = np.arange(1, 21) / 20
ALL_QUERIES_LIMIT, SAMPLED_QUERIES = 5000, 1000

DistanceRows = Callable[[IntArray], FloatArray]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """For each of the `queries`: its class, its `MEASURES`, and its precision at the `RECALLS`."""

    queries: IntArray
    classes: IntArray
    values: FloatArray
    precisions: FloatArray
    sampled: bool

    def means(self, by_class: bool = False) -> dict[str, float]:
        values = self.class_means()[2] if by_class else self.values
        return dict(zip(MEASURES, values.mean(axis=0).tolist()))

    def class_means(self) -> tuple[IntArray, IntArray, FloatArray]:
        """The classes, their numbers of queries, and their mean measures."""
        classes, place, counts = np.unique(self.classes, return_inverse=True, return_counts=True)
        sums = np.zeros((len(classes), len(MEASURES)))
        np.add.at(sums, place, self.values)
        return classes, counts, sums / counts[:, None]


def ranked_others(distances: FloatArray, queries: IntArray) -> IntArray:
    """Each query's ranking (Q, N - 1) without the query itself."""
    order = ranking(distances)
    return order[order != queries[:, None]].reshape(len(queries), -1)


def measure(hits: BoolArray) -> tuple[FloatArray, FloatArray]:
    """`MEASURES` (Q, 6) and interpolated precision (Q, 20) of whole rankings, each with a hit."""
    query, rank = np.nonzero(hits)
    relevant = np.bincount(query)
    starts = np.cumsum(relevant) - relevant
    found = np.arange(len(rank)) - starts[query] + 1
    precision = found / (rank + 1)

    def total(values: FloatArray | BoolArray) -> FloatArray:
        return np.bincount(query, values).astype(float)

    top = min(32, hits.shape[1])
    values = [
        hits[:, 0],
        total(rank < relevant[query]) / relevant,
        total(rank < 2 * relevant[query]) / relevant,
        2 * total(rank < top) / (top + relevant),
        total(1 / np.log2(np.maximum(rank + 1, 2))) / total(1 / np.log2(np.maximum(found, 2))),
        total(precision) / relevant,
    ]
    best = np.zeros((len(hits), len(RECALLS) + 1))
    np.maximum.at(best, (query, found * len(RECALLS) // relevant[query]), precision)
    return np.stack(values, axis=1), np.maximum.accumulate(best[:, :0:-1], axis=1)[:, ::-1]


def evaluate(
    distance_rows: DistanceRows,
    classes: IntArray,
    *,
    limit: int | None = None,
    progress: Progress = SILENT,
) -> Evaluation:
    """Score `distance_rows(queries) -> (Q, N)` on at most `limit` evenly drawn queries."""
    usable = usable_queries(classes)
    if not len(usable):
        raise ShapescopeError(
            "Scoring needs labels, with a class of at least three items; add labels."
        )
    limit = limit or (len(usable) if len(classes) <= ALL_QUERIES_LIMIT else SAMPLED_QUERIES)
    queries = usable[sample_rows(len(usable), limit)]
    parts = []
    for block in blocks(len(queries), 2 * len(classes), progress):
        rows = queries[block]
        parts.append(
            measure(classes[ranked_others(distance_rows(rows), rows)] == classes[rows, None])
        )
    values, precisions = (np.concatenate(part) for part in zip(*parts))
    return Evaluation(queries, classes[queries], values, precisions, len(queries) < len(usable))


def first_tier(gaps: FloatArray, classes: IntArray) -> float | None:
    """That one measure, from square `gaps` whose diagonal is infinite; None without any query."""
    queries = usable_queries(classes)
    if not len(queries):
        return None
    relevant = np.bincount(classes + 1)[classes[queries] + 1] - 1
    nearest = smallest(gaps if len(queries) == len(gaps) else gaps[queries], int(relevant.max()))
    hits = (classes[nearest] == classes[queries, None]) & (
        np.arange(relevant.max()) < relevant[:, None]
    )
    return float((hits.sum(axis=1) / relevant).mean())


def tier_image(distance_rows: DistanceRows, classes: IntArray, rows: IntArray) -> IntArray:
    """Among `rows`: 3 where the column is the row's nearest, 2 in its first tier, 1 its second."""
    image = np.zeros((len(rows), len(rows)), np.int8)
    relevant = np.bincount(classes + 1)[classes + 1] - 1
    for block in blocks(len(rows), 2 * len(classes)):
        order = ranked_others(distance_rows(rows[block]), rows[block])
        ranks = np.zeros((len(order), len(classes)), np.int32)
        np.put_along_axis(ranks, order, np.arange(order.shape[1], dtype=np.int32), axis=1)
        ranks, size = ranks[:, rows], relevant[rows[block], None]
        image[block] = np.select([ranks == 0, ranks < size, ranks < 2 * size], [3, 2, 1])
    return image
