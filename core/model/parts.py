"""The parts of a space's items, such as the passages of long texts."""

from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, IntArray
from ..media.text.descriptors.bm25 import TermIndex

TO_THE_END = 2**31 - 1


@dataclass(frozen=True, eq=False)
class PartIndex:
    """The item at place i of a space has the parts `starts[i]` to `starts[i + 1]`, at least one.

    `spans` (P, 2) has each passage's start and end in its text; a text that is one passage may run
    `TO_THE_END`. The parts have `vectors`, or an inverted `index`.
    """

    starts: IntArray
    spans: IntArray
    vectors: FloatArray | None = None
    index: TermIndex | None = None

    def __post_init__(self) -> None:
        described = self.index.size if self.index else len(self.vectors)  # type: ignore[arg-type]
        whole = self.starts[0] == 0 and self.spans.shape == (self.starts[-1], 2)
        if not whole or described != len(self) or (np.diff(self.starts) < 1).any():
            raise ValueError("the parts do not fit their items")

    def __len__(self) -> int:
        return len(self.spans)

    def of(self, place: int) -> slice:
        return slice(int(self.starts[place]), int(self.starts[place + 1]))

    def best(self, scores: FloatArray) -> FloatArray:
        """The highest of each item's `scores` (Q, P), as (Q, N)."""
        return np.maximum.reduceat(scores, self.starts[:-1], axis=1)
