"""The transform that searches several spaces as one."""

from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from ...algorithms.distances.metric import Metric
from ...algorithms.distances.pairwise import HAMMING
from ...algorithms.fusion.fusion import Fusion, fit_fusion, fit_member
from ...arrays import FloatArray, IntArray
from ...model.recipes import one_of_each
from ...model.space import Space
from ...model.study import Damaged, Study
from ...model.transform import Call, Combination
from ...parallel import blas_threads, spread
from ...progress import SILENT, Progress
from ...wording import counted
from ..reduction import as_parent
from .members import check_weights, choose_members


@dataclass(frozen=True, eq=False, kw_only=True)
class Fuse(Combination):
    """A weighted fusion, whose members are chosen by any judgements too if it is `judged`.

    With `shares`, one for each of its parents, that choice has been made.
    """

    kind = "fuse"
    judged: bool = True
    shares: tuple[float, ...] = ()

    @property
    def is_default(self) -> bool:
        return self.rerank and self.judged and not (self.candidates or self.weights or self.tuned)

    @blas_threads(1)  # its steps are spread, and so the last digits are the same on any cores
    def derive(self, study: Study, name: str, progress: Progress = SILENT) -> Space:
        if self.shares:
            members = [as_parent(study, parent) for parent in self.parents]
            return self.combine(name, dict(zip(members, self.shares, strict=True)), progress)
        wanted = (
            self.weights
            or self.candidates
            or [space.name for space in one_of_each(study.originals)]
        )
        candidates = [as_parent(study, space.name) for space in study.chosen(wanted)]
        judgements = 0
        if self.weights:
            check_weights(self.weights)
            given = zip(candidates, self.weights.values())
            used = {space: weight for space, weight in given if weight > 0}
        else:
            chooser = study if self.judged else replace(study, judgements=())
            used, judgements = choose_members(chooser, candidates, progress.part(0, 0.3))
        heaviest_first = sorted(used, key=lambda space: -used[space])
        shares = {space: used[space] / sum(used.values()) for space in heaviest_first}
        return replace(self, judgements=judgements).combine(name, shares, progress.part(0.3, 1))

    def combine(self, name: str, shares: dict[Space, float], progress: Progress) -> Space:
        """Return the fusion of every item that any of the members has."""
        members, weights = list(shares), np.array(list(shares.values()))
        rows = reduce(np.union1d, (member.rows for member in members))
        steps = spread(lambda m: fit_member(m.vectors, m.metric), members, progress.part(0, 0.1))
        sources = [partial(_vectors_or_nan, member, rows) for member in members]
        fusion, vectors = fit_fusion(sources, len(rows), steps, weights, progress.part(0.1, 1))
        return self.holding(name, members, fusion, rows, vectors)

    def holding(
        self, name: str, members: list[Space], fusion: Fusion, rows: IntArray, vectors: FloatArray
    ) -> Space:
        """Return the space of a `fusion` that has been fitted to the `members`."""
        fitted = replace(
            self,
            parents=tuple(member.name for member in members),
            parent_metrics=tuple(member.metric.choice for member in members),
            shares=(),
            state=replace(fusion, rerank=self.rerank),
        )
        return Space(name, rows, vectors, fitted.component_names, Metric("l2"), fitted)

    def transform(self, *vectors: FloatArray | None) -> FloatArray:
        return self.state.apply(*vectors)

    def choose_again(self, study: Study, name: str, progress: Progress) -> Space:
        """Return the fusion of the best of those candidates that the study still has."""
        remaining = tuple(each for each in self.candidates if each in study.names)
        return replace(self, candidates=remaining).derive(study, name, progress)

    def follow(self, space: Space, old: Study, new: Study, progress: Progress) -> Space:
        """Given weights stay. The graph belongs to the items, and is made anew."""
        if not self.weights and not set(self.inputs(new)) <= set(old.spaces):
            return self.choose_again(new, space.name, progress)
        if old.parents(space) == new.parents(space):
            return space
        return self.combine(space.name, dict(zip(new.parents(space), self.state.weights)), progress)

    def restore(self, lost: Damaged, old: Study, new: Study, progress: Progress) -> Space | Damaged:
        at_hand = new.spaces and {*self.weights, *self.candidates} <= set(new.names)
        return self.derive(new, lost.name, progress) if at_hand else lost

    def call(self) -> Call:
        """Chosen weights are written out, as they may rest on judgements that a script lacks."""
        if self.weights:
            return Call("fuse", (), {"weights": dict(self.weights), "rerank": self.rerank})
        defaults = Fuse().parameters
        given = {key: value for key, value in self.parameters.items() if value != defaults[key]}
        return super().call()._replace(keywords=given | {"shares": self.state.weights.tolist()})

    def describe(self) -> str:
        shares = zip(self.parents, self.state.weights)
        fitted = f"; fitted to {counted(self.judgements, 'judgement')}" if self.judgements else ""
        return f"{', '.join(f'{name} {share:.0%}' for name, share in shares)}{fitted}."

    def details(self, parents: list[Space]) -> str:
        return "Re-ranked by diffusion." if self.state.rerank else "Not re-ranked."


def _vectors_or_nan(member: Space, rows: IntArray, which: IntArray) -> FloatArray:
    places = member.places(rows[which])
    vectors = member.vectors[places]
    if member.metric.name == HAMMING:
        vectors = member.metric.apply(vectors)
    vectors = vectors if vectors.dtype.kind == "f" else vectors.astype(np.float32)
    vectors[places < 0] = np.nan
    return vectors
