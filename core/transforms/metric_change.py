"""Changing how a space measures."""

from dataclasses import replace

from ..algorithms.metrics.metric import fit_metric
from ..errors import ShapescopeError
from ..model.recipes import MetricChoice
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
    now = space.metric
    fitted = fit_metric(space.vectors, metric or now.name, scale or now.scaling)
    if MetricChoice.of(fitted) == MetricChoice.of(now):
        return study
    if fitted.scaling == now.scaling != "centred":  # a pruned space keeps its parent's factors
        fitted = replace(now, name=fitted.name)
    return study.replacing(replace(space, metric=fitted))
