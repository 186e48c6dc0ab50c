"""Finding a space's components among the columns of vectors from elsewhere."""

import re
from collections.abc import Sequence

import numpy as np

from ...arrays import IntArray
from ...errors import ShapescopeError
from ...wording import listed
from .names import plain

_NUMBERED = re.compile(r"(\D*)(\d+)\]?")


def find_components(wanted: Sequence[str], offered: Sequence[str], source: str) -> IntArray:
    """Return the index in `offered` of each name in `wanted`, ignoring differences in spelling.

    Failing that, columns match by position, unless a shared name shows that their order differs.
    """
    for spell in (str, plain):
        ours = list(map(spell, wanted))
        places = {spell(name): i for i, name in enumerate(offered)}
        unique = len(set(ours)) == len(ours) and len(places) == len(offered)
        if unique and set(ours) <= set(places):
            return np.array([places[name] for name in ours])
    if len(wanted) != len(offered):
        raise ShapescopeError(
            f"{source} has {len(offered):,} features, but {len(wanted):,} are needed "
            f"({listed(wanted, 3)}); give vectors from the same extractor."
        )
    moved = [name for place, name in enumerate(ours) if places.get(name, place) != place]
    numbered = _is_numbered(wanted) and _is_numbered(offered)
    if ours != list(map(plain, offered)) and moved and not numbered:
        lacking = [name for name in wanted if plain(name) not in places]
        raise ShapescopeError(
            f"{source} has its columns in another order, and lacks {listed(lacking or moved)}; "
            "give them the same names."
        )
    return np.arange(len(wanted))


def _is_numbered(names: Sequence[str]) -> bool:
    """Return whether the names are one word with consecutive numbers, such as x0, x1, x2."""
    found = [_NUMBERED.fullmatch(name) for name in names]
    numbers = [int(each[2]) for each in found if each]
    same_word = len({each[1] for each in found if each}) == 1
    return same_word and numbers == list(range(numbers[0], numbers[0] + len(names)))
