"""What a built-in descriptor sees of an item, and where one of its components lies in that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import BoolArray, FloatArray


@dataclass(frozen=True, eq=False)
class DescriptorInput:
    """Pictures (K, H, W) in grey or (K, H, W, 3) in colour, from 0 to 1; or a text.

    `about` says what they are. The component's `place` is a mask (K, H, W) of the pictures, or the
    spans of the text. It is None for a component that gathers from the whole item.
    """

    about: str
    shown: FloatArray | str
    place: BoolArray | Sequence[tuple[int, int]] | None = None


# From a prepared item, and a component's index and name.
ShowInput = Callable[[Any, int, str], DescriptorInput]


def cell_mask(shape: Sequence[int], cells: Sequence[int], cell: Sequence[Any]) -> BoolArray:
    """Return a mask of one `cell` of a grid, which cuts axis i of `shape` into `cells[i]`."""
    indices = np.indices(shape, sparse=True)
    mask = np.ones(shape, bool)
    for index, length, count, wanted in zip(indices, shape, cells, cell):
        mask &= index * count // length == wanted
    return mask
