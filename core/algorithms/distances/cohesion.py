"""Cohesion: the density of triangles in the graph of mutual nearest neighbours."""

import numpy as np

from ...arrays import FloatArray, IntArray
from ...kernels import kernel

_SCALES = (20, 40, 80)
_FULL_SCALE_ROWS = 400  # with fewer rows, the scales shrink in proportion


def scales(rows: int) -> list[int]:
    """Return the neighbourhood sizes k at which cohesion is measured."""
    share = min(1, rows / _FULL_SCALE_ROWS)
    sizes = [max(round(size * share), 4 + 2 * step) for step, size in enumerate(_SCALES)]
    return [min(size, max(1, rows // 3)) for size in sizes]


def cohesion(neighbours: IntArray) -> FloatArray:
    """Return each row's number of triangles among mutual k nearest neighbours, over k².

    A hub is everyone's neighbour but has few mutual ones, and so scores low.
    """
    sizes = scales(len(neighbours))
    return np.mean([triangles(neighbours, size) / size**2 for size in sizes], axis=0)


def triangles(neighbours: IntArray, size: int) -> FloatArray:
    """Return twice each row's number of triangles among its `size` mutual nearest neighbours."""
    return _triangles(np.ascontiguousarray(neighbours, np.int32), size)


@kernel()
def _triangles(neighbours: IntArray, size: int) -> FloatArray:
    rows = len(neighbours)
    chosen = np.zeros((rows, rows), np.bool_)
    for row in range(rows):
        for other in neighbours[row, :size]:
            chosen[row, other] = True
    mutual = np.empty((rows, size), np.uint32)
    counts = np.zeros(rows, np.int64)
    for row in range(rows):
        for other in neighbours[row, :size]:
            if chosen[other, row]:
                mutual[row, counts[row]] = other
                counts[row] += 1
    triangles = np.zeros(rows)
    joined = np.zeros(rows, np.int32)
    for row in range(rows):
        own = mutual[row, : counts[row]]
        for other in own:
            joined[other] = 1
        total = 0
        for other in own:
            for place in range(counts[other]):
                total += joined[mutual[other, place]]
        triangles[row] = total
        for other in own:
            joined[other] = 0
    return triangles
