"""Transforms that map each vector of one parent on its own.

A subclass defines `fit`, `transform` and `describe`. Rebuilds, cross-validation and the repair of
damaged spaces follow from those.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from ..algorithms.distances.metric import Metric
from ..algorithms.distances.outliers import ordinary_range
from ..arrays import FloatArray, map_rows
from ..errors import ShapescopeError
from ..model.recipes import Extracted
from ..model.space import Space
from ..model.study import Damaged, Study
from ..model.transform import FoldParent, Transform
from ..progress import SILENT, Progress

_WORKING_WIDTH = 2000  # values a row, such as an RBF network's units


class Fit(NamedTuple):
    """A transform's fitted `state`, the names of its `components`, and their `metric`."""

    state: Any
    components: tuple[str, ...]
    metric: Metric


def as_parent(study: Study, name: str) -> Space:
    """Return the space called `name`, which must not be a fusion."""
    space = study.space(name)
    if space.fusion:
        raise ShapescopeError(
            f"'{name}' is fused, and is fitted anew whenever its items change; start from one of "
            f"its members, such as '{space.parents[0]}'."
        )
    return space


def has_new_fit(old: Study, new: Study, name: str) -> bool:
    """Whether a space or an ancestor has a new fit or new weights, so its components are others."""
    before, after = old.space(name), new.space(name)
    if before.transform and after.transform:
        is_refitted = before.transform.state is not after.transform.state
        return is_refitted or any(has_new_fit(old, new, parent) for parent in before.parents)
    was, now = before.extracted, after.extracted
    return bool(was and now and (now.fit or now.weights) and was.version != now.version)


def signature(space: Space | Damaged) -> object:
    """Return a value that is equal for spaces whose components mean the same."""
    return space.components, space.recipe.version if isinstance(space.recipe, Extracted) else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Reduction(Transform):
    clips_outliers: ClassVar[bool] = True

    @abstractmethod
    def fit(self, training: Space, progress: Progress) -> Fit:
        """Fit the parameters to the vectors and the metric of `training`."""

    def training_space(self, study: Study, parent: Space) -> Space:
        return parent

    def for_subset(self, whole: Space, training: Space) -> Self:
        """Return the parameters with which `training` gets what `whole` got from these."""
        return self

    def for_new_components(self, training: Space, name: str) -> Self:
        """Return the parameters for a parent whose components now mean other things."""
        return self

    def derive(self, study: Study, name: str, progress: Progress = SILENT) -> Space:
        if len(self.parents) != 1:
            raise ShapescopeError(f"Name one space to {self.kind}.")
        parent = as_parent(study, self.parents[0])
        fit = self.fit(self.training_space(study, parent), progress.part(0, 0.5))
        return self.applied(name, parent, fit, progress.part(0.5, 1))

    def applied(
        self,
        name: str,
        parent: Space,
        fit: Fit,
        progress: Progress = SILENT,
        vectors: FloatArray | None = None,
    ) -> Space:
        """Return the space that a `fit` makes of `parent`, whose `vectors` may be known already."""
        metrics = self.parent_metrics or (parent.metric.choice,)
        fitted = replace(self, parents=(parent.name,), parent_metrics=metrics, state=fit.state)
        if vectors is None:
            vectors = fitted.transform_rows(parent.vectors, progress)
        return Space(name, parent.rows, vectors, fit.components, fit.metric, fitted)

    def transform_rows(self, vectors: FloatArray, progress: Progress = SILENT) -> FloatArray:
        return map_rows(self.transform, vectors, progress, working_width=_WORKING_WIDTH)

    @property
    def is_cross_validated(self) -> bool:
        return True

    def refit(self, space: Space, parents: list[FoldParent], progress: Progress) -> Space:
        ((whole, parent, training),) = parents
        if not self.is_cross_validated:
            return replace(space, vectors=self.transform_rows(parent.vectors, progress))
        training = self._as_at_first(training, whole)
        return self.for_subset(whole, training)._in_place_of(space, parent, training, progress)

    def follow(self, space: Space, old: Study, new: Study, progress: Progress) -> Space:
        """The state is kept while the components mean the same, so that vectors stay comparable."""
        (before,), (parent,) = old.parents(space), new.parents(space)
        if before is parent:
            return space
        if has_new_fit(old, new, parent.name):
            training = self._as_at_first(self.training_space(new, parent), parent)
            renewed = self.for_new_components(training, space.name)
            return renewed._in_place_of(space, parent, training, progress)
        if signature(before) != signature(parent):
            raise ShapescopeError(
                f"The components of '{parent.name}' have changed, and '{space.name}' was made from "
                f"the old ones; remove '{space.name}' first."
            )
        vectors = self.transform_rows(parent.vectors, progress)
        is_clipped = self.clips_outliers and parent.metric.limits is not None
        metric = replace(space.metric, limits=ordinary_range(vectors) if is_clipped else None)
        return replace(space, rows=parent.rows, vectors=vectors, metric=metric)

    def restore(self, lost: Damaged, old: Study, new: Study, progress: Progress) -> Space | Damaged:
        (name,) = self.parents
        if self.state is None or name not in new.names:
            return lost
        parent = new.space(name)
        known: list[Space | Damaged] = [*old.damaged, *old.spaces]
        before = next((each for each in known if each.name == name), None)
        is_same = before and not lost.outdated and signature(before) == signature(parent)
        if not (is_same and lost.metric):  # and no later build may take this parent for its own
            return replace(lost, cause=f"it was made from an earlier '{name}'", outdated=True)
        fit = Fit(self.state, lost.components, lost.metric)
        return self.applied(lost.name, parent, fit, progress)

    def _as_at_first(self, training: Space, parent: Space) -> Space:
        """Return `training` under the metric of the first fit, which the user may have changed."""
        (first,) = self.parent_metrics
        if parent.is_coded or first == parent.metric.choice:
            return training
        return training.measured_by(*first)

    def _in_place_of(
        self, space: Space, parent: Space, training: Space, progress: Progress
    ) -> Space:
        """Return `space` from a new fit, under the metric that it has now."""
        fit = self.fit(training, progress.part(0, 0.5))
        child = self.applied(space.name, parent, fit, progress.part(0.5, 1))
        return child.measured_by(*space.metric.choice)
