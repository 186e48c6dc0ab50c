"""Scoring a space against the answers of a query set, with the measures of trec_eval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray, IntArray
from ..errors import ShapescopeError
from ..memo import Memo, rows_key
from ..model.queries import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..wording import counted, listed
from .engine import Results
from .piece_results import search_pieces
from .questions import search_set
from .relevance import Relevance, sparse_gains

MEASURES = ("ndcg10", "mrr", "recall10", "recall100", "map")
RUN_DEPTH = 1000  # TREC's: results beyond it are neither exported nor scored
DISCOUNTS = 1 / np.log2(np.arange(2, 12))
_QUERIES_AT_ONCE = 2000
_evaluations: Memo["SetEvaluation"] = Memo(64)


class Answered(NamedTuple):
    """The `relevance` of the queries that have an answer, by place, and `notes` on the others."""

    relevance: Relevance
    notes: list[str]


def graded_rows(study: Study, asked: QuerySet) -> tuple[dict[int, dict[int, float]], list[str]]:
    """Each query's grades by row, under its place; and the ids that name no item."""
    names = list(dict.fromkeys(item for each in asked.answers.values() for item in each))
    found = (study.collection.index.find(name, longer=False) for name in names)
    rows = {name: each[0] for name, each in zip(names, found) if len(each) == 1}
    grades = {
        place: {rows[item]: grade for item, grade in asked.answers[name].items() if item in rows}
        for place, name in enumerate(asked.ids)
        if name in asked.answers
    }
    return grades, [name for name in names if name not in rows]


def by_answers(study: Study, asked: QuerySet, rows: IntArray) -> Answered:
    """An answer that is not among `rows` cannot be found, so it is left out, and is no miss."""
    grades, unknown = graded_rows(study, asked)
    right = [
        (p, row, grade) for p, each in grades.items() for row, grade in each.items() if grade > 0
    ]
    entries = np.array(right).reshape(-1, 3)
    inside = np.isin(entries[:, 1], rows)
    places, items = entries[inside, :2].astype(np.int64).T
    queries, counts = np.unique(places, return_counts=True)
    gains = sparse_gains(places, items, entries[inside, 2], (len(asked), len(study.collection)))
    notes = []
    if unknown:
        ids = counted(len(unknown), "id")
        notes.append(f"Left out of the answers, as no item has them: {ids} ({listed(unknown)}).")
    if outside := int((~inside).sum()):
        notes.append(f"Left out, as their items are not searched: {counted(outside, 'answer')}.")
    lacking = [asked.ids[place] for place in np.setdiff1d(np.arange(len(asked)), queries)]
    if asked.answers and lacking:
        count = counted(len(lacking), "query")
        notes.append(f"Not scored, for lack of an answer: {count} ({listed(lacking)}).")
    return Answered(Relevance(queries, queries, counts, gains), notes)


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
) -> SetEvaluation:
    """The measures of the piece index, for a set of pieces. A featureless one finds nothing."""
    return _scored(study, None, asked, rows, progress)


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
        answers = np.unique(relevance.gains.indices)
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
                found = search_pieces(view, asked.take(own.queries), RUN_DEPTH, part)
            parts.append((measure(found.rows, own), found.rows[:, :10], found.distances[:, :10]))
        values, *first = map(np.concatenate, zip(*parts))
        return SetEvaluation(relevance.queries, values, Results(*first), notes)

    return _evaluations.get((space, study.spaces, asked, rows_key(among)), compute)
