"""Candidate pairs of duplicates, found as near neighbours in a few spaces."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from ..algorithms.distances.axes import principal_axes
from ..algorithms.distances.neighbours import approximate_nearest
from ..arrays import FloatArray, IntArray, map_rows, sample_rows
from ..errors import ShapescopeError
from ..media.copies import CopyCheck
from ..media.image.copies.turns import invariant_layout
from ..media.image.descriptors.colour import LAYOUT
from ..model.collection import Collection
from ..model.queries.query import Query
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress
from ..search.answering import answer
from ..search.encoding import encode

_AXES = 64  # fewer axes search faster, but bring unrelated items closer
_SAMPLE = 2000  # the rows that fit those axes
_PROPOSALS = 6  # candidates per item over all spaces: more raise recall, and each costs a check
_VOTERS = 3  # this many spaces must agree for a pair to be favoured
_FEWEST_TO_FAVOUR = 30  # among fewer items, being the nearest neighbour says little
_NEIGHBOURS = 12  # the distance to the last of these is an item's local scale
_NEAR_LOCALLY = 0.65  # of the local scale: higher finds more revisions, and checks more pairs
_NEAR_GLOBALLY = 0.12  # of the typical distance, with the same trade-off
_EQUAL = 5e-5  # above the rounding of proportions, which are stored to six digits
_FEWEST_CHECKED = 400  # the closest pairs are checked even if none stands out


def proposers(study: Study, check: CopyCheck | None) -> Mapping[Space, int]:
    """Return the spaces that propose candidates, each with its number of neighbours per item."""
    named = check.proposers if check else {}
    spaces = [space for space in study.chosen(None) if not space.parents]
    extracted = {space: recipe.extractor for space, recipe in study.extracted.items()}
    own = {space: named[name] for space, name in extracted.items() if name in named}
    if own and len(own) == len(named):
        return own
    others = sorted(extracted or spaces, key=lambda s: (s not in own, -len(s.rows), -s.dimensions))
    return dict.fromkeys(others[:_VOTERS], _PROPOSALS // len(others[:_VOTERS]))


def _invariant(space: Space) -> Callable[[FloatArray], FloatArray] | None:
    """Return the map of the space's vectors under which turned copies coincide, if it has one."""
    is_layout = space.extracted and space.components == tuple(LAYOUT.components)
    return invariant_layout if is_layout and not space.is_coded else None


def near_outside(study: Study, check: CopyCheck, query: Query) -> list[int]:
    """Return the rows that may be copies of an outside file or text, whatever the filter."""
    rows: list[int] = []
    for space, count in proposers(study, check).items():
        with suppress(ShapescopeError):  # the space cannot describe it
            rows += answer(study.whole(), query.example, space, count + 1).rows.tolist()
            if invariant := _invariant(space):
                asked = invariant(encode(study, space, query.example))[0]
                likeness = map_rows(invariant, space.vectors) @ asked
                rows += space.rows[np.argsort(-likeness, kind="stable")[:_PROPOSALS]].tolist()
    return [*dict.fromkeys(rows)]


class Proposals:
    def __init__(
        self, collection: Collection, counts: Mapping[Space, int], progress: Progress
    ) -> None:
        self._counts, self._size = counts, collection.size
        self._views = [(space, _compact(space)) for space in progress.over(counts)]
        for space in counts:
            if invariant := _invariant(space):
                self._views.append((space, map_rows(invariant, space.vectors)))

    def among(
        self, rows: IntArray, related: Sequence[int], progress: Progress
    ) -> dict[tuple[int, int], bool]:
        """Map each candidate pair to whether it is favoured: mutually nearest in three spaces.

        Items in `related` have a match already, so they propose three times as many neighbours.
        """
        distances: dict[tuple[int, int], float] = {}
        votes: Counter[tuple[int, int]] = Counter()
        for (space, points), part in progress.split(self._views):
            own = rows[space.places(rows) >= 0]
            if len(own) < 2:
                continue
            near, scaled = _neighbours(points[space.places(own)], part)
            ends = np.sort(np.stack(np.broadcast_arrays(own[:, None], own[near]), axis=2), axis=2)
            is_related = np.isin(own, related)[:, None]
            named = np.arange(near.shape[1]) < self._counts[space] * np.where(is_related, 3, 1)
            for (a, b), value in zip(ends[named].tolist(), scaled[named].tolist()):
                distances[a, b] = min(value, distances.get((a, b), np.inf))
            votes.update(map(tuple, ends[:, 0].tolist()))
        can_favour = len(rows) >= _FEWEST_TO_FAVOUR
        favoured = {pair for pair, count in votes.items() if can_favour and count >= 2 * _VOTERS}
        ranked = sorted(distances, key=lambda pair: distances[pair])
        close = [p for p in ranked if (distances[p] < 1 or p in favoured) and self._may_match(p)]
        pairs = {*ranked[:_FEWEST_CHECKED], *close, *self._by_proportions(rows)}
        return {pair: pair in favoured for pair in sorted(pairs)}

    def _may_match(self, pair: tuple[int, int]) -> bool:
        first, second = map(self._size, pair)
        return not (first and second) or first.may_match(second)

    def _by_proportions(self, rows: IntArray) -> list[tuple[int, int]]:
        """Return pairs of equal proportions, which descriptors miss among many similar meshes."""
        from scipy.spatial import KDTree

        known = {row: size for row in rows.tolist() if (size := self._size(row))}
        if len(known) < 2:
            return []
        points, own = [(size.faces, *size.proportions) for size in known.values()], [*known]
        distances, near = KDTree(points).query(points, 3)
        ends = ((own[place], own[near[place, k]]) for place, k in np.argwhere(distances < _EQUAL))
        return [(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]]


def _neighbours(points: FloatArray, progress: Progress) -> tuple[IntArray, FloatArray]:
    """Return each point's neighbours and their distances, scaled so that below 1 is close."""
    near = approximate_nearest(points, _NEIGHBOURS, progress)
    distances = np.stack([np.linalg.norm(points - points[k], axis=1) for k in near.T], axis=1)
    typical = np.sqrt(2 * points[sample_rows(len(points), 500)].var(axis=0).sum())
    local = np.maximum(distances[:, -1:], distances[near, -1])
    return near, distances / np.maximum(_NEAR_LOCALLY * local, _NEAR_GLOBALLY * typical + 1e-30)


def _compact(space: Space) -> FloatArray:
    """Return the space's points, projected on the leading principal axes if it is large."""
    if len(space.rows) <= _SAMPLE or space.dimensions <= _AXES:
        return space.points
    sample = space.metric.apply(space.vectors[sample_rows(len(space.rows), _SAMPLE)])
    mean = sample.mean(axis=0)
    axes = principal_axes(sample - mean, _AXES, passes=1)[0]
    if not axes.size:
        return space.points
    return map_rows(lambda rows: (space.metric.apply(rows) - mean) @ axes, space.vectors)
