"""Scoring a space against the answers of a query set, with the measures of trec_eval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray, IntArray
from ..errors import ShapescopeError
from ..memo import rows_key
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..results import KeptMemo
from ..search.engine import Results
from ..search.known_answers import graded_rows
from ..search.pieces.results import search_pieces
from ..search.questions import search_set
from ..wording import counted, listed
from .relevance import Relevance, sparse_gains

MEASURES = ("ndcg10", "mrr", "recall10", "recall100", "map")
RUN_DEPTH = 1000  # TREC's: results beyond it are neither exported nor scored
DISCOUNTS = 1 / np.log2(np.arange(2, 12))
_QUERIES_AT_ONCE = 2000


class Answered(NamedTuple):
    """The `relevance` of the queries that have an answer, by place, and `notes` on the others."""

    relevance: Relevance
    notes: list[str]


def by_answers(study: Study, asked: QuerySet, rows: IntArray) -> Answered:
    """The answers for a search among `rows`. Only those that the filter excludes are left out.

    Any other that cannot be found is a miss, as in trec_eval: one that is not among `rows`, or not
    in the collection at all. The gains have further columns for the latter.
    """
    collection = study.collection
    grades, unknown = graded_rows(study, asked)
    right = [
        (p, row, grade) for p, each in grades.items() for row, grade in each.items() if grade > 0
    ]
    entries = np.array(right).reshape(-1, 3)
    wanted = entries[:, 1].astype(np.int64)
    is_absent = wanted >= len(collection)
    counts = is_absent | np.isin(wanted, collection.kept(wanted[~is_absent]))
    places, items = entries[counts, :2].astype(np.int64).T
    queries, totals = np.unique(places, return_counts=True)
    shape = len(asked), len(collection) + len(unknown)
    gains = sparse_gains(places, items, entries[counts, 2], shape)
    notes = []
    if absent := [unknown[row - len(collection)] for row in np.unique(wanted[is_absent])]:
        ids = counted(len(absent), "answer")
        notes.append(f"Counted as missed, as no item has their ids: {ids} ({listed(absent)}).")
    if unsearched := int((counts & ~is_absent & ~np.isin(wanted, rows)).sum()):
        answers = counted(unsearched, "answer")
        notes.append(f"Counted as missed, as not every space has their items: {answers}.")
    if outside := int((~counts).sum()):
        notes.append(f"Left out, as their items are not searched: {counted(outside, 'answer')}.")
    lacking = np.setdiff1d(np.arange(len(asked)), queries)
    if asked.answers and len(lacking):
        # A query's id may be its text, which would tell of the answer that a filter leaves out.
        names = [asked.ids[place] for place in np.setdiff1d(lacking, entries[:, 0])]
        count = counted(len(lacking), "query") + (f" ({listed(names)})" if names else "")
        notes.append(f"Not scored, for lack of an answer: {count}.")
    return Answered(Relevance(queries, queries, totals, gains), notes)


def ideal_dcg(relevance: Relevance) -> FloatArray:
    """The discounted gain of each query's best possible ten results."""
    gains = relevance.gains
    own = (gains.data[gains.indptr[t] : gains.indptr[t + 1]] for t in relevance.topics)
    return np.array([-np.sort(-each)[:10] @ DISCOUNTS[: len(each)] for each in own])


def measure(results: IntArray, relevance: Relevance) -> FloatArray:
    """The `MEASURES` (Q, 5) of each query's ranked rows."""
    gains = relevance.of(results)
    hits, ranks, counts = gains > 0, np.arange(1, results.shape[1] + 1), relevance.counts
    values = [
        gains[:, :10] @ DISCOUNTS[: results.shape[1]] / ideal_dcg(relevance),
        (hits / ranks).max(axis=1),
        hits[:, :10].sum(axis=1) / counts,
        hits[:, :100].sum(axis=1) / counts,
        (hits * hits.cumsum(axis=1) / ranks).sum(axis=1) / counts,
    ]
    return np.column_stack(values)


@dataclass(frozen=True, eq=False)
class SetEvaluation:
    """The `values` (Q, 5) of the queries at the places `queries`, and their first ten `results`."""

    queries: IntArray
    values: FloatArray
    results: Results
    notes: list[str]

    @property
    def ndcg(self) -> FloatArray:
        return self.values[:, 0]

    def means(self) -> dict[str, float]:
        return dict(zip(MEASURES, self.values.mean(axis=0).tolist()))


_evaluations = KeptMemo(64, SetEvaluation)


def score_set(
    study: Study,
    space: Space,
    asked: QuerySet,
    rows: IntArray | None = None,
    progress: Progress = SILENT,
) -> SetEvaluation:
    """The measures among the collection's `rows`; by default all that pass the filter.

    An answer that this space alone lacks is a miss.
    """
    return _scored(study, space, asked, rows, progress)


def score_pieces(
    study: Study, asked: QuerySet, rows: IntArray | None = None, progress: Progress = SILENT
) -> SetEvaluation | None:
    """The measures of the piece index, for a set of pieces; None for any other set."""
    return None if asked.first.searches_spaces else _scored(study, None, asked, rows, progress)


def _scored(
    study: Study, space: Space | None, asked: QuerySet, rows: IntArray | None, progress: Progress
) -> SetEvaluation:
    among = study.collection.kept(np.arange(len(study.collection)) if rows is None else rows)

    def compute() -> SetEvaluation:
        relevance, notes = by_answers(study, asked, among)
        if not len(relevance):
            raise ShapescopeError(
                " ".join(
                    [
                        f"The queries '{asked.name}' have no answer to score by; add some.",
                        *notes[:1],
                    ]
                )
            )
        answers = np.intersect1d(relevance.gains.indices, among)
        if space is not None and (lacking := int((space.places(answers) < 0).sum())):
            notes.append(
                f"'{space.name}' has no vector for {counted(lacking, 'answer')}, and misses those."
            )
        view, parts = study.only(among), []
        for start, part in progress.split(range(0, len(relevance), _QUERIES_AT_ONCE)):
            own = relevance.take(slice(start, start + _QUERIES_AT_ONCE))
            if space is not None:
                found = search_set(view, space, asked.take(own.queries), RUN_DEPTH, part)
            else:
                found = search_pieces(view, asked.take(own.queries), RUN_DEPTH, notes, part)
            parts.append((measure(found.rows, own), found.rows[:, :10], found.distances[:, :10]))
        values, *first = map(np.concatenate, zip(*parts))
        return SetEvaluation(relevance.queries, values, Results(*first), notes)

    passing = rows_key(study.collection.kept(np.arange(len(study.collection))))
    view_key = rows_key(among), passing, tuple(study.collection.stand_ins.items())
    spaces = [each.full_key for each in study.spaces]
    files = space is None and study.collection.files_key
    key = space and space.full_key, spaces, asked.key, study.collection.ids_key, files, view_key
    # A query's file may have changed by the next start.
    return _evaluations.get(key, compute, () if asked.files else study.revisions)
