"""The report's example queries: which to show, and what each space finds for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.distances.neighbours import shared_share
from ...arrays import IntArray, sample_rows
from ...evaluation.class_measures import MEASURES
from ...evaluation.scoring import quick_score
from ...evaluation.verdict.ranking import Ranking
from ...model.queries.query import Query
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...parallel import spread
from ...progress import Progress
from ...search.answering import answer
from ...search.known_answers import Known, answer_rows
from ...search.queries.item import ItemQuery
from ..scenes.previews import display_of
from .cards import Card, Strip, query_card, result_strip
from .filtering import showable_queries

_PICTURES, _TEXTS = 4, 3  # results in a row
_PIXELS = 160


@dataclass(frozen=True)
class Example:
    query: Card
    results: list[Strip]


@dataclass(frozen=True)
class Examples:
    """A source of examples. A query is an item's row, or its place in the set that was `asked`."""

    study: Study
    asked: QuerySet | None

    def typical(self, rows: IntArray, count: int) -> IntArray:
        """Return queries drawn at random."""
        queries = np.arange(len(self.asked)) if self.asked else rows
        queries = showable_queries(self.study, self.asked, queries)
        return queries[sample_rows(len(queries), count)]

    def search(
        self, queries: IntArray, spaces: Sequence[Space], progress: Progress
    ) -> list[Example]:
        return spread(lambda each: self._example(each, spaces), queries.tolist(), progress)

    def _example(self, number: int, spaces: Sequence[Space]) -> Example:
        study = self.study
        top = _TEXTS if display_of(study.collection).form == "text" else _PICTURES
        query: Query
        if self.asked:
            alone = self.asked.take([number])
            query, known = alone.first, Known(alone, answer_rows(study, alone, 0))
            card = query_card(study, query, _PIXELS)
            card = replace(card, name="" if query.text else alone.ids[0], caption="")
        else:
            query, known = ItemQuery(study.collection.ids[number]), None
            card = query_card(study, query, _PIXELS)
        found = [answer(study, query, space, top, known=known) for space in spaces]
        return Example(card, [result_strip(each, _PIXELS) for each in found])


def worst_queries(
    study: Study, ranking: Ranking, rows: IntArray, count: int, progress: Progress
) -> tuple[IntArray, str]:
    """Return the queries that the leading space serves worst, and a sentence on their choice.

    There are none if neither labels, answers nor another space can tell.
    """
    best = ranking.best
    if found := ranking.answered.get(best):
        order = np.lexsort((found.values[:, -1], found.ndcg))
        missed = f"{np.count_nonzero(found.ndcg == 0):,} of {len(order):,}"
        words = f"For {missed} queries, {best} has no answer among its first ten results."
        worst = showable_queries(study, ranking.asked, found.queries[order[found.ndcg[order] < 1]])
        return worst[:count], f"{words} These fare worst."
    if ranking.tiers:
        scored = quick_score(study, study.space(best), rows, progress)
        precisions = scored.values[:, MEASURES.index("map")]
        order = np.argsort(precisions, kind="stable")
        order = order[precisions[order] < 1]
        firsts = np.sort(np.unique(scored.classes[order], return_index=True)[1])
        words = (
            f"The queries that {best} serves worst, at most one of a class. "
            "A query that looks unlike its class may have the wrong label."
        )
        return scored.queries[order[firsts[:count]]], words
    others = [near for n, near in ranking.neighbours.items() if n not in (best, *ranking.fusions)]
    if ranking.asked or not others:
        return rows[:0], ""
    confirmed = np.mean([shared_share(ranking.neighbours[best], near) for near in others], axis=0)
    words = (
        f"The queries whose results in {best} the other spaces confirm least. "
        "That makes them doubtful; it does not prove them wrong."
    )
    return ranking.rows[np.argsort(confirmed, kind="stable")[:count]], words
