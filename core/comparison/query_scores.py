"""The verdict taken apart: a score for each space and query, whatever the verdict rests on."""

from dataclasses import dataclass

import numpy as np

from ..algorithms.preference.forecast import forecast_by_query
from ..arrays import FloatArray, IntArray
from ..evaluation.class_measures import ALL_QUERIES_LIMIT, MEASURES, SAMPLED_QUERIES
from ..evaluation.judging.item_judging import PairAssessment
from ..evaluation.judging.question_judging import SetAssessment
from ..evaluation.scoring import score
from ..evaluation.verdict.pseudo_labels import query_places
from ..evaluation.verdict.ranking import Ranking
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.known_answers import graded_rows
from ..search.queries.item import ItemQuery


@dataclass(frozen=True, eq=False)
class QueryScores:
    """Each scored space's `values` (Q,), whose mean is its score in the verdict.

    Query i lies on a map where the item `rows[i]` does. It is that item itself; or else it has the
    place `places[i]` in a `query_set`, and the item is its best known or likeliest answer.
    """

    rows: IntArray
    values: dict[str, FloatArray]
    query_set: QuerySet | None = None
    places: IntArray | None = None

    def query(self, study: Study, number: int) -> Query:
        if self.query_set is None or self.places is None:
            return ItemQuery(study.collection.ids[self.rows[number]])
        return self.query_set.queries[self.query_set.ids[self.places[number]]]


def query_scores(study: Study, ranking: Ranking, progress: Progress = SILENT) -> QueryScores:
    """Return the scores behind `ranking`. In a large collection they are those of a sample."""
    shared = study.shared_rows(study.chosen(ranking.estimates))
    if ranking.tiers:
        return _by_labels(study, list(ranking.tiers), shared, progress)
    if ranking.answered and ranking.asked:
        return _by_answers(study, ranking, ranking.asked, shared)
    if isinstance(judged := ranking.judged, SetAssessment):
        gains = judged.pool.expected_gains(judged.weights.mean)
        places = np.arange(len(gains))
        likeliest = judged.pool.items[places, judged.pool.posterior(judged.weights.mean).argmax(1)]
        return QueryScores(likeliest, _as_shares(ranking, gains), judged.asked, places)
    if isinstance(judged, PairAssessment):
        rows, tiers = forecast_by_query(judged.preference, judged.pairs, judged.items)
        return QueryScores(rows, _as_shares(ranking, tiers))
    values = {name: each.by_query for name, each in ranking.estimates.items()}
    return QueryScores(ranking.rows[query_places(ranking.rows)], values)


def _by_labels(study: Study, names: list[str], rows: IntArray, progress: Progress) -> QueryScores:
    """A large collection gets more queries than its verdict had, so that each cell has some."""
    limit = SAMPLED_QUERIES if len(rows) > ALL_QUERIES_LIMIT else None
    found = {
        name: score(study, study.space(name), rows, queries=limit, progress=part)
        for name, part in progress.split(names)
    }
    column = MEASURES.index("first_tier")
    values = {name: each.values[:, column] for name, each in found.items()}
    return QueryScores(found[names[0]].queries, values)


def _by_answers(study: Study, ranking: Ranking, query_set: QuerySet, rows: IntArray) -> QueryScores:
    """A query none of whose answers is on the maps has no place there."""
    grades, mapped = graded_rows(study, query_set)[0], set(rows.tolist())
    places = next(iter(ranking.answered.values())).queries

    def best_answer(said: dict[int, float]) -> int:
        right = [row for row, grade in said.items() if grade > 0 and row in mapped]
        return max(right, key=said.__getitem__, default=-1)

    answers = np.array([best_answer(grades[place]) for place in places.tolist()])
    values = {name: each.ndcg[answers >= 0] for name, each in ranking.answered.items()}
    return QueryScores(answers[answers >= 0], values, query_set, places[answers >= 0])


def _as_shares(ranking: Ranking, forecasts: FloatArray) -> dict[str, FloatArray]:
    """Return each space's column, scaled so that its mean is the share that the verdict states."""
    assert ranking.judged
    shares = ranking.judged.shares
    return {
        space.name: column * shares[space.name] / max(column.mean(), 1e-12)
        for space, column in zip(ranking.judged.spaces, forecasts.T)
    }
