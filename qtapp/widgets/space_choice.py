"""The space from which a new one is made."""

from shapescope.core.model.space import Space

from ..model.workbench import Workbench


def chosen_parent(bench: Workbench) -> Space:
    """The selected space. A fusion cannot be a parent, so its first member stands in for it."""
    space = bench.study.space(bench.selection.space)
    while space.fusion:
        space = bench.study.parents(space)[0]
    return space
