"""Scoring spaces against labels."""

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows
from ..errors import ShapescopeError
from ..memo import Memo, rows_key
from ..model.collection import UNLABELLED, Collection, Relevance
from ..model.judgements import judged_relevance
from ..model.recipes import Fused
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from .evaluation import ALL_QUERIES_LIMIT, DistanceRows, Evaluation, evaluate, tier_image

QUICK_QUERIES = 200
_evaluations: Memo[Evaluation] = Memo(64)


def _distances_within(space: Space, rows: IntArray) -> DistanceRows:
    places = space.places(rows)

    def distance_rows(which: IntArray) -> FloatArray:
        found = space.distances_from(places[which])
        return found if len(rows) == len(space.rows) else found[:, places]

    return distance_rows


def score(
    collection: Collection,
    space: Space,
    rows: IntArray | None = None,
    *,
    queries: int | None = None,
    relevance: Relevance | None = None,
    progress: Progress = SILENT,
) -> Evaluation:
    """The retrieval measures among the collection's `rows`; by default all that the space has.

    Hits are those of the labels in use, unless another `relevance` is given.
    """
    among = collection.kept(space.rows if rows is None else rows)
    classes = (relevance or collection.relevance).classes[among]
    distance_rows = _distances_within(space, among)
    key = (space.key, rows_key(among), rows_key(classes), queries)
    return _evaluations.get(
        key, lambda: evaluate(distance_rows, classes, limit=queries, progress=progress)
    )


def judged_relevance_for(study: Study, space: Space) -> Relevance:
    if isinstance(space.recipe, Fused) and space.recipe.judgements:
        raise ShapescopeError(
            f"'{space.name}' was fitted to the judgements, so they cannot score it; use labels."
        )
    return judged_relevance(study.collection.ids, study.likenesses)


def quick_score(
    collection: Collection, space: Space, rows: IntArray | None = None, progress: Progress = SILENT
) -> Evaluation:
    """Exact for a modest collection; for a large one, on enough queries to place a dot in
    a chart."""
    large = len(collection.kept(space.rows if rows is None else rows)) > ALL_QUERIES_LIMIT
    return score(
        collection, space, rows, queries=QUICK_QUERIES if large else None, progress=progress
    )


def tiers(collection: Collection, space: Space, limit: int = 1000) -> tuple[IntArray, IntArray]:
    """The tier image of labelled items, class by class, and the item behind each of its rows."""
    rows = collection.kept(space.rows)
    classes = collection.classes[rows]
    places = np.flatnonzero(classes != UNLABELLED)
    places = places[sample_rows(len(places), min(limit, 20_000_000 // len(classes)))]
    places = places[np.argsort(classes[places], kind="stable")]
    return tier_image(_distances_within(space, rows), classes, places), rows[places]
