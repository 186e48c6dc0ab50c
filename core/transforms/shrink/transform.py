"""The transform that brings vectors down to a size in bytes."""

from dataclasses import dataclass, replace
from typing import Self

from ...algorithms.compression.pruning import Merge
from ...algorithms.compression.shrinking import METHODS, CodeSize, Shrinker, Shrinking
from ...arrays import FloatArray
from ...errors import ShapescopeError
from ...memo import Memo
from ...model.space import Space
from ...model.study import Study
from ...model.transform import UNFITTED, Call, Step
from ...progress import SILENT, Progress
from ...search.passages import passage_space
from ...wording import counted
from ..prune.transform import check_prunable, merged_names
from ..reduction import Fit, Reduction

_shrinkers: Memo[Shrinker] = Memo(3)


def shrinker_of(training: Space) -> Shrinker:
    check_prunable(training)
    return _shrinkers.get(training.key, lambda: Shrinker(training.vectors, training.metric))


def stored_rows(study: Study, parent: Space) -> Space:
    """Return what an index of the space would store, which for long texts is their passages."""
    return passage_space(study, parent) or parent


@dataclass(frozen=True, eq=False, kw_only=True)
class Shrink(Reduction):
    kind = "shrink"
    clips_outliers = False  # the encoding has done so
    size: CodeSize
    state: Shrinking = UNFITTED

    def __post_init__(self) -> None:
        if self.size.method not in METHODS:
            raise ValueError("unknown method")

    def training_space(self, study: Study, parent: Space) -> Space:
        return stored_rows(study, parent)

    def fit(self, training: Space, progress: Progress = SILENT) -> Fit:
        shrinking = shrinker_of(training).fit(self.size)
        reduction = shrinking.reduction
        if isinstance(reduction, Merge):
            components = merged_names(training, reduction.plan)
        else:
            word = "bit" if self.size.precision == "bits" else "axis"
            count = reduction.apply(training.vectors[:1]).shape[1]  # few items give fewer axes
            components = tuple(f"{word} {number + 1}" for number in range(count))
        return Fit(shrinking, components, shrinking.encoding.measure)

    def transform(self, *vectors: FloatArray) -> FloatArray:
        return self.state.apply(*vectors)

    def transform_queries(self, *vectors: FloatArray) -> FloatArray:
        return self.state.apply_to_query(*vectors)

    def for_new_components(self, training: Space, name: str) -> Self:
        """It keeps its bytes, its method and its precision, as far as `training` allows."""
        for size in shrinker_of(training).sizes(self.size.bytes, self.size.method):
            if size.precision == self.size.precision:
                return replace(self, size=size)
        raise ShapescopeError(f"'{training.name}' has become too small for '{name}'; remove that.")

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.state.reduction, self.state.encoding

    @property
    def compresses(self) -> bool:
        return True

    def call(self) -> Call:
        size = self.size
        how = {"bytes": int(size.bytes), "method": size.method, "precision": size.precision}
        return Call("prune", self.parents, how)

    def describe(self) -> str:
        return f"Shrunk from {self.parents[0]} to {counted(self.size.bytes, 'byte')}: {self.size}."
