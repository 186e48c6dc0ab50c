"""Which results are right for which query, and what a verdict on the spaces can rest on."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Literal

import numpy as np

from ..arrays import IntArray, sample_rows
from ..model.collection import UNLABELLED, usable_queries
from ..model.queries.query_set import QuerySet
from ..model.study import Study
from ..search.engine import NO_RESULT

Basis = Literal["labels", "judgements", "estimate", "answers", "queries"]
FEWEST_JUDGEMENTS = 4  # fewer leave the verdict to the estimate
_FEWEST_LABELLED = 30  # or half of the items; fewer cannot speak for the collection
FEWEST_QUERIES = 10  # fewer cannot speak for those that users will ask
NO_QUERIES = "none"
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


def choose_basis(
    study: Study, rows: IntArray, *, use_labels: bool = True, asked: QuerySet | None = None
) -> Basis:
    """For a query set, its answers or else the queries alone.

    For like items, the labels if enough of `rows` have them, else judgements, else the estimate.
    """
    if asked:
        return "answers" if asked.marked or (use_labels and asked.answers) else "queries"
    classes = study.collection.classes[rows]
    labelled = classes[usable_queries(classes)]
    if use_labels and are_enough(len(labelled), len(rows)) and len(np.unique(labelled)) > 1:
        return "labels"
    return "judgements" if len(judged_among(study, rows)) >= FEWEST_JUDGEMENTS else "estimate"


def are_enough(known: int, queries: int) -> bool:
    """Whether so many queries with a known truth can speak for all."""
    return known >= min(_FEWEST_LABELLED, queries / 2)


def choose_queries(study: Study, name: str | None, *, use_labels: bool = True) -> QuerySet | None:
    """The query set called `name`, and none for "none".

    By default it is the latest of ten queries or more, unless labels decide.
    """
    if name:
        return None if name == NO_QUERIES else study.query_set(name)
    large = [each for each in study.query_sets if len(each) >= FEWEST_QUERIES]
    if not large:
        return None
    rows = study.collection.kept(np.arange(len(study.collection)))
    return None if choose_basis(study, rows, use_labels=use_labels) == "labels" else large[-1]
