"""Quality against bytes an item, and the space that fits a budget."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...algorithms.compression.pruning import Plan
from ...algorithms.compression.shrinking import METHODS, CodeSize
from ...algorithms.metrics.encoding import PACKED, PRECISIONS
from ...errors import ShapescopeError
from ...evaluation.relevance import Basis, choose_basis, choose_queries
from ...model.queries import QuerySet
from ...model.space import Space
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...search.encoding import reaches
from ...wording import counted
from ..prune.pruning import prune, suggested_plan
from ..prune.transform import check_prunable
from ..reduction import as_parent
from .fidelity import (
    NEAR,
    Kept,
    Wanted,
    all_distances,
    reference_for,
    sample_with_neighbours,
    surroundings,
)
from .size_queries import SizeQueries, by_items, by_set, without_labels
from .transform import Shrink, shrinker_of, stored_rows

_BUDGETS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
_FINER_BUDGETS = (48, 96, 192, 384)  # for detail, on which the mark mostly falls
# Nothing counts as lost from this share of the parent's quality on, if its interval starts at the
# second, and that of the exact neighbours at the third. benchmarks/shrinking.py chooses the last.
_NO_LOSS, _SURELY, NO_LOSS_OF_NEIGHBOURS = 0.99, 0.95, 0.9
_FEWEST_QUERIES = 20  # fewer cannot tell that nothing is lost
# What the label-free quality underrates the learned step by. More picks it where it does harm.
_LEARNING_HEAD_START = 0.1
_MEASURES = {
    "labels": "first tier",
    "judgements": "judged first tier",
    "estimate": "label-free quality",
    "answers": "nDCG@10",
    "queries": "best results",
}


class Point(NamedTuple):
    """A `size`, and what it keeps of the parent's `quality` and of its exact `neighbours`."""

    size: CodeSize
    quality: Kept
    neighbours: Kept

    @property
    def share(self) -> float:
        return self.quality.share


@dataclass(frozen=True)
class TradeOff:
    """Quality against size, as `points`, for a `space` of so many `bytes` an item.

    `original` is its own quality by that `basis`, for so many `queries` that had no part in any
    fit. `lossless` is the smallest that loses nothing; with `classes_only`, nothing of classes.
    """

    space: str
    bytes: int
    basis: Basis
    original: float
    queries: int
    classes_only: bool = False
    points: tuple[Point, ...] = ()

    @property
    def measure(self) -> str:
        return _MEASURES[self.basis]

    @property
    def title(self) -> str:
        return self.measure if self.basis == "answers" else self.measure.capitalize()

    @property
    def claim(self) -> str:
        return "loses nothing of classes" if self.classes_only else "loses nothing"

    @property
    def lossless(self) -> Point | None:
        """The best of the smallest points that lose nothing."""
        return self.smallest_keeping(0 if self.classes_only else NO_LOSS_OF_NEIGHBOURS)

    def smallest_keeping(self, neighbours: float) -> Point | None:
        """The best of the smallest that keep the quality, and surely that share of neighbours."""
        whole = [
            point
            for point in self.points
            if point.share >= _NO_LOSS
            and point.quality.low >= _SURELY
            and point.neighbours.low >= neighbours
        ]
        if not whole or self.queries < _FEWEST_QUERIES:
            return None
        return min(whole, key=lambda point: (point.size.bytes, -self.merit(point)))

    @property
    def best(self) -> list[Point]:
        """The points that are better than any of their size or less, and the lossless one."""
        found, most, marked = [], -1.0, self.lossless
        for point in sorted(self.points, key=lambda point: (point.size.bytes, -self.merit(point))):
            if self.merit(point) > most or point is marked:
                found.append(point)
                most = max(most, self.merit(point))
        return found

    def merit(self, point: Point) -> float:
        """Of one size, the point with the most is the best.

        A gain makes up for no loss, and neighbours count twice, as they are measured more surely.
        """
        if self.classes_only:
            return point.share
        return min(point.share, 1) + 2 * point.neighbours.share

    def kept(self, point: Point) -> str:
        return f"{point.quality} of the {self.measure} and {point.neighbours} of exact neighbours"

    def describe(self, point: Point) -> str:
        size = point.size
        return f"{counted(size.bytes, 'byte')} of {self.bytes:,} ({size}), with {self.kept(point)}."

    @property
    def summary(self) -> str:
        if point := self.lossless:
            return f"The smallest that {self.claim} is {self.describe(point)}"
        if self.queries < _FEWEST_QUERIES:
            return f"No size is marked, as {counted(self.queries, 'query')} cannot tell."
        what = "" if self.classes_only else " or exact neighbours"
        return f"Every smaller size may lose some {self.measure}{what}."


