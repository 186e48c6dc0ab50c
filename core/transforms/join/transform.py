"""The transform that makes one vector of several spaces."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ...algorithms.distances.metric import Metric
from ...algorithms.fusion.fusion import fit_member
from ...algorithms.fusion.joining import DIMENSIONS, Joining, fit_joining
from ...arrays import FloatArray, IntArray, blocks, sample_rows, stack_rows
from ...errors import ShapescopeError
from ...media.extractor import names
from ...model.space import Space
from ...model.study import Damaged, Study
from ...model.transform import UNFITTED, Call, FoldParent, Transform
from ...parallel import spread
from ...progress import SILENT, Progress
from ...wording import listed
from ..reduction import as_parent, has_new_fit, signature

_FIT_ROWS = 30_000
_WORKING_WIDTH = 4000  # values a row: the members' coordinates and the network's units


@dataclass(frozen=True, eq=False, kw_only=True)
class Join(Transform):
    """A join of the parents with these `shares`, for the items that all of them have."""

    kind = "join"
    has_one_parent = False
    shares: tuple[float, ...] = ()
    dimensions: int = DIMENSIONS
    state: Joining = UNFITTED

    def derive(self, study: Study, name: str, progress: Progress = SILENT) -> Space:
        members = [as_parent(study, parent) for parent in self.parents]
        if coded := [member.name for member in members if member.is_coded]:
            raise ShapescopeError(
                f"{listed(coded)} holds codes; join the space that it came from, and shrink the "
                "join."
            )
        if self.dimensions < 2:
            raise ShapescopeError("A join needs 2 dimensions or more.")
        metrics = tuple(member.metric.choice for member in members)
        fitted = replace(self, parent_metrics=metrics)._fitted(members, progress.part(0, 0.7))
        return fitted._applied(name, members, progress.part(0.7, 1))

    def _fitted(self, members: list[Space], progress: Progress) -> "Join":
        """Each member measures as at the first fit, whatever the user has chosen since."""
        members = [each.measured_by(*then) for each, then in zip(members, self.parent_metrics)]
        rows = _shared_rows(members)
        rows = rows[sample_rows(len(rows), _FIT_ROWS)]
        vectors = [member.vectors_of(rows) for member in members]
        pairs = list(zip(vectors, (member.metric for member in members)))
        steps = spread(lambda pair: fit_member(*pair), pairs, progress.part(0, 0.2))
        shares = np.array(self.shares or [1.0] * len(members))
        state = fit_joining(
            vectors, steps, shares / shares.sum(), self.dimensions, progress.part(0.2, 1)
        )
        return replace(self, state=state)

    def _applied(self, name: str, members: list[Space], progress: Progress) -> Space:
        rows, width = _shared_rows(members), self.state.network.weights.shape[1]
        parts = (
            self.transform(*(member.vectors[member.places(rows[block])] for member in members))
            for block in blocks(len(rows), _WORKING_WIDTH, progress)
        )
        vectors = stack_rows(parts, (len(rows), width))
        return Space(name, rows, vectors, names("joined {}", width), Metric("cosine"), self)

    def transform(self, *vectors: FloatArray | None) -> FloatArray:
        if lacking := [name for name, each in zip(self.parents, vectors) if each is None]:
            raise ShapescopeError(
                f"A join needs all its members, and this query has no vector for {listed(lacking)}."
            )
        return self.state.apply(*(each for each in vectors if each is not None))

    @property
    def joining(self) -> Joining:
        return self.state

    @property
    def is_cross_validated(self) -> bool:
        return True

    def refit(self, space: Space, parents: list[FoldParent], progress: Progress) -> Space:
        fitted = self._fitted([each.training for each in parents], progress.part(0, 0.7))
        made = fitted._applied(space.name, [each.refitted for each in parents], progress.quiet())
        return made.measured_by(*space.metric.choice)

    def follow(self, space: Space, old: Study, new: Study, progress: Progress) -> Space:
        """The state is kept while the components mean the same, so that vectors stay comparable."""
        before, members = old.parents(space), new.parents(space)
        if before == members:
            return space
        is_same = list(map(signature, before)) == list(map(signature, members))
        is_same = is_same and not any(has_new_fit(old, new, name) for name in self.parents)
        fitted = self if is_same else self._fitted(members, progress.part(0, 0.7))
        made = fitted._applied(space.name, members, progress.part(0.7, 1))
        return made.measured_by(*space.metric.choice)

    def restore(self, lost: Damaged, old: Study, new: Study, progress: Progress) -> Space | Damaged:
        """Its children were fitted to the lost state, so it returns only if that still applies."""
        earlier: list[Space | Damaged] = [*old.damaged, *old.spaces]
        known = {each.name: each for each in earlier}
        if self.state is None or not set(self.parents) <= known.keys() & set(new.names):
            return lost
        members = new.chosen(self.parents)
        if lost.outdated or any(signature(known[m.name]) != signature(m) for m in members):
            return replace(lost, cause="it was made from earlier spaces", outdated=True)
        return self._applied(lost.name, members, progress)

    def call(self) -> Call:
        weights = dict(zip(self.parents, self.shares or [1.0] * len(self.parents)))
        return Call("join", (), {"weights": weights, "dimensions": self.dimensions})

    def describe(self) -> str:
        shares = np.array(self.shares or [1.0] * len(self.parents))
        parts = (f"{name} {share:.0%}" for name, share in zip(self.parents, shares / shares.sum()))
        return f"One vector from {', '.join(parts)}."

    def details(self, parents: list[Space]) -> str:
        samples = len(self.state.network.centres)
        return f"An RBF network over the diffusion of {samples:,} samples."


def _shared_rows(members: list[Space]) -> IntArray:
    rows: IntArray = reduce(lambda a, b: np.intersect1d(a, b, True), (m.rows for m in members))
    if len(rows) < 2:
        names = listed(member.name for member in members)
        raise ShapescopeError(f"Fewer than two items are in all of {names}; leave a space out.")
    return rows
