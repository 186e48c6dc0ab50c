"""The result of the sample-reduction experiment, as a study keeps it."""

import hashlib
from dataclasses import dataclass

from ..arrays import FloatArray
from .collection import Collection
from .space import Space


@dataclass(frozen=True, eq=False)
class Sweep:
    """A sweep of a `space`, as arrays by reduction, place among the `sizes`, and trial.

    `quality` is MAP if `labelled`, and else the share of neighbours kept. `reduction_seconds` and
    `total_seconds` are the times. `baselines` has the raw space's MAP under three distances.
    It learned by that `embedding`, from the study called `corpus` or else from the space itself,
    and was scored on so many `items`. `fingerprint` tells whether the space has changed since.
    `study.with_experiment(sweep)` returns a study that keeps it, for the window and the report.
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
