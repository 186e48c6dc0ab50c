"""What the estimate needs to know of one space, on the rows that all the spaces share."""

import zlib
from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, ByteArray, FloatArray, IntArray, sample_rows, unit_rows
from ...lazy import cached_property
from ..distances.axes import principal_axes
from ..distances.cohesion import scales
from ..distances.outliers import zero_rows
from ..distances.pairwise import neighbour_lists
from .separation import separation
from .structure import Structure, measure_structure

NEIGHBOURS = 10
FEWEST_ROWS = 40  # below this, chance explains any agreement or structure
_AXES = 128
_COPY_AXES = 40
# As shares of the median distance. Higher values catch more duplicates, but merge distinct items.
_NEAR_COPY, _SAME_POINT = 0.15, 0.02
# When two spaces count as copies. Lower values catch more, but take votes from distinct spaces.
_SAME_RANKS = 0.7
_SAME_AXES, _SAME_AXES_BY_ANGLE = 0.998, 0.98


def neighbour_count(rows: int) -> int:
    return min(NEIGHBOURS, max(1, rows // 6))


def region_count(rows: int) -> int:
    """Return the size of a wide neighbourhood: about a tenth of the collection."""
    return max(min(2 * neighbour_count(rows), rows // 2), rows // 10)


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """One space's `points`, and each one's neighbours in `wide`, nearest first.

    `near_copies` has a bit for each pair of rows that nearly coincide, and `coincident` marks
    rows that share their point with several others.
    """

    points: FloatArray
    by_angle: bool
    wide: IntArray
    near_copies: ByteArray
    coincident: BoolArray

    @property
    def near(self) -> IntArray:
        return self.wide[:, : neighbour_count(len(self.wide))]

    @cached_property
    def structure(self) -> Structure:
        return measure_structure(self.points, self.wide, by_angle=self.by_angle)

    @cached_property
    def scores(self) -> FloatArray:
        """Coordinates on the leading principal axes."""
        centred = self.points - self.points.mean(axis=0)
        return centred @ principal_axes(centred, min(_AXES, len(centred) // 2), passes=2)[0]

    @cached_property
    def separation(self) -> float:
        """How cleanly the items fall into a few groups. Heaps of equal vectors do not count."""
        return separation(self.scores[~self.coincident])

    @cached_property
    def _column_hashes(self) -> FloatArray:
        """A number for each column that survives shifting, scaling and negating it."""
        columns = unit_rows((self.points - self.points.mean(axis=0)).T)
        probes = np.random.default_rng(0).standard_normal((len(self.points), 3), np.float32)
        hashes = np.round(np.abs(columns @ probes).astype(float) * 1000) @ [1, 1e4, 1e8]
        return np.unique(hashes[hashes > 0])

    def copies(self, other: "Neighbourhoods") -> bool:
        """Return whether the spaces share their columns or rankings, or differ by a linear map."""
        fewer = min(len(self._column_hashes), len(other._column_hashes))
        if 2 * len(np.intersect1d(self._column_hashes, other._column_hashes, True)) > fewer:
            return True
        if len(self.wide) < FEWEST_ROWS:
            return False
        if (self.near == other.near).mean() > _SAME_RANKS:
            return True
        count = min(_COPY_AXES, len(self.wide) // 5)
        cosines = unit_rows(self.scores.T[:count]) @ unit_rows(other.scores.T[:count]).T
        if not cosines.size:
            return False
        explained = np.square(cosines[:4]).sum(axis=1), np.square(cosines[:, :4]).sum(axis=0)
        # Rows brought to unit length are no longer exactly a linear map of their source.
        enough = _SAME_AXES_BY_ANGLE if self.by_angle or other.by_angle else _SAME_AXES
        return bool(max(part.min() for part in explained) > enough)


def find_neighbourhoods(
    points: FloatArray, distances: FloatArray, *, by_angle: bool
) -> Neighbourhoods:
    """Return the neighbourhoods of `points` by their `distances`, which are overwritten."""
    rows = len(points)
    median = np.median(distances[sample_rows(rows, 50)])
    power = 2 if by_angle else 1  # cosine distance grows with the square of the angle
    near_copies = np.packbits(distances <= median * _NEAR_COPY**power, axis=1)
    coincident = np.count_nonzero(distances <= median * _SAME_POINT**power, axis=1) > 4
    coincident[zero_rows(points)] = True
    count = max(*scales(rows), region_count(rows))
    wide = neighbour_lists(distances, count, seed=zlib.crc32(points[:, 0].tobytes()))
    return Neighbourhoods(points, by_angle, wide.astype(np.int32), near_copies, coincident)


def distinct_rows(neighbourhoods: list[Neighbourhoods]) -> IntArray:
    """Return one row from each group of items that nearly coincide in most of the spaces."""
    rows = len(neighbourhoods[0].wide)
    votes = np.zeros((rows, rows), np.uint16)
    for each in neighbourhoods:
        votes += np.unpackbits(each.near_copies, axis=1, count=rows)
    alike = np.triu(votes > 2 * len(neighbourhoods) // 3, 1)
    kept = np.ones(rows, bool)
    for row in np.flatnonzero(alike.any(axis=1)):
        if kept[row]:
            kept &= ~alike[row]
    return np.flatnonzero(kept)
