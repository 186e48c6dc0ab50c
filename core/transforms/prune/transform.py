"""The transform that drops components, and sums others."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...algorithms.compression.pruning import Merge, Plan, fit_merge, is_suggested, suggest
from ...arrays import FloatArray
from ...errors import ShapescopeError
from ...model.space import Space
from ...model.transform import UNFITTED, Call, Step
from ...progress import Progress
from ...wording import counted
from ..reduction import Fit, Reduction


def check_prunable(space: Space) -> None:
    if space.index:
        raise ShapescopeError(
            f"'{space.name}' searches an index of words, not vectors, so it cannot be pruned, "
            "shrunk or learned from; choose another space."
        )
    if space.vectors.dtype == np.uint8:
        raise ShapescopeError(f"'{space.name}' is stored as bits; start from its parent instead.")


def merged_names(parent: Space, plan: Plan) -> tuple[str, ...]:
    return tuple(
        f"{parent.components[first]} + {len(rest)} more" if rest else parent.components[first]
        for first, *rest in plan
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Prune(Reduction):
    """The sums of the groups in `plan`, or else a suggested plan of `size` components."""

    kind = "prune"
    size: int = 0
    plan: Plan = ()
    state: Merge = UNFITTED

    def fit(self, training: Space, progress: Progress) -> Fit:
        check_prunable(training)
        plan = self.plan or suggest(training.points, self.size)
        merge, metric = fit_merge(plan, training.vectors, training.metric)
        return Fit(merge, merged_names(training, plan), metric)

    def transform(self, *vectors: FloatArray) -> FloatArray:
        return self.state.apply(*vectors)

    def for_subset(self, whole: Space, training: Space) -> Self:
        """A plan that is the suggested one is suggested anew. Any other is the user's own."""
        plan = self.state.plan
        return replace(self, size=len(plan), plan=() if is_suggested(plan, whole.points) else plan)

    def for_new_components(self, training: Space, name: str) -> Self:
        return replace(self, size=min(len(self.state.starts), training.dimensions), plan=())

    @property
    def steps(self) -> tuple[Step, ...]:
        return (self.state,)

    @property
    def compresses(self) -> bool:
        return True

    def call(self) -> Call:
        return Call("prune", self.parents, {"plan": self.state.plan})

    def describe(self) -> str:
        return f"Pruned from {self.parents[0]}."

    def details(self, parents: list[Space]) -> str:
        plan, dimensions = self.state.plan, parents[0].dimensions
        sums = sum(len(group) > 1 for group in plan)
        dropped = dimensions - sum(map(len, plan))
        return (
            f"Of its {counted(dimensions, 'component')}, {dropped:,} were dropped; "
            f"{len(plan) - sums:,} stay as they were, and the rest form {counted(sums, 'sum')}."
        )
