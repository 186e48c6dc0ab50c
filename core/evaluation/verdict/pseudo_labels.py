"""Classes without labels: each item's nearest ones in a fusion of the spaces, on a sample."""

from collections.abc import Sequence

import numpy as np

from ...algorithms.distances.pairwise import smallest
from ...algorithms.fusion.fusion import (
    SAMPLE_ROWS,
    choose_weights,
    close_cohesion,
    coordinates,
    fit_fusion,
    fit_member,
)
from ...algorithms.manifold.linear import Linear
from ...arrays import FloatArray, IntArray, blocks, sample_rows
from ...lazy import cached_property
from ...memo import Memo, rows_key
from ...model.space import Space
from ...parallel import spread
from ...progress import Progress

_QUERIES = 600  # more make the estimate steadier, and slower
_OVERLAP_DOUBT = 0.5  # more than in `fused`, so that no kind of space is left without a voice
_members: Memo["SampledMember"] = Memo(48)
_classes: Memo[IntArray] = Memo(8)


class SampledMember:
    """A space on some `rows`, as a fusion sees it: its linear `step`, and a `sample` after that."""

    def __init__(self, space: Space, rows: IntArray) -> None:
        vectors = space.vectors_of(rows)
        self.step: Linear = fit_member(vectors, space.metric)
        self.sample = coordinates(self.step, vectors[sample_rows(len(rows), SAMPLE_ROWS)])

    @cached_property
    def close_cohesion(self) -> float:
        return close_cohesion(self.sample)


def sampled_members(
    spaces: Sequence[Space], rows: IntArray, progress: Progress
) -> list[SampledMember]:
    def member(space: Space) -> SampledMember:
        return _members.get((space.key, rows_key(rows)), lambda: SampledMember(space, rows))

    return spread(member, spaces, progress)


def varies(vectors: FloatArray) -> bool:
    return any((vectors[block] != vectors[0]).any() for block in blocks(*vectors.shape))


def query_places(rows: IntArray) -> IntArray:
    """Return the places among `rows` of the items that get a pseudo-class."""
    return sample_rows(len(rows), _QUERIES)


def pseudo_classes(
    spaces: Sequence[Space], merits: FloatArray, rows: IntArray, size: int, progress: Progress
) -> IntArray:
    """Return the places (Q, `size`) nearest to each query, in a fusion of `spaces` by `merits`."""

    def compute() -> IntArray:
        members = sampled_members(spaces, rows, progress.part(0, 0.4))
        weights = choose_weights([each.sample for each in members], merits, _OVERLAP_DOUBT)
        used = np.flatnonzero(weights).tolist()
        fusion, vectors = fit_fusion(
            [spaces[place].vectors_of(rows).__getitem__ for place in used],
            len(rows),
            [members[place].step for place in used],
            weights[used],
            progress.part(0.4, 0.7),
        )

        def nearest(queries: IntArray) -> IntArray:
            distances = fusion.distances(vectors, vectors[queries], queries)
            distances[np.arange(len(queries)), queries] = np.inf
            return smallest(distances, size)

        parts = np.array_split(query_places(rows), min(8, len(rows)))
        return np.vstack(spread(nearest, parts, progress.part(0.7, 1)))

    key = (*(space.key for space in spaces), rows_key(merits), rows_key(rows), size)
    return _classes.get(key, compute)
