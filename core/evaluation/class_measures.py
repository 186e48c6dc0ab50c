"""The retrieval measures of the Princeton Shape Benchmark (Shilane, Min, Kazhdan, Funkhouser)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import BoolArray, FloatArray, IntArray, blocks
from ..errors import ShapescopeError
from ..model.queries.answer import Answer
from ..parallel import spread
from ..progress import SILENT, Progress
from ..wording import Note
from .relevance import Relevance

MEASURES = ("nn", "first_tier", "second_tier", "e_measure", "dcg", "map")
RECALLS = np.arange(1, 21) / 20
ALL_QUERIES_LIMIT, SAMPLED_QUERIES = 5000, 1000

Ranker = Callable[[IntArray, int], IntArray]  # the best k rows (Q, k) for stored items


@dataclass(frozen=True, eq=False)
class Evaluation:
    """For each row in `queries`: its class, its `MEASURES`, and its precision at the `RECALLS`."""

    queries: IntArray
    classes: IntArray
    values: FloatArray
    precisions: FloatArray
    sampled: bool

    @property
    def notes(self) -> list[str]:
        sample = f"Scored on a sample of {len(self.queries):,} queries against all items."
        return [Note(sample, "queries")] if self.sampled else []

    def means(self, by_class: bool = False) -> dict[str, float]:
        values = self.class_means()[2] if by_class else self.values
        return dict(zip(MEASURES, values.mean(axis=0).tolist()))

    def class_means(self) -> tuple[IntArray, IntArray, FloatArray]:
        """The classes, their numbers of queries, and their mean measures."""
        classes, place, counts = np.unique(self.classes, return_inverse=True, return_counts=True)
        sums = np.zeros((len(classes), len(MEASURES)))
        np.add.at(sums, place, self.values)
        return classes, counts, sums / counts[:, None]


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


def sampled(relevance: Relevance, items: int, limit: int | None) -> Relevance:
    return relevance.sample(limit or (items if items <= ALL_QUERIES_LIMIT else SAMPLED_QUERIES))


def evaluate(
    ranker: Ranker,
    relevance: Relevance,
    items: int,
    *,
    limit: int | None = None,
    progress: Progress = SILENT,
) -> Evaluation:
    """Score a ranker of so many `items`, on at most `limit` evenly drawn queries."""
    if not len(relevance):
        raise ShapescopeError(
            "Scoring needs labels, with a class of at least three items; add labels."
        )
    used = sampled(relevance, items, limit)

    def measured(block: slice) -> tuple[FloatArray, FloatArray]:
        asked = used.take(block)
        return measure(asked.of(ranker(asked.queries, items - 1)) > 0)

    parts = spread(measured, blocks(len(used), 2 * items), progress)
    values, precisions = (np.concatenate(part) for part in zip(*parts))
    return Evaluation(used.queries, used.topics, values, precisions, len(used) < len(relevance))


def first_tier(ranker: Ranker, relevance: Relevance) -> float | None:
    """That one measure, for which short rankings are enough; None without any query."""
    if not len(relevance):
        return None
    counts = relevance.counts
    hits = relevance.of(ranker(relevance.queries, int(counts.max()))) > 0
    return float(((hits & (np.arange(counts.max()) < counts[:, None])).sum(axis=1) / counts).mean())


def precision_curve(answer: Answer) -> FloatArray | None:
    """The precisions of a whole ranking without its marked items; None if it has no hit."""
    if answer.classmates is None:
        return None
    marked = answer.study.collection.rows(answer.query.good | answer.query.bad)
    hits = np.isin(answer.rows[~np.isin(answer.rows, marked)], answer.classmates)
    return measure(hits[None])[1][0] if hits.any() else None