def _query_set(
    study: Study, parent: Space, name: str | None, classes_only: bool, use_labels: bool = False
) -> QuerySet | None:
    """The set of that name; or that of the verdict, if it can speak for this space."""
    asked = choose_queries(study, name, use_labels=use_labels)
    if asked and name and classes_only:
        raise ShapescopeError("Shrink either for classes only or for a query set; give one.")
    if asked and not name:
        usable = len(asked) >= _FEWEST_QUERIES and reaches(study, parent, asked)
        return asked if usable and not classes_only else None
    return asked


def _empty_curve(parent: Space, trial: SizeQueries, classes_only: bool) -> TradeOff:
    scores = trial.wanted.scores(trial.reference.distances[0])
    original = float(scores.sum() / max(len(scores), 1))
    return TradeOff(
        parent.name, parent.bytes_an_item, trial.basis, original, len(scores), classes_only
    )


def _point(trial: SizeQueries, size: CodeSize) -> Point:
    reference, wanted, around = trial.reference, trial.wanted, trial.reference.neighbourhood
    transform = Shrink(size=size)
    fit = transform.fit(reference.training)
    found = reference.search(transform.applied("", reference.stored, fit))
    quality = Kept.of(wanted.scores(found[0]), wanted.scores(reference.distances[0]))
    if around is not reference:
        found = around.search(transform.applied("", around.stored, fit))
    return Point(size, quality, around.neighbours_kept(found))


def _among_all(trial: SizeQueries, point: Point, progress: Progress) -> Point:
    """The point with its neighbours counted in a search of every item, at that size."""
    around = trial.reference.neighbourhood
    if not around.whole:
        return point
    transform = Shrink(size=point.size)
    fit = transform.fit(around.training)
    child = transform.applied("", around.whole.space, fit, progress)
    around = around.with_nearest(child, fit.state.apply_to_query(around.queries), NEAR)
    found = around.search(transform.applied("", around.stored, fit))
    return point._replace(neighbours=around.neighbours_kept(found))


def trade_off_in_steps(
    study: Study,
    space: str,
    *,
    use_labels: bool = True,
    queries: str | None = None,
    classes_only: bool = False,
    progress: Progress = SILENT,
) -> Iterator[TradeOff]:
    """The curve as it grows, a method at a time."""
    check_prunable(parent := as_parent(study, space))
    if asked := _query_set(study, parent, queries, classes_only, use_labels):
        basis = choose_basis(study, parent.rows, use_labels=use_labels, asked=asked)
        trial = by_set(study, parent, asked, basis == "answers", progress.part(0, 0.1))
    else:
        trial = by_items(study, parent, use_labels, progress.part(0, 0.1))
    shrinker = shrinker_of(trial.reference.training)
    found = _empty_curve(parent, trial, classes_only)
    for method, part in progress.part(0.1, 0.9).split(METHODS):
        budgets = sorted(_BUDGETS + _FINER_BUDGETS) if method == "detail" else _BUDGETS
        smaller = (budget for budget in budgets if budget < parent.bytes_an_item)
        sizes = dict.fromkeys(size for each in smaller for size in shrinker.sizes(each, method))
        points = (_point(trial, size) for size in part.over(sizes))
        found = replace(found, points=(*found.points, *points))
        checked: set[CodeSize] = set()
        while (
            method == [*METHODS][-1] and (marked := found.lossless) and marked.size not in checked
        ):
            checked.add(marked.size)
            exact = _among_all(trial, marked, progress.part(0.9, 1, "Checking the mark"))
            found = replace(found, points=tuple(exact if p is marked else p for p in found.points))
        yield found


def trade_off(
    study: Study,
    space: str,
    *,
    use_labels: bool = True,
    queries: str | None = None,
    classes_only: bool = False,
    progress: Progress = SILENT,
) -> TradeOff:
    """Measure what `space` keeps at sizes that double, by every method and precision.

    The queries are held-out items, or the set named `queries`. Quality is by the labels or answers
    if `use_labels`, else by judgements, else label-free. With `classes_only`, a size may lose exact
    neighbours and still be marked.
    """
    steps = trade_off_in_steps(
        study,
        space,
        use_labels=use_labels,
        queries=queries,
        classes_only=classes_only,
        progress=progress,
    )
    return [*steps][-1]


def shrunk(
    study: Study, parent: Space, size: CodeSize, name: str, progress: Progress = SILENT
) -> Space:
    return Shrink(parents=(parent.name,), size=size).derive(study, name, progress)


