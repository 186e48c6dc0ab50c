"""Derived spaces as they would be, had some items had no part in their fit.

A space that was fitted to an item's neighbours finds them again, which says little about the next
query. So each fold of the queries searches a space that was refitted without it.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.distances.metric import Metric
from ..algorithms.distances.pairwise import HAMMING
from ..arrays import IntArray, map_rows, sample_rows
from ..model.space import Space
from ..model.study import Study
from ..model.transform import FoldParent
from ..progress import Progress

FOLDS = 3  # more would fit each fold's space to more of the items, and take longer
_FIT_ROWS = 20_000  # no fit gains from more


def is_fitted(study: Study, space: Space) -> bool:
    """Whether any step on the way to `space` was fitted to the study's own items."""
    if space.fusion or not space.transform:
        return False
    parents = study.parents(space)
    return space.transform.is_cross_validated or any(is_fitted(study, each) for each in parents)


def folds(queries: int, items: int) -> list[IntArray]:
    """Split the queries into cross-validation folds; fewer if they are few of the items."""
    count = min(FOLDS, -(-FOLDS * queries // items), queries)
    shuffled = np.random.default_rng(0).permutation(queries)
    return [np.sort(each) for each in np.array_split(shuffled, count)]


def refit_excluding(study: Study, space: Space, rows: IntArray, progress: Progress) -> Space:
    """Return the space with all its items, and every step of it fitted without those `rows`."""
    if not (space.transform and is_fitted(study, space)):
        return space
    wholes = study.parents(space)
    refitted = [refit_excluding(study, whole, rows, progress) for whole in wholes]
    others = np.setdiff1d(space.rows, rows)
    others = others[sample_rows(len(others), _FIT_ROWS)]
    parents = [FoldParent(whole, own, own.take(others)) for whole, own in zip(wholes, refitted)]
    return _decoded(space.transform.refit(space, parents, progress), progress)


def _decoded(space: Space, progress: Progress) -> Space:
    """Return a space of codes as floats with the same distances, which are quicker to search."""
    if not space.is_coded:
        return space
    vectors = map_rows(space.metric.apply, space.vectors, progress)
    metric = Metric("l1" if space.metric.name == HAMMING else space.metric.name)
    components = tuple(map(str, range(vectors.shape[1])))
    return replace(space, vectors=vectors, components=components, metric=metric)
