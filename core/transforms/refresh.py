"""Keeping derived spaces true to their parents."""

from collections.abc import Mapping
from dataclasses import replace

from ..algorithms.metrics.outliers import ordinary_range
from ..errors import ShapescopeError
from ..model.recipes import Extracted, Fused, FusionRequest, Learned, Pruned, Reduced, Shrunk
from ..model.space import Space, fused_space
from ..model.study import FUSED, Damaged, Study
from ..progress import Progress
from ..wording import listed
from .fuse.fusing import can_fuse, default_fusion, fulfil
from .learn.learning import Corpus, learned
from .prune.pruning import pruned, suggested_plan
from .shrink.shrinking import shrunk_like

FUSE_AT_ONCE = 100_000  # items; fusing more would take most of an import's time


def refresh_derived(
    old: Study, new: Study, originals: Mapping[str, Space], progress: Progress, *, fuse: bool = True
) -> Study:
    """`new`, with `originals` for its extracted and imported spaces, and all that `old` derived.

    Derived spaces follow their parents, and damaged ones are made again where that is possible.
    With `fuse`, a study that has no `fused` gets one, at once or when it is first needed.
    """
    damaged = tuple(lost for lost in old.damaged if lost.name not in originals)
    new = replace(new, spaces=tuple(originals.values()), damaged=damaged)
    derived = [space for space in old.spaces if space.recipe.parents]
    large = len(new.collection) > FUSE_AT_ONCE
    if large and FUSED in old.names and new.originals != old.originals:
        recipe = old.space(FUSED).recipe
        if isinstance(recipe, Fused) and recipe.request == FusionRequest():
            derived, fuse = [space for space in derived if space.name != FUSED], True
    for space, part in progress.part(0, 0.5, "Renewing spaces").split(derived):
        new = new.adding(_follow(space, old, new, part))
    for lost in damaged:
        if remade := _remake(lost, old, new, progress.quiet()):
            new = new.adding(remade)
    new = replace(new, damaged=tuple(_outdated(lost, new) for lost in new.damaged))
    order = {name: place for place, name in enumerate(old.names)}
    new = replace(new, spaces=tuple(sorted(new.spaces, key=lambda s: _place(s, new, order))))
    if fuse and FUSED not in [*new.names, *(lost.name for lost in new.damaged)] and can_fuse(new):
        new = replace(new, fusion_waits=True)
        return new if large else new.adding(default_fusion(new, progress.part(0.5, 1)))
    return new


def _place(space: Space, study: Study, order: dict[str, int]) -> float:
    """Its old place in the `order`, unless a parent now comes later."""
    after = (_place(parent, study, order) + 0.001 for parent in study.parents(space))
    return max([order.get(space.name, len(order)), *after])


def _follow(space: Space, old: Study, new: Study, progress: Progress) -> Space:
    recipe = space.recipe
    assert isinstance(recipe, Reduced | Fused)
    if isinstance(recipe, Fused) and not recipe.request.weights:
        wanted = tuple(name for name in recipe.request.candidates if name in new.names)
        if not set(new.chosen(wanted) if wanted else new.originals) <= set(old.spaces):
            return fulfil(new, space.name, replace(recipe.request, candidates=wanted), progress)
    before, after = old.parents(space), new.parents(space)
    if before == after:
        return space
    if isinstance(recipe, Fused):
        return fused_space(space.name, recipe.refit(after, progress))
    if _has_new_fit(old, new, recipe.parent):
        return _trained_again(new, space, after[0], progress)
    if _component_signature(before[0]) != _component_signature(after[0]):
        raise ShapescopeError(
            f"The components of '{after[0].name}' have changed, and '{space.name}' was made from "
            f"the old ones; remove '{space.name}' first."
        )
    fitted = recipe.refit(after, progress)
    unclipped = after[0].metric.limits is None or isinstance(recipe, Shrunk)
    limits = None if unclipped else ordinary_range(fitted.vectors)
    metric = replace(space.metric, limits=limits)
    return replace(space, rows=fitted.rows, vectors=fitted.vectors, metric=metric)


def _has_new_fit(old: Study, new: Study, name: str) -> bool:
    """Whether the extractor has a new fit or new weights, so its components mean other things."""
    before, after = (study.origins(study.space(name))[0].recipe for study in (old, new))
    if not (isinstance(before, Extracted) and isinstance(after, Extracted)):
        return False
    return bool(after.fit or after.weights) and before.version != after.version


def _trained_again(study: Study, space: Space, parent: Space, progress: Progress) -> Space:
    """Return a space of the same size, made from `parent` by the same method."""
    recipe = space.recipe
    if isinstance(recipe, Pruned):
        plan = suggested_plan(parent, min(1, space.dimensions / parent.dimensions))
        return pruned(parent, plan, space.name, progress)
    if isinstance(recipe, Learned):
        return learned(parent, Corpus(parent.vectors), recipe.settings, space.name, progress)[0]
    assert isinstance(recipe, Shrunk)
    return shrunk_like(study, parent, recipe.shrinking.size, space.name, progress)


def outdated_recipes(old: Study, new: Study) -> list[str]:
    """Return a note on the spaces whose exported recipes no longer fit their parents, if any."""
    reduced = (space.name for space in old.spaces if isinstance(space.recipe, Reduced))
    if names := [name for name in reduced if _has_new_fit(old, new, name)]:
        return [
            f"Made anew from the new fit: {listed(names, len(names))}. Recipes and vectors that "
            "were exported from these are out of date; export them again."
        ]
    return []


def _component_signature(space: Space | Damaged) -> object:
    version = space.recipe.version if isinstance(space.recipe, Extracted) else None
    return space.components, version


def _remake(lost: Damaged, old: Study, new: Study, progress: Progress) -> Space | None:
    recipe = lost.recipe
    if isinstance(recipe, FusionRequest):
        at_hand = {*recipe.weights, *recipe.candidates} <= set(new.names)
        return fulfil(new, lost.name, recipe, progress) if at_hand and new.spaces else None
    if not isinstance(recipe, Reduced) or recipe.parent not in new.names:
        return None
    parent = new.space(recipe.parent)
    known: list[Space | Damaged] = [*old.damaged, *old.spaces]
    before = next((each for each in known if each.name == parent.name), None)
    if (
        lost.outdated
        or not lost.metric
        or not before
        or _component_signature(before) != _component_signature(parent)
    ):
        return None
    fitted = recipe.refit([parent], progress)
    return Space(lost.name, fitted.rows, fitted.vectors, lost.components, lost.metric, recipe)


def _outdated(lost: Damaged, study: Study) -> Damaged:
    """Mark a damaged space, so that no later build remakes it from a parent that has changed."""
    if isinstance(lost.recipe, Reduced) and lost.recipe.parent in study.names:
        cause = f"it was made from an earlier '{lost.recipe.parent}'"
        return replace(lost, cause=cause, outdated=True)
    return lost


def remove(study: Study, space: str, *, children: bool = False) -> Study:
    """Return `study` without that `space`, whether it is whole or damaged.

    A space that others were made from is refused, unless its `children` are to go too.
    """
    made = [name for name in study.family(space)[1:] if name in study.names]
    if made and not children:
        raise ShapescopeError(f"{', '.join(made)} came from '{space}'; remove that first.")
    return study.without(space)
