"""Pruning plans and smaller sizes, scored by a comparison's queries before they become spaces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..algorithms.compression.pruning import Plan, suggest, toggle
from ..algorithms.distances.pairwise import smallest
from ..arrays import IntArray
from ..errors import ShapescopeError
from ..evaluation.cross_validation import folds, refit_excluding
from ..evaluation.intervals import student_margin
from ..evaluation.verdict.estimating import ESTIMATE_ROWS
from ..mapping.maps import MapSettings, SpaceMap, map_space
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.encoding import can_encode
from ..search.engine import Batch, Results, mask_of, search
from ..transforms.prune.pruning import pruned
from ..transforms.prune.transform import Prune
from ..transforms.reduction import Reduction
from ..transforms.shrink.fidelity import sample_with_neighbours
from .changed_queries import Changes, task_for

FEWEST_QUERIES = 20  # fewer cannot tell what a plan does
_HALVINGS = 5


class Cost(NamedTuple):
    """The `gain` in the mean score from one step, and whether it `is_sure`, and not chance."""

    gain: float
    is_sure: bool


class ComponentCurve(NamedTuple):
    """The `measure` of a `space` with so many components, `suggested` or drawn at `random`."""

    space: str
    measure: str
    counts: list[int]
    suggested: list[float]
    random: list[float]


class _Fold(NamedTuple):
    """The `numbers` of some queries, the `parent` refitted without them, and its other items."""

    numbers: IntArray
    parent: Space
    training: Space


class Trials:
    """Scores and maps what is made from `parent`, as a comparison on the collection's `rows` would.

    If there are many items, `parent` becomes a sample, and `is_sampled` says so; but a set's
    queries search them all. A set that cannot search the space is left as `unasked`.
    """

    def __init__(
        self,
        study: Study,
        parent: Space,
        rows: IntArray,
        settings: MapSettings,
        *,
        use_labels: bool = True,
        asked: QuerySet | None = None,
        progress: Progress = SILENT,
    ) -> None:
        self.unasked = asked if asked and not can_encode(study, parent, asked) else None
        asked = None if self.unasked else asked
        mapped = sample_with_neighbours(parent.take(rows))
        self.is_sampled = not asked and len(mapped) < len(rows)
        if not asked and len(parent.rows) > ESTIMATE_ROWS:
            parent, rows = parent.take(mapped), mapped
        self.parent, self.settings = parent, settings
        self.task = task_for(study, rows, use_labels=use_labels, asked=asked)
        self.map = map_space(parent, settings, mapped, progress.part(0, 0.5))
        self._folds = [] if asked else list(self._refits(progress.part(0.5, 1)))
        self._original = self._search(parent, progress.quiet())
        self.unchanged = self.changes(parent)

    def _refits(self, progress: Progress) -> Iterator[_Fold]:
        """A parent that was learned takes seconds to refit, so all plans share these."""
        task, rows = self.task, self.parent.rows
        for numbers, part in progress.split(folds(len(task.queries), len(rows))):
            queries = task.queries[numbers]
            refitted = refit_excluding(task.study, self.parent, queries, part.quiet())
            refitted = refitted if len(refitted.rows) == len(rows) else refitted.take(rows)
            yield _Fold(numbers, refitted, refitted.take(np.setdiff1d(rows, queries)))

    def _needs_no_refit(self, step: Reduction) -> bool:
        """Whether it only drops components that the user chose, and takes nothing from a fit."""
        parent, metric = self.parent, self.parent.metric
        if metric.roots or metric.centre is not None or metric.exact.limits is not None:
            return False
        if self._folds[0].parent is not parent or parent.is_coded:
            return False
        return isinstance(step, Prune) and {len(group) for group in step.plan} == {1}

    def _search(self, space: Space, progress: Progress) -> Results:
        if self.task.asked:
            return self.task.search(space, progress)
        if space is self.parent:
            return self._search_refits(None, progress)
        assert isinstance(space.recipe, Reduction)
        step = space.recipe.for_subset(self.parent, self.parent)
        if self._needs_no_refit(step):
            return self._search_at_once(space)
        return self._search_refits(step, progress)

    def _search_refits(self, step: Reduction | None, progress: Progress) -> Results:
        """Each fold's queries search the parent, after any `step` that is fitted without them."""
        task, parts, quiet = self.task, [], progress.quiet()
        for numbers, space, training in progress.over(self._folds):
            if step:
                space = step.applied("", space, step.fit(training, quiet), quiet)
            queries, mask = Batch(task.queries[numbers]), mask_of(task.rows, space)
            parts.append(search(space, queries, task.depth, mask, quiet))
        order = np.argsort(np.concatenate([fold.numbers for fold in self._folds]))
        return Results(*(np.vstack(each)[order] for each in zip(*parts)))

    def _search_at_once(self, space: Space) -> Results:
        """All items are queries in one space, so half of the distances give the rest."""
        rows = self.task.rows
        matrix = space.distances_among(space.places(rows))
        np.minimum(matrix, np.finfo(np.float32).max, out=matrix)
        np.fill_diagonal(matrix, np.inf)
        matrix = matrix[rows.searchsorted(self.task.queries)]
        best = smallest(matrix, min(self.task.depth, len(rows) - 1))
        return Results(rows[best], np.take_along_axis(matrix, best, axis=1))

    def child(self, plan: Plan) -> Space:
        """Return the parent pruned by `plan`; itself, if that changes nothing."""
        if len(plan) == self.parent.dimensions:
            return self.parent
        return pruned(self.parent, plan, f"{self.parent.name}, pruned")

    def changes(self, child: Space, progress: Progress = SILENT) -> Changes:
        found = self._original if child is self.parent else self._search(child, progress)
        return Changes.of(self.task, (self.parent, child), (self._original, found))

    def map_of(
        self, child: Space, *, all_seeds: bool = False, progress: Progress = SILENT
    ) -> SpaceMap:
        """Return its map, flipped to match the parent's. Uniformity takes `all_seeds`."""
        settings = self.settings if all_seeds else replace(self.settings, seeds=1)
        return map_space(child, settings, self.map.rows, progress).matching(self.map)

    def costs(
        self, plan: Plan, now: Changes, groups: Sequence[IntArray], progress: Progress = SILENT
    ) -> Iterator[Cost | None]:
        """Yield what removing each group from `plan` would do, or putting it back if it is out.

        The last group that is left has None. All the sure ones hold together, at 95%.
        """
        for group in progress.over(groups):
            try:
                child = self.child(toggle(plan, group.tolist()))
            except ShapescopeError:
                yield None
                continue
            gains = self.changes(child, progress.quiet()).after - now.after
            margin = student_margin(gains, tail=0.025 / len(groups))
            gain = float(gains.mean())
            yield Cost(gain, len(gains) >= FEWEST_QUERIES and abs(gain) > margin)

    def curve(self, progress: Progress = SILENT) -> ComponentCurve:
        """Return the scores as the components are halved again and again."""
        parent = self.parent
        counts = sorted({max(parent.dimensions >> step, 1) for step in range(_HALVINGS + 1)})
        shuffled = np.random.default_rng(0).permutation(parent.dimensions).tolist()

        def score(step: Prune) -> float:
            if self.task.asked:
                child = self.child(step.plan or suggest(parent.points, step.size))
                found = self._search(child, progress.quiet())
            else:
                found = self._search_refits(step, progress.quiet())
            return float(self.task.scores(found.rows, self._original.rows).mean())

        suggested, random, whole = [], [], float(self.unchanged.after.mean())
        for count in progress.over(counts[:-1]):
            suggested.append(score(Prune(size=count)))
            random.append(score(Prune(plan=tuple((each,) for each in sorted(shuffled[:count])))))
        return ComponentCurve(
            parent.name, self.task.measure, counts, [*suggested, whole], [*random, whole]
        )
