"""The vector of a fixed text, which shows whether a service still runs the same model."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ....arrays import FloatArray

# Studies hold its vectors, so it must never change.
PROBE_TEXT = "In 1947, seven quiet engineers compared a violin, a glacier and the price of bread."
# Higher would take a server's rounding for another model, and lower would miss a fine-tuned one.
_SAME_COSINE = 0.995
_ROUGH_COSINE = 0.95  # no rounding goes this far


@dataclass(frozen=True)
class Probe:
    """The unit vector that a service gave for `PROBE_TEXT`, without any prompt."""

    values: tuple[float, ...]

    @classmethod
    def of(cls, vector: FloatArray) -> "Probe":
        return cls(tuple(vector.tolist()))

    @property
    def vector(self) -> FloatArray:
        return np.array(self.values, np.float32)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.vector.astype("<f4").tobytes()).hexdigest()[:8]

    def matches(self, other: "Probe", *, roughly: bool = False) -> bool:
        """Return whether both come from the same model or, if `roughly`, whether they may."""
        if len(self.values) != len(other.values):
            return False
        least = _ROUGH_COSINE if roughly else _SAME_COSINE
        return self == other or bool(self.vector @ other.vector >= least)
