"""A pruning plan previewed on a sample of the items, fast enough for interactive use."""

from dataclasses import dataclass, replace

from ...algorithms.compression.pruning import Flags, Plan, flag_components
from ...mapping.maps import MapSettings, SpaceMap, map_space
from ...model.collection import Collection
from ...model.space import Space
from ...progress import SILENT, Progress
from ..shrink.fidelity import Fidelity, reference_for
from .pruning import pruned
from .transform import check_prunable


@dataclass(frozen=True, eq=False)
class Trial:
    """`space` is the pruned sample. `fidelities` has the original, the plan and its baselines."""

    plan: Plan
    space: Space
    before: SpaceMap
    after: SpaceMap
    flags: Flags
    fidelities: dict[str, Fidelity]


def try_plan(
    collection: Collection,
    parent: Space,
    plan: Plan,
    settings: MapSettings,
    progress: Progress = SILENT,
) -> Trial:
    check_prunable(parent)
    reference, quiet = reference_for(collection.classes, parent), progress.quiet()
    if len(reference.rows) < len(parent.rows):
        parent = parent.take(reference.rows)
    before = after = map_space(parent, settings, progress=quiet)
    space, fidelities = parent, {"Original": reference.original}
    if len(plan) < parent.dimensions:
        space = pruned(parent, plan, f"{parent.name}, pruned", quiet)
        after = map_space(space, replace(settings, seeds=1), progress=quiet).matching(before)
        fidelities["Pruned"] = reference.of_plan(plan)
    progress.check()
    return Trial(plan, space, before, after, flag_components(space.points, after.som), fidelities)


def with_baselines(
    collection: Collection,
    parent: Space,
    trial: Trial,
    settings: MapSettings,
    progress: Progress = SILENT,
) -> Trial:
    """Return `trial` with PCA and random baselines of its size, and the maps of all seeds."""
    reference, count = reference_for(collection.classes, parent), len(trial.plan)
    found = {}
    if count < parent.dimensions:
        baselines = {"PCA": reference.of_pca, "Random": reference.of_chance}
        found = {name: baselines[name](count) for name in progress.over(baselines)}
    after = map_space(trial.space, settings, progress=progress).matching(trial.before)
    return replace(trial, after=after, fidelities=trial.fidelities | found)
