"""Quality against bytes an item, and the space that fits a budget."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray
from ..errors import ShapescopeError
from ..memo import Memo
from ..metrics.encoding import BITS
from ..model.outcome import Outcome
from ..model.recipes import MetricChoice, Shrunk
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..quality.pruning import Merge, Plan
from ..quality.shrinking import METHODS, CodeSize, Shrinker, Shrinking
from ..search.relevance import Basis, by_judgements, choose_basis
from ..wording import counted
from .fidelity import Reference, reference_for, sample_with_neighbours
from .fusing import as_parent
from .pruning import check_prunable, merged_names, prune

_BUDGETS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
# The share of the parent's quality from which nothing counts as lost.
_NO_LOSS = 0.995
# What the label-free quality underrates the learned step by. More picks it where it does harm.
_LEARNING_HEAD_START = 0.1
_shrinkers: Memo[Shrinker] = Memo(2)


class Point(NamedTuple):
    """A `size`, and its quality as a `share` of the parent's."""

    size: CodeSize
    share: float


@dataclass(frozen=True)
class TradeOff:
    """Quality against size, as `points`, for a `space` of so many `bytes` an item.

    `original` is its own quality by that `basis`. `lossless` is the smallest that loses nothing.
    """

    space: str
    bytes: int
    basis: Basis
    original: float
    points: tuple[Point, ...] = ()

    @property
    def measure(self) -> str:
        names = {"labels": "first tier", "judgements": "judged first tier"}
        return names.get(self.basis, "label-free quality")

    @property
    def lossless(self) -> Point | None:
        """The best of the smallest points that lose nothing."""
        whole = [point for point in self.points if point.share >= _NO_LOSS]
        return min(whole, key=lambda point: (point.size.bytes, -point.share), default=None)

    def describe(self, point: Point) -> str:
        size = point.size
        kept = f"{point.share:.0%} of the {self.measure}"
        return f"{counted(size.bytes, 'byte')} of {self.bytes:,} ({size}), with {kept}."

    @property
    def summary(self) -> str:
        if point := self.lossless:
            return f"The smallest that loses nothing is {self.describe(point)}"
        return f"Every smaller size loses some {self.measure}."


def _shrinker(parent: Space) -> Shrinker:
    check_prunable(parent)
    return _shrinkers.get(parent.key, lambda: Shrinker(parent.vectors, parent.metric))


def _distances(reference: Reference, shrinking: Shrinking) -> FloatArray:
    measure = shrinking.encoding.measure
    return reference.distances_of(measure.apply(shrinking.apply(reference.vectors)), measure.name)


def _reference(study: Study, parent: Space, use_labels: bool) -> tuple[Reference, Basis]:
    reference = reference_for(study.collection, parent)
    judged = np.union1d(reference.rows, by_judgements(study, parent.rows).queries[:1000])
    basis = choose_basis(study, judged, use_labels=use_labels)
    if basis == "judgements":
        reference = Reference(parent, judged, by_judgements(study, judged))
    return reference, basis if reference.original.first_tier else "estimate"


def trade_off_in_steps(
    study: Study, space: str, *, use_labels: bool = True, progress: Progress = SILENT
) -> Iterator[TradeOff]:
    """The curve as it grows, a method at a time."""
    parent = as_parent(study, space)
    shrinker, (reference, basis) = _shrinker(parent), _reference(study, parent, use_labels)

    def quality(matrix: FloatArray) -> float:
        blind = basis == "estimate"
        return (
            reference.surroundings_found(matrix) if blind else reference.first_tier(matrix) or 0.0
        )

    budgets = [budget for budget in _BUDGETS if budget < parent.bytes_an_item]
    found = TradeOff(parent.name, parent.bytes_an_item, basis, quality(reference.distances))
    sizes = list(dict.fromkeys(size for budget in budgets for size in shrinker.sizes(budget)))
    for method, part in progress.split(METHODS):
        own = [size for size in sizes if size.method == method]
        qualities = [quality(_distances(reference, shrinker.fit(size))) for size in part.over(own)]
        points = (Point(size, each / (found.original or 1)) for size, each in zip(own, qualities))
        yield (found := replace(found, points=(*found.points, *points)))


def trade_off(
    study: Study, space: str, *, use_labels: bool = True, progress: Progress = SILENT
) -> TradeOff:
    """Measure what `space` keeps at sizes that double, by every method and precision.

    Quality is first tier by the labels if `use_labels`, else by judgements, else label-free.
    """
    return [*trade_off_in_steps(study, space, use_labels=use_labels, progress=progress)][-1]


