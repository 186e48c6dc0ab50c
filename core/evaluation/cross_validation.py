"""Pruned, shrunk and learned spaces as they would be had some items had no part in their fit.

A space that was fitted to an item's neighbours finds them again, which says little about the next
query. So such a space is scored by a twin, fitted in the same way without the queries.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.compression.pruning import fit_merge, suggest
from ..algorithms.compression.shrinking import Shrinker
from ..algorithms.manifold.learning import Settings, learn
from ..algorithms.metrics.distances import HAMMING
from ..algorithms.metrics.metric import Metric, fit_metric
from ..arrays import IntArray, map_rows, sample_rows
from ..model.recipes import Learned, MetricChoice, Pruned, Reduced, Shrunk
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress

FOLDS = 3  # more would fit each twin to more of the items, and take longer
_FIT_ROWS = 20_000  # no fit gains from more


def is_fitted(study: Study, space: Space) -> bool:
    """Whether it was pruned, shrunk or learned from the study's own items."""
    recipe = space.recipe
    if isinstance(recipe, Learned) and recipe.corpus:
        return is_fitted(study, study.space(recipe.parent))
    return isinstance(recipe, Reduced)


def folds(queries: int, items: int) -> list[IntArray]:
    """The places of so many queries, in as few groups as leave most of the items to fit to."""
    count = min(FOLDS, -(-FOLDS * queries // items), queries)
    return [
        np.sort(each)
        for each in np.array_split(np.random.default_rng(0).permutation(queries), count)
    ]


def twin_without(study: Study, space: Space, rows: IntArray, progress: Progress) -> Space:
    """The space with all its items, and with every step of it fitted without those `rows`."""
    recipe = space.recipe
    if not isinstance(recipe, Reduced) or not is_fitted(study, space):
        return space
    real = study.space(recipe.parent)
    parent = twin_without(study, real, rows, progress)
    others = np.flatnonzero(~np.isin(parent.rows, rows))
    training, metric = parent.vectors[others[sample_rows(len(others), _FIT_ROWS)]], parent.metric
    if recipe.parent_metrics != [MetricChoice.of(real.metric)] and not parent.is_coded:
        metric = fit_metric(training, *recipe.parent_metrics[0])
    if isinstance(recipe, Pruned):
        plan = recipe.merge.plan
        if plan == suggest(real.points, len(plan)):  # and so not the user's own choice
            plan = suggest(metric.apply(training), len(plan))
        merge, measure = fit_merge(plan, training, metric)
        step, made_as = merge.apply, recipe.parent_metric
    elif isinstance(recipe, Shrunk):
        shrinking = Shrinker(training, metric).fit(recipe.shrinking.size)
        step, measure = shrinking.apply, shrinking.encoding.measure
        made_as = MetricChoice.of(measure)
    else:
        projection, measure = recipe.projection, Metric("cosine")
        if not recipe.corpus:
            projection = learn(
                training, training, metric, _within(recipe, len(training)), progress
            ).projection
        step, made_as = projection.apply, MetricChoice.of(measure)
    vectors = map_rows(step, parent.vectors, progress, working_width=2000)
    if vectors.dtype.kind != "f":
        vectors = map_rows(measure.apply, vectors, progress)
        measure = Metric("l1" if measure.name == HAMMING else measure.name)
    elif made_as != MetricChoice.of(space.metric):  # the user has changed its metric since
        measure = fit_metric(vectors, *MetricChoice.of(space.metric))
    components = tuple(map(str, range(vectors.shape[1])))
    return replace(space, vectors=vectors, components=components, metric=measure)


def _within(recipe: Learned, rows: int) -> Settings:
    """Its settings, less any sizes that so few rows cannot hold."""
    settings = recipe.settings
    sizes = (settings.samples, settings.min_size, settings.neighbours, settings.dimensions)
    if all(size is None or size < 0.9 * rows for size in sizes) and not settings.min_size:
        return settings
    return replace(settings, samples=None, min_size=None, neighbours=None, dimensions=None)
