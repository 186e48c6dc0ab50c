"""Pruned spaces."""

import numpy as np

from ...algorithms.compression.pruning import Plan, fit_merge, suggest
from ...errors import ShapescopeError
from ...model.recipes import MetricChoice, Pruned
from ...model.space import Space
from ...model.study import Study
from ...progress import SILENT, Progress
from ..fuse.fusing import as_parent


def check_prunable(space: Space) -> None:
    if space.index:
        raise ShapescopeError(
            f"'{space.name}' searches an index of words, not vectors, so it cannot be pruned, "
            "shrunk or learned from; choose another space."
        )
    if space.vectors.dtype == np.uint8:
        raise ShapescopeError(f"'{space.name}' is stored as bits; start from its parent instead.")


def suggested_plan(space: Space, keep: float) -> Plan:
    check_prunable(space)
    if not 0 < keep <= 1:
        raise ShapescopeError("The share of components to keep must be above 0 and at most 1.")
    return suggest(space.points, max(1, round(keep * space.dimensions)))


def merged_names(parent: Space, plan: Plan) -> tuple[str, ...]:
    return tuple(
        f"{parent.components[first]} + {len(rest)} more" if rest else parent.components[first]
        for first, *rest in plan
    )


def pruned(parent: Space, plan: Plan, name: str, progress: Progress = SILENT) -> Space:
    check_prunable(parent)
    merge, metric = fit_merge(plan, parent.vectors, parent.metric)
    fitted = Pruned(parent.name, merge, MetricChoice.of(parent.metric)).refit([parent], progress)
    return Space(
        name, fitted.rows, fitted.vectors, merged_names(parent, plan), metric, fitted.recipe
    )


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
