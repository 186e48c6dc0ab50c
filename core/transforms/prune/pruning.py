"""Pruned spaces."""

from ...algorithms.compression.pruning import Plan, suggest
from ...errors import ShapescopeError
from ...model.space import Space
from ...model.study import Study
from ...progress import SILENT, Progress
from ..reduction import as_parent
from .transform import Prune, check_prunable


def suggested_plan(space: Space, keep: float) -> Plan:
    check_prunable(space)
    if not 0 < keep <= 1:
        raise ShapescopeError("The share of components to keep must be above 0 and at most 1.")
    return suggest(space.points, max(1, round(keep * space.dimensions)))


def pruned(parent: Space, plan: Plan, name: str, progress: Progress = SILENT) -> Space:
    transform = Prune(plan=plan)
    return transform.applied(name, parent, transform.fit(parent, progress), progress)


def prune(
    study: Study,
    space: str,
    *,
    name: str,
    keep: float = 0.25,
    plan: Plan | None = None,
    progress: Progress = SILENT,
) -> Study:
    """Add a space with the share `keep` of the components, or with exactly the groups in `plan`."""
    study.check_new_name(name)
    parent = as_parent(study, space)
    if plan and not all(
        0 <= component < parent.dimensions for group in plan for component in group
    ):
        raise ShapescopeError(f"The plan names components that '{space}' lacks; count from 0.")
    return study.adding(pruned(parent, plan or suggested_plan(parent, keep), name, progress))
