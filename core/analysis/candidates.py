"""The pairs of items that descriptors take for possible duplicates."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import FloatArray, IntArray, map_rows, sample_rows
from ..media.copies import CopyCheck
from ..metrics.axes import principal_axes
from ..metrics.neighbours import approximate_nearest
from ..model.collection import Collection
from ..model.recipes import Extracted
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress

_AXES, _SAMPLE, _PROPOSALS, _JURY = 64, 2000, 6, 3
_RIVALS = 30  # among fewer items, being the nearest says little
_SURROUNDINGS, _NEAR_HERE, _NEAR_ANYWHERE = 12, 0.65, 0.12
_EQUAL = 5e-5  # proportions, of which six digits are kept
_ALWAYS = 400  # so many pairs are checked even if none stands out


def proposers(study: Study, check: CopyCheck | None) -> Mapping[Space, int]:
    """The spaces that propose, each with its count: the medium's own, or else the widest."""
    named = check.proposers if check else {}
    spaces = [s for s in study.chosen(None) if not s.recipe.parents]
    extracted = {s: s.recipe.extractor for s in spaces if isinstance(s.recipe, Extracted)}
    own = {space: named[name] for space, name in extracted.items() if name in named}
    if own and len(own) == len(named):
        return own
    others = sorted(extracted or spaces, key=lambda s: (s not in own, -len(s.rows), -s.dimensions))
    return dict.fromkeys(others[:_JURY], _PROPOSALS // len(others[:_JURY]))


class Proposals:
    def __init__(
        self, collection: Collection, counts: Mapping[Space, int], progress: Progress
    ) -> None:
        self._counts, self._size = counts, collection.size
        self._points = {space: _compact(space) for space in progress.over(counts)}

    def among(
        self, rows: IntArray, related: Sequence[int], progress: Progress
    ) -> dict[tuple[int, int], bool]:
        """Pairs of ascending rows, and whether a jury took them for each other's nearest.

        Items that are known to be `related` to others may have a family, and propose more.
        """
        distances: dict[tuple[int, int], float] = {}
        votes: Counter[tuple[int, int]] = Counter()
        for space, part in progress.split(self._counts):
            own = rows[space.places(rows) >= 0]
            if len(own) < 2:
                continue
            near, nearness = _neighbours(self._points[space][space.places(own)], part)
            ends = np.sort(np.stack(np.broadcast_arrays(own[:, None], own[near]), axis=2), axis=2)
            is_related = np.isin(own, related)[:, None]
            named = np.arange(near.shape[1]) < self._counts[space] * np.where(is_related, 3, 1)
            for (a, b), value in zip(ends[named].tolist(), nearness[named].tolist()):
                distances[a, b] = min(value, distances.get((a, b), np.inf))
            votes.update(map(tuple, ends[:, 0].tolist()))
        favoured = {p for p, count in votes.items() if count >= 2 * _JURY and len(rows) >= _RIVALS}
        ranked = sorted(distances, key=lambda pair: distances[pair])
        near_pairs = (pair for pair in ranked if distances[pair] < 1 or pair in favoured)
        pairs = {
            *ranked[:_ALWAYS],
            *filter(self._may_match, near_pairs),
            *self._by_proportions(rows),
        }
        return {pair: pair in favoured for pair in sorted(pairs)}

    def _may_match(self, pair: tuple[int, int]) -> bool:
        first, second = map(self._size, pair)
        return not (first and second) or first.may_match(second)

    def _by_proportions(self, rows: IntArray) -> list[tuple[int, int]]:
        """Among thousands of like meshes, descriptors are too coarse to single out a copy."""
        from scipy.spatial import KDTree

        known = {row: size for row in rows.tolist() if (size := self._size(row))}
        if len(known) < 2:
            return []
        points, own = [(size.faces, *size.proportions) for size in known.values()], [*known]
        gaps, near = KDTree(points).query(points, 3)
        ends = ((own[place], own[near[place, k]]) for place, k in np.argwhere(gaps < _EQUAL))
        return [(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]]


def _neighbours(points: FloatArray, progress: Progress) -> tuple[IntArray, FloatArray]:
    """And each one's distance, which is below 1 if it is small for that place or for any."""
    near = approximate_nearest(points, _SURROUNDINGS, progress)
    gaps = np.stack([np.linalg.norm(points - points[each], axis=1) for each in near.T], axis=1)
    sample = points[sample_rows(len(points), 500)]
    usual = np.sqrt(2 * sample.var(axis=0).sum())
    local = np.maximum(gaps[:, -1:], gaps[near, -1])
    return near, gaps / np.maximum(_NEAR_HERE * local, _NEAR_ANYWHERE * usual + 1e-30)


def _compact(space: Space) -> FloatArray:
    """A large space on its leading axes, where copies stay as near as they were."""
    if len(space.rows) <= _SAMPLE or space.dimensions <= _AXES:
        return space.points
    sample = space.metric.apply(space.vectors[sample_rows(len(space.rows), _SAMPLE)])
    mean = sample.mean(axis=0)
    axes = principal_axes(sample - mean, _AXES, passes=1)[0]
    if not axes.size:
        return space.points
    return map_rows(lambda rows: (space.metric.apply(rows) - mean) @ axes, space.vectors)
