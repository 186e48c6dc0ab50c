"""The result of the sample-reduction experiment, as a study keeps it."""

import hashlib
from dataclasses import dataclass

from ..arrays import FloatArray
from .collection import Collection
from .space import Space


@dataclass(frozen=True, eq=False)
class Sweep:
    """The result of the sample-reduction experiment on a `space`.

    - `quality` is indexed by the reduction, the place among the `sizes`, and the trial. It is MAP
      if the study is `labelled`, and otherwise the share of neighbours that are kept.
    - `reduction_seconds` and `total_seconds` are the times, indexed in the same way.
    - `baselines` has the MAP of the space as it is, and of its vectors under three usual distances.
    - `embedding` is the method that was used, and `items` the number of items that were scored.
    - `corpus` names the study that it learned from, if that was another.
    - `fingerprint` tells whether the space has changed since.
    """

    space: str
    sizes: list[int]
    labelled: bool
    quality: FloatArray
    reduction_seconds: FloatArray
    total_seconds: FloatArray
    baselines: dict[str, float]
    embedding: str
    corpus: str
    items: int
    fingerprint: str

    def __post_init__(self) -> None:
        shape = self.quality.shape
        has_times = shape == self.reduction_seconds.shape == self.total_seconds.shape
        if len(shape) != 3 or shape[1] != len(self.sizes) or not has_times:
            raise ValueError("the sweep's figures do not fit its sizes")

    @property
    def setup(self) -> tuple[str, str, str]:
        """A study keeps the newest sweep of each setup."""
        return self.space, self.corpus, self.embedding


def fingerprint(space: Space, collection: Collection) -> str:
    """Return a digest of the space's content and its items' classes, but not of its name."""
    classes = collection.classes[space.rows].astype("<i8")
    return hashlib.sha256(space.key.encode() + classes.tobytes()).hexdigest()
