"""Quality against bytes an item, and the smallest size that loses nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ...algorithms.compression.pruning import Plan, is_suggested
from ...algorithms.compression.shrinking import METHODS, CodeSize
from ...errors import ShapescopeError
from ...evaluation.relevance import Basis, choose_basis, choose_queries
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...parallel import spread
from ...progress import SILENT, Progress
from ...search.encoding import can_encode
from ...wording import counted
from ..prune.pruning import pruned
from ..prune.transform import Prune, check_prunable
from ..reduction import Reduction, as_parent
from .fidelity import NEAR, Kept
from .size_queries import SizeQueries, by_items, by_set
from .transform import Shrink, shrinker_of

_BUDGETS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
_FINER_BUDGETS = (48, 96, 192, 384)  # for detail, on which the mark mostly falls
# Nothing counts as lost from this share of the parent's quality on, if its interval starts at the
# second, and that of the exact neighbours at the third. benchmarks/quality/shrinking.py chooses the
# last.
_NO_LOSS, _SURELY, NO_LOSS_OF_NEIGHBOURS = 0.99, 0.95, 0.9
_FEWEST_QUERIES = 20  # fewer cannot tell that nothing is lost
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


class PlanPoint(NamedTuple):
    """The same for a pruning plan, whose vectors take so many `bytes`."""

    bytes: int
    quality: Kept
    neighbours: Kept


@dataclass(frozen=True)
class TradeOff:
    """The quality of a `space` against its size, with one of the `points` for each size.

    `bytes` is the size of one of its own vectors, and `original` is its own quality by that
    `basis`. `queries` is the number of queries, which had no part in any fit. `lossless` is the
    smallest size that loses nothing. With `classes_only`, it may lose exact neighbours.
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

    def kept(self, point: Point | PlanPoint) -> str:
        return f"{point.quality} of the {self.measure} and {point.neighbours} of exact neighbours"

    def describe(self, point: Point | PlanPoint) -> str:
        if isinstance(point, PlanPoint):
            return f"Your plan takes {counted(point.bytes, 'byte')}, with {self.kept(point)}."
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


def query_set_for(
    study: Study, parent: Space, name: str | None, classes_only: bool, use_labels: bool = False
) -> QuerySet | None:
    """The set of that name; or that of the verdict, if it can speak for this space."""
    asked = choose_queries(study, name, use_labels=use_labels)
    if asked and name and classes_only:
        raise ShapescopeError("Shrink either for classes only or for a query set; give one.")
    if asked and not name:
        usable = len(asked) >= _FEWEST_QUERIES and can_encode(study, parent, asked)
        return asked if usable and not classes_only else None
    return asked


def empty_curve(parent: Space, trial: SizeQueries, classes_only: bool) -> TradeOff:
    scores = trial.wanted.scores(trial.reference.distances[0])
    original = float(scores.sum() / max(len(scores), 1))
    return TradeOff(
        parent.name, parent.bytes_an_item, trial.basis, original, len(scores), classes_only
    )


def _kept_by(trial: SizeQueries, transform: Reduction) -> tuple[Kept, Kept]:
    """What a reduction keeps of the quality and of the neighbours. No query is in its fit."""
    reference, wanted, around = trial.reference, trial.wanted, trial.reference.neighbourhood
    fit = transform.fit(reference.training, SILENT)
    found = reference.search(transform.applied("", reference.stored, fit))
    quality = Kept.of(wanted.scores(found[0]), wanted.scores(reference.distances[0]))
    if around is not reference:
        found = around.search(transform.applied("", around.stored, fit))
    return quality, around.neighbours_kept(found)


def measure_size(trial: SizeQueries, size: CodeSize) -> Point:
    return Point(size, *_kept_by(trial, Shrink(size=size)))


def measure_plan(trial: SizeQueries, parent: Space, plan: Plan) -> PlanPoint:
    """Measure a pruning plan by the curve's queries. A suggested one is suggested without them."""
    child = pruned(parent.take(parent.rows[:2]), plan, "")
    transform = Prune(size=len(plan)) if is_suggested(plan, parent.points) else Prune(plan=plan)
    return PlanPoint(child.bytes_an_item, *_kept_by(trial, transform))


def checked_among_all(trial: SizeQueries, point: Point, progress: Progress) -> Point:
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


def curve_queries(
    study: Study,
    parent: Space,
    *,
    use_labels: bool = True,
    queries: str | None = None,
    classes_only: bool = False,
    progress: Progress = SILENT,
) -> SizeQueries:
    """The queries by which every point of a curve is measured."""
    check_prunable(parent)
    if asked := query_set_for(study, parent, queries, classes_only, use_labels):
        basis = choose_basis(study, parent.rows, use_labels=use_labels, asked=asked)
        return by_set(study, parent, asked, basis == "answers", progress)
    return by_items(study, parent, use_labels, progress)


def trade_off_in_steps(
    trial: SizeQueries, parent: Space, classes_only: bool, progress: Progress = SILENT
) -> Iterator[TradeOff]:
    """The curve as it grows, a method at a time."""
    shrinker = shrinker_of(trial.reference.training)
    found = empty_curve(parent, trial, classes_only)
    for method, part in progress.part(0.1, 0.9).split(METHODS):
        budgets = sorted(_BUDGETS + _FINER_BUDGETS) if method == "detail" else _BUDGETS
        smaller = (budget for budget in budgets if budget < parent.bytes_an_item)
        sizes = dict.fromkeys(size for each in smaller for size in shrinker.sizes(each, method))
        points = spread(partial(measure_size, trial), sizes, part)
        found = replace(found, points=(*found.points, *points))
        checked: set[CodeSize] = set()
        while (
            method == [*METHODS][-1] and (marked := found.lossless) and marked.size not in checked
        ):
            checked.add(marked.size)
            exact = checked_among_all(trial, marked, progress.part(0.9, 1, "Checking the mark"))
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
    """Measure how much quality `space` keeps at a range of sizes, by every method and precision.

    The queries are held-out items, or those of the set called `queries`. If `use_labels` is set,
    labels or answers measure the quality. Otherwise judgements do or, without those, a measure that
    needs neither. With `classes_only`, a size may lose exact neighbours and still count as losing
    nothing.
    """
    parent = as_parent(study, space)
    trial = curve_queries(
        study,
        parent,
        use_labels=use_labels,
        queries=queries,
        classes_only=classes_only,
        progress=progress.part(0, 0.1),
    )
    return [*trade_off_in_steps(trial, parent, classes_only, progress)][-1]
