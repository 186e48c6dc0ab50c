"""The spaces of one descriptor: itself, its variants, and a plug-in's earlier versions."""

from collections.abc import Iterable

from ..media.settings import split_id
from .space import Space


def descriptor_of(space: Space) -> str:
    """Return the id of the space's extractor without any settings; "" if it has no extractor."""
    return split_id(space.extracted.extractor)[0] if space.extracted else ""


def heads(spaces: Iterable[Space]) -> dict[Space, Space]:
    """Return for each space the one that stands for its descriptor, which is usually itself.

    That is the present version with the default settings, or else the first of the others.
    """

    def precedence(space: Space) -> tuple[bool, bool]:
        recipe = space.extracted
        assert recipe
        return recipe.is_earlier, recipe.extractor != descriptor_of(space)

    spaces = list(spaces)
    first: dict[str, Space] = {}
    for space in sorted(filter(descriptor_of, spaces), key=precedence):
        first.setdefault(descriptor_of(space), space)
    return {space: first.get(descriptor_of(space), space) for space in spaces}


def one_of_each(spaces: Iterable[Space]) -> list[Space]:
    """Return the spaces without those that another one of their descriptor stands for."""
    return [space for space, head in heads(spaces).items() if space is head]


def versions_of(spaces: Iterable[Space], space: Space) -> list[Space]:
    """Return the versions of the space's descriptor with default settings, the present one last."""
    descriptor = descriptor_of(space)
    own = {s: s.extracted for s in spaces if s.extracted and s.extracted.extractor == descriptor}
    return sorted(own, key=lambda each: not own[each].is_earlier)
