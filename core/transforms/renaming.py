"""Giving a space another name."""

from dataclasses import replace

from ..errors import ShapescopeError
from ..model.space import Space
from ..model.study import FUSED, Study


def rename(study: Study, space: str, name: str) -> Study:
    """Return `study` with that `space` called `name`, also wherever something refers to it."""
    renamed, name = study.space(space), name.strip()
    if name == space:
        return study
    study.check_new_name(name)
    if name == FUSED and not renamed.fusion:
        raise ShapescopeError(f"The name '{FUSED}' is kept for a fusion; use another.")
    for lost in study.damaged:
        if lost.name == name or space in lost.parents:
            raise ShapescopeError(f"'{lost.name}' is damaged; make it again or remove it first.")

    def following(each: Space) -> Space:
        if each.transform:
            each = each.transform.renaming(each, space, name)
        return replace(each, name=name) if each.name == space else each

    return replace(
        study,
        spaces=tuple(map(following, study.spaces)),
        talk=tuple(step.renaming(space, name) for step in study.talk),
        query_sets=tuple(each.renaming(space, name) for each in study.query_sets),
        experiments=tuple(
            replace(each, space=name) if each.space == space else each for each in study.experiments
        ),
        fusion_waits=study.fusion_waits and name != FUSED,
    )