def shrunk(parent: Space, size: CodeSize, name: str, progress: Progress = SILENT) -> Space:
    return with_shrinking(parent, _shrinker(parent).fit(size), name, progress)


def with_shrinking(
    parent: Space, shrinking: Shrinking, name: str, progress: Progress = SILENT
) -> Space:
    size, reduction = shrinking.size, shrinking.reduction
    if isinstance(reduction, Merge):
        components = merged_names(parent, reduction.plan)
    else:
        word = "bit" if size.precision == "bits" else "axis"
        components = tuple(f"{word} {number + 1}" for number in range(size.components))
    recipe = Shrunk(parent.name, shrinking, MetricChoice.of(parent.metric))
    vectors = recipe.refit([parent], progress).vectors
    return Space(name, parent.rows, vectors, components, shrinking.encoding.measure, recipe)


def previewed(
    study: Study, parent: Space, size: CodeSize, progress: Progress = SILENT
) -> tuple[Space, Space]:
    """The sample of the parent on which plans are tried, and the same items at that size."""
    reference = reference_for(study.collection, parent)
    sample = replace(parent, rows=reference.rows, vectors=reference.vectors)
    return sample, with_shrinking(sample, _shrinker(parent).fit(size), "Shrunk", progress)


def _merit(point: Point) -> tuple[float, int]:
    """The label-free quality rewards likeness to the parent, and so underrates learning."""
    head_start = _LEARNING_HEAD_START if point.size.method == "learned" else 0
    return round(point.share + head_start, 3), -point.size.bytes


def shrink(
    study: Study,
    space: str,
    *,
    name: str,
    budget: int,
    method: str | None = None,
    precision: str | None = None,
    progress: Progress = SILENT,
) -> Outcome:
    """Add a space of at most `budget` bytes an item. What is None is chosen, without labels."""
    study.check_new_name(name)
    parent = as_parent(study, space)
    for value, choices in ((method, METHODS), (precision, BITS)):
        if value and value not in choices:
            raise ShapescopeError(
                f"There is no '{value}' to shrink by; choose {', '.join(choices)}."
            )
    if budget != int(budget) or budget < 1:
        raise ShapescopeError("The budget is a whole number of bytes, of 1 or more.")
    budget, shrinker = int(budget), _shrinker(parent)
    sizes = [
        size
        for size in shrinker.sizes(budget)
        if method in (None, size.method) and precision in (None, size.precision)
    ]
    if not sizes:
        raise ShapescopeError(f"That does not fit into {counted(budget, 'byte')}; allow more.")
    reference = Reference(parent, sample_with_neighbours(parent))
    original = reference.surroundings_found(reference.distances)
    points = [
        Point(
            size,
            reference.surroundings_found(_distances(reference, shrinker.fit(size)))
            / (original or 1),
        )
        for size in progress.part(0, 0.5, "Trying the methods").over(sizes)
    ]
    best = max(points, key=_merit)
    child = shrunk(parent, best.size, name, progress.part(0.5, 1, "Shrinking"))
    note = TradeOff(space, parent.bytes_an_item, "estimate", original).describe(best)
    return Outcome(study.adding(child), [f"{name}: {note}"])


def reduce_space(
    study: Study,
    space: str,
    *,
    name: str | None = None,
    keep: float | None = None,
    plan: Plan | None = None,
    budget: int | None = None,
    method: str | None = None,
    precision: str | None = None,
    progress: Progress = SILENT,
) -> Outcome:
    """Add a smaller space: by a share of the components or a plan, or by a budget of bytes."""
    if (keep is not None or plan) if budget is not None else (method or precision):
        raise ShapescopeError(
            "Give either a share to keep or a plan, or bytes with any method and precision."
        )
    if name is None:
        name = study.free_name(f"{space}-pruned" if budget is None else f"{space}-{budget}b")
    if budget is not None:
        return shrink(
            study,
            space,
            name=name,
            budget=budget,
            method=method,
            precision=precision,
            progress=progress,
        )
    share = 0.25 if keep is None else keep
    study = prune(study, space, name=name, keep=share, plan=plan, progress=progress)
    parent, child = study.space(space), study.space(name)
    kept = reference_for(study.collection, parent).of(child).neighbours_kept
    size = f"{child.dimensions} of {parent.dimensions} components"
    return Outcome(study, [f"{name}: {size}, with {kept:.0%} of the nearest neighbours."])
