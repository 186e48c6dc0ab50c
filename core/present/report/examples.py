"""The report's example queries: which to show, and what each space finds for them."""

import base64
import io
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...algorithms.distances.neighbours import shared_share
from ...arrays import IntArray, sample_rows
from ...evaluation.class_measures import MEASURES
from ...evaluation.scoring import quick_score
from ...evaluation.verdict.ranking import Ranking
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...search.answering import answer
from ...search.known_answers import Known, graded_rows
from ...search.queries.item import ItemQuery
from ..scenes.previews import Face, display_of, face, result_face
from ..scenes.query_views import query_face

_PICTURES, _TEXTS = 4, 3  # results in a row
_PIXELS = 160


@dataclass(frozen=True)
class Card:
    """An item or a query. `is_right` is None where nothing tells."""

    name: str
    label: str
    text: str
    is_right: bool | None = None


@dataclass(frozen=True)
class Strip:
    """Cards in a row, and one `picture` of them all as a data URI, if they have pictures."""

    title: str
    cards: list[Card]
    picture: str


@dataclass(frozen=True)
class Example:
    query: Strip
    results: list[Strip]


@dataclass(frozen=True)
class Examples:
    """A source of examples. A query is an item's row, or its place in the set that was `asked`."""

    study: Study
    asked: QuerySet | None
    _faces: dict[int, Face] = field(default_factory=dict)

    def typical(self, rows: IntArray, count: int) -> IntArray:
        """Return queries drawn at random."""
        queries = np.arange(len(self.asked)) if self.asked else rows
        return queries[sample_rows(len(queries), count)]

    def search(
        self, queries: IntArray, spaces: Sequence[Space], progress: Progress
    ) -> list[Example]:
        return [self._example(int(each), spaces, part) for each, part in progress.split(queries)]

    def _example(self, query: int, spaces: Sequence[Space], progress: Progress) -> Example:
        study, collection = self.study, self.study.collection
        top = _TEXTS if display_of(collection).form == "text" else _PICTURES
        right: Container[int] | None = None
        if self.asked:
            alone = self.asked.take([query])
            known = Known(alone, frozenset())
            found = [answer(study, alone.first, s, top, known=known) for s in progress.over(spaces)]
            if grades := graded_rows(study, alone)[0].get(0):
                right = [row for row, grade in grades.items() if grade > 0]
            shown = query_face(study, alone.first, _PIXELS)
            name = "" if alone.first.text else alone.ids[0]
            asking = Strip("", [Card(name, "", _words(shown))], _picture([shown]))
        else:
            found = [answer(study, ItemQuery(collection.ids[query]), s, top) for s in spaces]
            if collection.label(query):
                right = np.flatnonzero(collection.classes == collection.classes[query])
            asking = self._strip("", [query], None)
        results = []
        for space, each in zip(spaces, found):
            if self.asked and alone.first.text:  # a text's face is the passage that matches
                for row in each.rows.tolist():
                    self._faces[row] = result_face(study, space, alone.first, row, _PIXELS)
            results.append(self._strip(space.name, each.rows.tolist(), right))
        return Example(asking, results)

    def _strip(self, title: str, rows: list[int], right: Container[int] | None) -> Strip:
        collection = self.study.collection
        for row in set(rows) - set(self._faces):
            self._faces[row] = face(self.study, row, _PIXELS)
        cards = [
            Card(
                name=collection.name(row),
                label=collection.label(row),
                text=_words(self._faces[row]),
                is_right=None if right is None else row in right,
            )
            for row in rows
        ]
        return Strip(title, cards, _picture([self._faces[row] for row in rows]))


def _words(shown: Face) -> str:
    return shown if isinstance(shown, str) else ""


def _picture(faces: Sequence[Face]) -> str:
    from PIL import Image

    pictures = {place: each for place, each in enumerate(faces) if isinstance(each, np.ndarray)}
    if not pictures:
        return ""
    margin = _PIXELS // 20
    pitch = _PIXELS + 2 * margin
    strip = Image.new("RGBA", (pitch * len(faces), pitch))
    for place, picture in pictures.items():
        strip.paste(Image.fromarray(picture), (place * pitch + margin, margin))
    strip.save(output := io.BytesIO(), "webp", quality=85, method=2)
    return f"data:image/webp;base64,{base64.b64encode(output.getvalue()).decode()}"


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
        return found.queries[order[found.ndcg[order] < 1][:count]], f"{words} These fare worst."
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
