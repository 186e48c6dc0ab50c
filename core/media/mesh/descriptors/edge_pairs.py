"""Relations between pairs of edge points in depth images: SPRH's idea, in two dimensions."""

import numpy as np

from ....arrays import FloatArray, unit_rows
from ....kernels import kernel
from ...extractor import names, tunable
from ...settings import Setting
from ..shape import Shape
from .views import SIZE, axis_gradients

_LENGTHS, _ANGLES, _OFFSETS = 7, 5, 3  # numbers of bins
_LARGER, _SMALLER = np.tril_indices(_ANGLES)


def edge_pairs(shape: Shape, points: int) -> FloatArray:
    counts = _count_pairs(axis_gradients(shape), points)
    return unit_rows(np.sqrt(counts[:, _LARGER, _SMALLER]).ravel())


@kernel()
def _edge_points(strength: FloatArray, turns: FloatArray, count: int) -> FloatArray:
    """Return rows x, y and the gradient's direction, for points sampled by edge strength."""
    points = np.zeros((4, count), np.float32)
    step, cumulative, taken = strength.sum() / count, 0.0, 0
    for row in range(SIZE):
        for column in range(SIZE):
            cumulative += strength[row, column]
            while taken < count and (taken + 0.5) * step < cumulative:
                angle = 2 * np.pi * turns[row, column]
                points[0, taken], points[1, taken] = column - (SIZE - 1) / 2, row - (SIZE - 1) / 2
                points[2, taken], points[3, taken] = np.cos(angle), np.sin(angle)
                taken += 1
    return points


@kernel(fastmath=True, error_model="numpy")
def _count_pairs(field: FloatArray, count: int) -> FloatArray:
    counts = np.zeros(_LENGTHS * _ANGLES * _ANGLES * 2 * _OFFSETS, np.float32)
    bins = np.empty(count, np.int32)
    near, far = np.float32(np.cos(3 * np.pi / 8)), np.float32(np.cos(np.pi / 8))
    for view in range(len(field)):
        points = _edge_points(field[view, 0], field[view, 1], count)
        x, y, gx, gy = points[0], points[1], points[2], points[3]
        for a in range(count):
            for b in range(a):
                dx, dy = x[b] - x[a], y[b] - y[a]
                length = np.sqrt(dx * dx + dy * dy) + np.float32(1e-6)
                dx, dy = dx / length, dy / length
                first, second = gx[a] * dx + gy[a] * dy, -(gx[b] * dx + gy[b] * dy)
                i = (first < far) + (first < near) + (first < -near) + (first < -far)
                j = (second < far) + (second < near) + (second < -near) + (second < -far)
                same_side = (gy[a] * dx - gx[a] * dy) * (gy[b] * dx - gx[b] * dy) > np.float32(
                    -1e-3
                )
                span = min(int(np.int32(np.sqrt(length * np.float32(0.9)))), _LENGTHS - 1)
                offset = min(np.int32(abs(x[a] * dy - y[a] * dx) * np.float32(0.21)), _OFFSETS - 1)
                angles = (span * _ANGLES + max(i, j)) * _ANGLES + min(i, j)
                bins[b] = (angles * 2 + same_side) * _OFFSETS + offset
            for b in range(a):
                counts[bins[b]] += 1
    return counts.reshape(_LENGTHS, _ANGLES, _ANGLES, 2 * _OFFSETS)


EDGE_PAIRS = tunable(
    "edge-pairs",
    "Distances and angles between pairs of edge points in six depth images.",
    edge_pairs,
    lambda points: names(
        "length {}, angles {}, {} side, offset {}",
        _LENGTHS,
        [f"{45 * i}° and {45 * j}°" for i, j in zip(_LARGER, _SMALLER)],
        ("opposite", "same"),
        _OFFSETS,
    ),
    Setting("points", 160, (20, 40, 80, 320, 640), (8, 2000), "Edge points in each image."),
)
