"""Measurements that tell whether a direction is a mesh's up.

They follow Fu, Cohen-Or, Dror and Sheffer: things stand on a wide and level base, and their mirror
plane is vertical. None depends on how the mesh lies in its file.
"""

from dataclasses import dataclass

import numpy as np

from ....arrays import FloatArray, unit_rows

# Horizontal slabs, as shares of the height. The thin ones hold feet, fins and lids.
_FLOORS = np.array([-1, -1, 0.12, 0.37, 0.63, 0.88, 0.97], np.float32)[:, None]
_CEILINGS = np.array([0.03, 0.12, 0.37, 0.63, 0.88, 2, 2], np.float32)[:, None]
_CELLS = 8  # along each side of a height map


@dataclass(frozen=True)
class SurfaceSample:
    """`points` and `normals` (N, 3) about the centroid, at a root-mean-square distance of 1.

    `principal` (3, 3) has the widest axis first. `symmetries`, from 0 to 1, are across the planes
    whose normals are `mirrors` (M, 3).
    """

    points: FloatArray
    normals: FloatArray
    principal: FloatArray
    mirrors: FloatArray
    symmetries: FloatArray


def up_cues(ups: FloatArray, sample: SurfaceSample) -> FloatArray:
    """Return a row of cues, each of the order of 1, for each of `ups` (K, 3)."""
    ups = ups.astype(np.float32)
    points = sample.points
    heights = ups @ points.T
    low, span = heights.min(axis=1), np.maximum(np.ptp(heights, axis=1), 1e-6)
    levels = (heights - low[:, None]) / span[:, None]
    x, y = _ground_plan(ups, points)
    length, width = x.std(axis=1) + 0.01, y.std(axis=1) + 0.01
    height = heights.std(axis=1) + 0.01
    slopes = np.abs(ups @ sample.normals.T)
    torque = np.abs(ups @ np.cross(points, sample.normals).T).mean(axis=1)
    twist = torque / np.hypot(length, width)  # 0 for a surface of revolution
    to_mirrors, to_principal = np.abs(ups @ sample.mirrors.T), np.abs(ups @ sample.principal.T)
    return np.column_stack(
        [
            np.sqrt((slopes > 0.9995).mean(axis=1)),
            np.sqrt((slopes > 0.99).mean(axis=1)),
            np.sqrt((slopes < 0.02).mean(axis=1)),
            slopes.mean(axis=1),
            -low / span,
            np.tanh((heights * heights * heights).mean(axis=1) / height**3),
            np.tanh(np.log(height / length)),
            np.tanh(np.log(height / width) / 2),
            width / length,
            np.exp(-6 * twist),
            (sample.symmetries * (to_mirrors < 0.06)).max(axis=1),
            (sample.symmetries * (to_mirrors > 0.995)).max(axis=1),
            to_mirrors[:, sample.symmetries.argmax()] * sample.symmetries.max(),
            to_principal.max(axis=1) ** 20,
            to_principal**4,
            *_slab_cues(x / length[:, None], y / width[:, None], levels, slopes),
            *_height_map_cues(x, y, levels),
        ]
    )


def _ground_plan(ups: FloatArray, points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the points' coordinates (K, N) seen from above, along and across their spread."""
    across = unit_rows(np.cross(ups, np.eye(3, dtype=np.float32)[np.abs(ups).argmin(axis=1)]))
    x, y = across @ points.T, np.cross(ups, across) @ points.T
    turn = np.arctan2(2 * (x * y).sum(axis=1), (x * x - y * y).sum(axis=1))[:, None] / 2
    return x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)


def _slab_cues(
    x: FloatArray, y: FloatArray, levels: FloatArray, slopes: FloatArray
) -> list[FloatArray]:
    """Return each slab's share of the surface, its spread, how central it is, and how level."""
    within = ((levels[:, None] >= _FLOORS) & (levels[:, None] < _CEILINGS)).astype(np.float32)
    counts = within.sum(axis=2)
    values = np.stack([x, y, x * x, y * y, x * y, slopes], axis=1)
    means = values @ within.transpose(0, 2, 1) / np.maximum(counts[:, None], 1)
    mean_x, mean_y, xx, yy, xy, level = means.transpose(1, 0, 2)
    xx = np.maximum(xx - mean_x**2, 0) + 1e-3
    yy = np.maximum(yy - mean_y**2, 0) + 1e-3
    breadth = np.maximum(xx * yy - (xy - mean_x * mean_y) ** 2, 0) ** 0.25
    # A base is firm if it is broad, and the centroid lies above it.
    firmness = np.minimum(breadth, 1.6) * np.exp(-(mean_x**2 / xx + mean_y**2 / yy) / 4)
    return [
        np.sqrt(counts / x.shape[1]),
        np.minimum(np.sqrt(xx), 2),
        np.minimum(np.sqrt(yy), 2),
        np.tanh(np.hypot(mean_x, mean_y)),
        level,
        firmness[:, [0, 1, -2, -1]],
    ]


def _height_map_cues(x: FloatArray, y: FloatArray, levels: FloatArray) -> list[FloatArray]:
    """Return how full the outline is from above, and how deep and uneven the top and bottom are."""
    columns, rows = (
        (_CELLS * (each - each.min(axis=1)[:, None]) / (np.ptp(each, axis=1)[:, None] + 1e-3))
        for each in (x, y)
    )
    maps = np.arange(len(x))[:, None]
    cells = ((maps * _CELLS + rows.astype(int)) * _CELLS + columns.astype(int)).ravel()
    cues = []
    for heights in (levels, 1 - levels):
        highest = np.full((len(x), _CELLS**2), -1, np.float32)
        np.maximum.at(highest.ravel(), cells, heights.ravel())
        filled = highest >= 0
        middle = highest.reshape(-1, _CELLS, _CELLS)[:, 3:5, 3:5]
        cues += [
            highest.mean(axis=1, where=filled),
            highest.std(axis=1, where=filled),
            (highest > 0.95).sum(axis=1) / filled.sum(axis=1),
            np.maximum(middle, 0).mean(axis=(1, 2)),  # low in a cup, or between legs
        ]
    return [*cues, filled.mean(axis=1)]