def previewed(
    study: Study, parent: Space, size: CodeSize, progress: Progress = SILENT
) -> tuple[Space, Space]:
    """The sample of the parent on which plans are tried, and the same items at that size."""
    sample = parent.take(reference_for(study.collection.classes, parent).rows)
    transform = Shrink(size=size)
    fit = transform.fit(stored_rows(study, parent))
    return sample, transform.applied("Shrunk", sample, fit, progress)


def _best_for_classes(parent: Space, sizes: list[CodeSize], progress: Progress) -> CodeSize:
    """The label-free quality rewards likeness to the parent, and so underrates learning."""
    sample = parent.take(sample_with_neighbours(parent))
    matrix = all_distances(sample)
    wanted = Wanted.first_tier(surroundings(matrix, squared=parent.metric.name == "cosine"))
    original = wanted.scores(matrix).mean() or 1

    def merit(size: CodeSize) -> tuple[float, int]:
        transform = Shrink(size=size)
        child = transform.applied("", sample, transform.fit(parent))
        share = wanted.scores(all_distances(child)).mean() / original
        head_start = _LEARNING_HEAD_START if size.method == "learned" else 0
        return round(share + head_start, 3), -size.bytes

    return max(progress.over(sizes), key=merit)


def shrink(
    study: Study,
    space: str,
    *,
    name: str,
    budget: int,
    method: str | None = None,
    precision: str | None = None,
    queries: str | None = None,
    classes_only: bool = False,
    progress: Progress = SILENT,
) -> Outcome:
    """Add a space of at most `budget` bytes an item.

    What is None is chosen without labels or answers: for the set named `queries`, for classes only,
    or else for both classes and exact neighbours.
    """
    study.check_new_name(name)
    parent = as_parent(study, space)
    for value, choices in ((method, METHODS), (precision, PRECISIONS)):
        if value and value not in choices:
            raise ShapescopeError(
                f"There is no '{value}' to shrink by; choose {', '.join(choices)}."
            )
    if budget != int(budget) or budget < 1:
        raise ShapescopeError("The budget is a whole number of bytes, of 1 or more.")
    shrinker = shrinker_of(stored_rows(study, parent))
    asked = _query_set(study, parent, queries, classes_only)
    methods = [
        each for each in METHODS if each != "detail" or not classes_only or precision == PACKED
    ]
    sizes = [
        size
        for each in ([method] if method else methods)
        for size in shrinker.sizes(int(budget), each)
        if precision in (None, size.precision)
    ]
    if method and precision and (method == "detail") != (precision == PACKED):
        raise ShapescopeError("Only detail is packed, and it has no other precision; give one.")
    if not sizes:
        raise ShapescopeError(f"That does not fit into {counted(int(budget), 'byte')}; allow more.")
    trying = progress.part(0, 0.5, "Trying the methods")
    if classes_only:
        sizes = [_best_for_classes(stored_rows(study, parent), sizes, trying)]
        trying = trying.quiet()
    blind = trying.quiet()
    trial = by_set(study, parent, asked, False, blind) if asked else without_labels(study, parent)
    curve = _empty_curve(parent, trial, classes_only)
    points = [_point(trial, size) for size in trying.over(sizes)]
    best = max(points, key=lambda point: (round(curve.merit(point), 3), -point.size.bytes))
    if asked and asked.answers:
        trial = by_set(study, parent, asked, True, blind)
        curve, best = _empty_curve(parent, trial, classes_only), _point(trial, best.size)
    best = _among_all(trial, best, progress.quiet())
    child = shrunk(study, parent, best.size, name, progress.part(0.5, 1, "Shrinking"))
    return Outcome(study.adding(child), [f"{name}: {curve.describe(best)}"])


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
    queries: str | None = None,
    classes_only: bool = False,
    progress: Progress = SILENT,
) -> Outcome:
    """Add a smaller space: by a share of the components or a plan, or by a budget of bytes."""
    if (keep is not None or plan) if budget is not None else (method or precision or classes_only):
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
            queries=queries,
            classes_only=classes_only,
            progress=progress,
        )
    share = 0.25 if keep is None else keep
    asked = _query_set(study, as_parent(study, space), queries, classes_only)
    study = prune(study, space, name=name, keep=share, plan=plan, progress=progress)
    parent, child = study.space(space), study.space(name)
    if asked:
        reference = by_set(study, parent, asked, False, progress.quiet()).reference
        kept = reference.neighbours_kept(reference.search(reference.reduced_like(child)))
    else:
        held = reference_for(study.collection.classes, parent)
        kept = held.of_plan(plan or suggested_plan(held.training, share)).neighbours
    size = f"{child.dimensions} of {parent.dimensions} components"
    return Outcome(study, [f"{name}: {size}, with {kept} of the nearest neighbours."])
