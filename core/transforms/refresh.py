"""Keeping derived spaces true to their parents."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import ShapescopeError
from ..model.space import Space
from ..model.study import FUSED, Damaged, Study
from ..model.transform import Transform
from ..progress import Progress
from ..wording import listed
from .fuse.fusing import can_fuse, default_fusion
from .fuse.transform import Fuse
from .reduction import has_new_fit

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
    derived = {space: space.transform for space in old.spaces if space.transform}
    large = len(new.collection) > FUSE_AT_ONCE
    if large and FUSED in old.names and new.originals != old.originals:
        fusion = old.recipes(Fuse).get(FUSED)
        if fusion and fusion.is_default:
            del derived[old.space(FUSED)]
            fuse = True
    for space, part in progress.part(0, 0.5, "Renewing spaces").split(list(derived)):
        new = new.adding(derived[space].follow(space, old, new, part))
    for lost in damaged:
        if transform := old.recipes(Transform).get(lost.name):
            new = _with_restored(new, transform.restore(lost, old, new, progress.quiet()))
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


def _with_restored(study: Study, result: Space | Damaged) -> Study:
    if isinstance(result, Space):
        return study.adding(result)
    damaged = (result if lost.name == result.name else lost for lost in study.damaged)
    return replace(study, damaged=tuple(damaged))


def outdated_recipes(old: Study, new: Study) -> list[str]:
    """Return a note on the spaces whose exported recipes no longer fit their parents, if any."""
    reduced = (space.name for space in old.spaces if space.transform and not space.fusion)
    if names := [name for name in reduced if has_new_fit(old, new, name)]:
        return [
            f"Made anew from the new fit: {listed(names, len(names))}. Recipes and vectors that "
            "were exported from these are out of date; export them again."
        ]
    return []


def remove(study: Study, space: str, *, children: bool = False) -> Study:
    """Return `study` without that `space`, whether it is whole or damaged.

    A space that others were made from is refused, unless its `children` are to go too.
    """
    made = [name for name in study.family(space)[1:] if name in study.names]
    if made and not children:
        raise ShapescopeError(f"{', '.join(made)} came from '{space}'; remove that first.")
    return study.without(space)
