"""Changing how a space measures."""

from ..errors import ShapescopeError
from ..model.study import Study


def regauge(study: Study, name: str, metric: str | None = None, scale: str | None = None) -> Study:
    """Return `study` with another `metric` or `scale` for the space called `name`.

    Spaces that were made from it keep their own.
    """
    space = study.space(name)
    if space.fusion:
        raise ShapescopeError(
            f"'{name}' is fused, and has a distance of its own; change its weights."
        )
    if space.is_coded:
        raise ShapescopeError(
            f"'{name}' is stored as codes, which fix its metric; change its parent."
        )
    measured = space.measured_by(metric or space.metric.name, scale or space.metric.scaling)
    return study if measured is space else study.replacing(measured)
