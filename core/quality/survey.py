"""What the estimate needs to know of one space, on the rows that all the spaces share."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows, unit_rows
from ..manifold.linear import principal_axes
from ..retrieval.distances import pairwise, smallest
from ..retrieval.neighbours import shared_share

NEIGHBOURS = 10
FEWEST_ROWS = 40  # below this, chance explains any agreement or structure
_AXES = 40


def neighbour_count(rows: int) -> int:
    return min(NEIGHBOURS, max(1, rows // 6))


def region_count(rows: int) -> int:
    """The size of a wide neighbourhood: a twentieth of the collection."""
    return max(neighbour_count(rows), rows // 20)


def neighbour_lists(gaps: FloatArray, count: int, seed: int) -> IntArray:
    """The nearest columns of square `gaps`, which this overwrites.

    Ties fall at random. If they went to the earlier row, a constant space would have perfectly
    cohesive neighbourhoods.
    """
    scale = np.float32(1e-7 * np.abs(gaps[0]).mean() + 1e-30)
    gaps += np.random.default_rng(seed).random(gaps.shape, np.float32) * scale
    np.fill_diagonal(gaps, np.inf)
    return smallest(gaps, min(count, len(gaps) - 1))


def space_neighbours(points: FloatArray, metric: str, count: int) -> IntArray:
    return neighbour_lists(pairwise(points, metric), count, zlib.crc32(points[:, 0].tobytes()))


def cohesion(neighbours: IntArray) -> FloatArray:
    """For each row, the share of its neighbours' neighbours that are its own neighbours too."""
    return np.mean(
        [shared_share(neighbours[column], neighbours) for column in neighbours.T], axis=0
    )


@dataclass(frozen=True, eq=False)
class Survey:
    """`wide` lists the neighbours of each of the `points`, as many as anything here needs."""

    points: FloatArray
    wide: IntArray

    @property
    def near(self) -> IntArray:
        return self.wide[:, : neighbour_count(len(self.wide))]

    @cached_property
    def cohesion(self) -> FloatArray:
        return cohesion(self.near[:, :5])

    @cached_property
    def _scores(self) -> FloatArray:
        """Coordinates on the leading principal axes, for a few hundred rows."""
        rows = self.points[sample_rows(len(self.points), 500)]
        centred = rows - rows.mean(axis=0)
        return centred @ principal_axes(centred, min(_AXES, max(1, len(rows) // 5)), passes=2)[0]

    @cached_property
    def _column_marks(self) -> FloatArray:
        """A number for each column that survives shifting, scaling and negating it."""
        columns = unit_rows((self.points - self.points.mean(axis=0)).T)
        probes = np.random.default_rng(0).standard_normal((len(self.points), 3), np.float32)
        marks = np.round(np.abs(columns @ probes).astype(float) * 1000) @ [1, 1e4, 1e8]
        return np.unique(marks[marks > 0])

    def copies(self, other: "Survey") -> bool:
        """Whether one space repeats the other: its columns, a linear map of it, or its rankings."""
        fewer = min(len(self._column_marks), len(other._column_marks))
        if 2 * len(np.intersect1d(self._column_marks, other._column_marks, True)) > fewer:
            return True
        if len(self.wide) < FEWEST_ROWS:
            return False
        if (self.near == other.near).mean() > 0.7:
            return True
        cosines = unit_rows(self._scores.T) @ unit_rows(other._scores.T).T
        if not cosines.size:
            return False
        explained = np.square(cosines[:4]).sum(axis=1), np.square(cosines[:, :4]).sum(axis=0)
        return bool(max(part.min() for part in explained) > 0.998)

    @cached_property
    def has_structure(self) -> bool:
        """Whether neighbourhoods cohere better than after shuffling each column on its own, both
        for the components as they are and for their principal axes."""
        rng, count = np.random.default_rng(0), neighbour_count(len(self._scores))
        for rows in (self._scores, self.points[sample_rows(len(self.points), 500)]):
            if not rows.size:
                return False
            real, null = (
                cohesion(space_neighbours(version, "l2", count))
                for version in (rows, rng.permuted(rows, axis=0))
            )
            if real.mean() - null.mean() < 0.01 + 6 * null.std() / np.sqrt(len(null)):
                return False
        return True


def survey(points: FloatArray, metric: str) -> Survey:
    count = max(2 * neighbour_count(len(points)), region_count(len(points)))
    return Survey(points, space_neighbours(points, metric, count))
