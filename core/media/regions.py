"""An item divided into regions, any of which can be removed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Regions:
    """Each region has one of the `names`, and one of the `shares` of the item.

    `without` returns the item as extractors take it, less the regions that a mask marks. `shown`
    is a mesh, a grey picture from 0 to 1, or a text. `labels` has the region of each of its faces,
    its pixels, or its `spans`.
    """

    names: Sequence[str]
    shares: FloatArray
    without: Callable[[BoolArray], Any]
    shown: Any
    labels: IntArray
    spans: Sequence[tuple[int, int]] = ()

    def __len__(self) -> int:
        return len(self.names)
