"""Adding a smaller space: the best that fits a budget of bytes, or a pruned one."""

from ...algorithms.compression.pruning import Plan
from ...algorithms.compression.shrinking import METHODS, CodeSize
from ...algorithms.distances.encoding import PACKED, PRECISIONS
from ...errors import ShapescopeError
from ...model.space import Space
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...wording import counted
from ..prune.pruning import prune, suggested_plan
from ..reduction import as_parent
from .fidelity import (
    Wanted,
    all_distances,
    diffusion_classes,
    reference_for,
    sample_with_neighbours,
)
from .size_curve import checked_among_all, empty_curve, measure_size, query_set_for
from .size_queries import by_set, without_labels
from .transform import Shrink, shrinker_of, stored_rows

# What the label-free quality underrates the learned step by. More picks it where it does harm.
_LEARNING_HEAD_START = 0.1


def shrunk(
    study: Study, parent: Space, size: CodeSize, name: str, progress: Progress = SILENT
) -> Space:
    return Shrink(parents=(parent.name,), size=size).derive(study, name, progress)


def previewed(study: Study, sample: Space, size: CodeSize, progress: Progress = SILENT) -> Space:
    """A `sample` of one of the study's spaces at that size, as a fit to all of it makes them."""
    transform = Shrink(size=size)
    fit = transform.fit(stored_rows(study, study.space(sample.name)))
    return transform.applied(f"{sample.name}, shrunk", sample, fit, progress)


def _best_for_classes(parent: Space, sizes: list[CodeSize], progress: Progress) -> CodeSize:
    """The label-free quality rewards likeness to the parent, and so underrates learning."""
    sample = parent.take(sample_with_neighbours(parent))
    matrix = all_distances(sample)
    wanted = Wanted.first_tier(diffusion_classes(matrix, squared=parent.metric.name == "cosine"))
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
    asked = query_set_for(study, parent, queries, classes_only)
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
        raise ShapescopeError(
            f"The method 'detail' and the precision '{PACKED}' only go together; "
            "leave out the method or the precision."
        )
    if not sizes:
        raise ShapescopeError(f"That does not fit into {counted(int(budget), 'byte')}; allow more.")
    trying = progress.part(0, 0.5, "Trying the methods")
    if classes_only:
        sizes = [_best_for_classes(stored_rows(study, parent), sizes, trying)]
        trying = trying.quiet()
    blind = trying.quiet()
    trial = by_set(study, parent, asked, False, blind) if asked else without_labels(study, parent)
    curve = empty_curve(parent, trial, classes_only)
    points = [measure_size(trial, size) for size in trying.over(sizes)]
    best = max(points, key=lambda point: (round(curve.merit(point), 3), -point.size.bytes))
    if asked and asked.answers:
        trial = by_set(study, parent, asked, True, blind)
        curve, best = empty_curve(parent, trial, classes_only), measure_size(trial, best.size)
    best = checked_among_all(trial, best, progress.quiet())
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
    sizes = [size for size in (keep, plan, budget) if size is not None]
    if len(sizes) > 1 or (budget is None and (method or precision or classes_only)):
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
    asked = query_set_for(study, as_parent(study, space), queries, classes_only)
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
