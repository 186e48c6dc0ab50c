"""Scoring spaces against labels or judgements."""

import numpy as np

from ..arrays import IntArray, blocks, sample_rows
from ..errors import ShapescopeError
from ..memo import rows_key
from ..model.collection import UNLABELLED, Collection
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..results import KeptMemo
from ..search.engine import Batch, mask_of, search
from .class_measures import ALL_QUERIES_LIMIT, Evaluation, Ranker, evaluate, sampled
from .cross_validation import folds, is_fitted, refit_excluding
from .relevance import Relevance, by_classes, by_judgements

QUICK_QUERIES = 200
_evaluations = KeptMemo(64, Evaluation)


def ranker(space: Space, rows: IntArray) -> Ranker:
    """A function that ranks the collection's `rows` in `space`."""
    space.prepare()
    mask = mask_of(rows, space)
    return lambda queries, k: search(space, Batch(queries), k, mask).rows


def _evaluate(
    study: Study,
    space: Space,
    rows: IntArray,
    relevance: Relevance,
    limit: int | None,
    progress: Progress,
) -> Evaluation:
    """A space that was fitted to the items ranks each query by a refit that never saw it."""
    if not is_fitted(study, space) or not len(relevance):
        return evaluate(ranker(space, rows), relevance, len(rows), limit=limit, progress=progress)
    used, parts = sampled(relevance, len(rows), limit), []
    groups = folds(len(used), len(space.rows))
    for group, part in progress.split(groups):
        asked = used.take(group)
        refitted = refit_excluding(study, space, asked.queries, part.quiet())
        parts.append(
            evaluate(ranker(refitted, rows), asked, len(rows), limit=len(asked), progress=part)
        )
    order = np.argsort(np.concatenate(groups))
    values = np.vstack([each.values for each in parts])[order]
    precisions = np.vstack([each.precisions for each in parts])[order]
    return Evaluation(used.queries, used.topics, values, precisions, len(used) < len(relevance))


def score(
    study: Study,
    space: Space,
    rows: IntArray | None = None,
    *,
    queries: int | None = None,
    classes: IntArray | None = None,
    progress: Progress = SILENT,
) -> Evaluation:
    """The measures among the collection's `rows`, by the labels in use or by other `classes`."""
    among = study.collection.kept(space.rows if rows is None else rows)
    truth = study.collection.classes if classes is None else classes
    key = space.key, is_fitted(study, space), rows_key(among), rows_key(truth[among]), queries

    def compute() -> Evaluation:
        return _evaluate(study, space, among, by_classes(truth, among), queries, progress)

    return _evaluations.get(key, compute, study.revisions)


def score_as_fitted(study: Study, space: Space, progress: Progress = SILENT) -> Evaluation:
    """The measures of the very vectors that `space` holds, without cross-validation."""
    rows = study.collection.kept(space.rows)
    relevance = by_classes(study.collection.classes, rows)
    return evaluate(ranker(space, rows), relevance, len(rows), progress=progress)


def score_by_judgements(study: Study, space: Space) -> Evaluation:
    if space.combination and space.combination.judgements:
        raise ShapescopeError(
            f"'{space.name}' was fitted to the judgements, so they cannot score it; use labels."
        )
    rows = study.collection.kept(space.rows)
    if not len(relevance := by_judgements(study, rows)):
        raise ShapescopeError("No two of these items were judged alike; judge some first.")
    return _evaluate(study, space, rows, relevance, None, SILENT)


def quick_score(
    study: Study, space: Space, rows: IntArray | None = None, progress: Progress = SILENT
) -> Evaluation:
    """Like `score`, but a large collection gets only enough queries to place a dot in a chart."""
    large = len(study.collection.kept(space.rows if rows is None else rows)) > ALL_QUERIES_LIMIT
    return score(study, space, rows, queries=QUICK_QUERIES if large else None, progress=progress)


def tiers(collection: Collection, space: Space, limit: int = 1000) -> tuple[IntArray, IntArray]:
    """The tier image of labelled items, class by class, and the item behind each of its rows.

    A pixel is 3 where the column is the row's nearest item, 2 in its first tier, 1 in its second.
    """
    rows, classes = collection.kept(space.rows), collection.classes
    shown = rows[classes[rows] != UNLABELLED]
    shown = shown[sample_rows(len(shown), min(limit, 20_000_000 // len(rows)))]
    shown = shown[np.argsort(classes[shown], kind="stable")]
    others = np.bincount(classes[rows] + 1)[classes[shown] + 1, None] - 1
    rank, image = ranker(space, rows), np.zeros((len(shown), len(shown)), np.int8)
    for block in blocks(len(shown), 2 * len(collection)):
        order = rank(shown[block], max(1, len(rows) - 1))
        ranks = np.zeros((len(order), len(collection)), np.int32)
        np.put_along_axis(ranks, order, np.arange(order.shape[1], dtype=np.int32), axis=1)
        ranks, size = ranks[:, shown], others[block]
        image[block] = np.select([ranks == 0, ranks < size, ranks < 2 * size], [3, 2, 1])
    return image, shown
