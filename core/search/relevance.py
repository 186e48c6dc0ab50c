"""Which results are right for which query, and what a verdict on the spaces can rest on."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Literal

import numpy as np

from ..arrays import IntArray, sample_rows
from ..model.collection import UNLABELLED, usable_queries
from ..model.study import Study
from .engine import NO_RESULT

Basis = Literal["labels", "judgements", "estimate", "answers", "queries"]
FEWEST_JUDGEMENTS = 4  # fewer leave the verdict to the estimate
_FEWEST_LABELLED = 30  # or half of the items; fewer cannot speak for the collection
_JUDGED, _IMPLIED = 2, 1
_MOST_IMPLYING = 200  # of the items that are alike to one query; their pairs grow as the square


@dataclass(frozen=True, eq=False)
class Relevance:
    """Graded gains of the items for some `queries`. An item with a gain of 0 is a miss.

    Query i has the row `topics[i]` of the sparse `gains` (T, N), which a class shares, and
    `counts[i]` relevant items besides itself.
    """

    queries: IntArray
    topics: IntArray
    counts: IntArray
    gains: Any

    def __len__(self) -> int:
        return len(self.queries)

    def take(self, which: IntArray | slice) -> "Relevance":
        return Relevance(self.queries[which], self.topics[which], self.counts[which], self.gains)

    def sample(self, limit: int) -> "Relevance":
        return self.take(sample_rows(len(self), limit))

    def of(self, results: IntArray) -> IntArray:
        """The gains (Q, k) of each query's ranked rows."""
        if 4 * results.shape[1] >= self.gains.shape[1]:
            gains = np.take_along_axis(self.gains[self.topics].toarray(), results, axis=1)
        else:
            gains = self.gains[self.topics[:, None], results].toarray()
        return np.where(results == NO_RESULT, 0, gains)


def sparse_gains(
    topics: IntArray, rows: IntArray, gains: np.ndarray, shape: tuple[int, int]
) -> Any:
    from scipy.sparse import csr_array

    return csr_array((gains, (topics, rows)), shape=shape)


def by_classes(classes: IntArray, rows: IntArray) -> Relevance:
    """Each of `rows` is a query, to which the others in its class are relevant."""
    queries, members = rows[usable_queries(classes[rows])], rows[classes[rows] != UNLABELLED]
    sizes = np.bincount(classes[members], minlength=1)
    shape = len(sizes), len(classes)
    gains = sparse_gains(classes[members], members, np.ones(len(members), np.int8), shape)
    return Relevance(queries, classes[queries], sizes[classes[queries]] - 1, gains)


def judged_among(study: Study, rows: IntArray) -> list[tuple[int, int, bool]]:
    """The judged pairs that lie within `rows`, each with whether it is alike."""
    said = study.likenesses
    ends = study.collection.rows(name for each in said for name in (each.first, each.second))
    inside, pairs = np.isin(ends, rows).reshape(-1, 2), ends.reshape(-1, 2).tolist()
    kept = np.flatnonzero(inside.all(axis=1))
    return [(pairs[i][0], pairs[i][1], said[i].relation == "alike") for i in kept]


def by_judgements(study: Study, rows: IntArray) -> Relevance:
    """Each judged item among `rows` is a query, to which those judged alike are relevant.

    Two items that are alike to one query count for half as much, unless they were judged unlike.
    Likeness is followed no further, as it is not transitive.
    """
    judged, alike_to = judged_among(study, rows), defaultdict(list)
    for first, second, alike in judged:
        if alike:
            alike_to[first].append(second)
    implied = (p for items in alike_to.values() for p in permutations(items[:_MOST_IMPLYING], 2))
    grades = dict.fromkeys(implied, _IMPLIED)
    for first, second, alike in judged:
        grades[first, second] = grades[second, first] = _JUDGED if alike else 0
    entries = np.array([(*pair, gain) for pair, gain in grades.items() if gain], np.int64)
    asking, found, gains = entries.reshape(-1, 3).T
    queries, topics, counts = np.unique(asking, return_inverse=True, return_counts=True)
    shape = max(1, len(queries)), len(study.collection)
    return Relevance(
        queries, np.arange(len(queries)), counts, sparse_gains(topics, found, gains, shape)
    )


def choose_basis(study: Study, rows: IntArray, *, use_labels: bool = True) -> Basis:
    """The labels if enough of `rows` have them, else the judgements, else the estimate."""
    classes = study.collection.classes[rows]
    labelled = classes[usable_queries(classes)]
    enough = len(labelled) >= min(_FEWEST_LABELLED, len(rows) / 2)
    if use_labels and enough and len(np.unique(labelled)) > 1:
        return "labels"
    return "judgements" if len(judged_among(study, rows)) >= FEWEST_JUDGEMENTS else "estimate"
