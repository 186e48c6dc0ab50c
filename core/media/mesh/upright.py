"""Which way is up: the file's own direction where that is plausible, and else a better one.

Directions are scored by cues like those of Fu, Cohen-Or, Dror and Sheffer: things stand on a wide
and level base, and their mirror plane is vertical.
"""

import numpy as np

from ...arrays import FloatArray, IntArray, unit_rows
from .pose import face_normals, surface_moments
from .sampling import sample_surface

_POINTS, _MIRRORED, _NORMALS = 2048, 256, 128  # sample sizes: in all, for symmetry, for box axes
_HULL_SIDES = 4
# Log odds by which another direction must beat the file's up. Higher overturns fewer meshes,
# rightly or wrongly. x needs more, because files rarely have it up.
_MARGIN, _X_MARGIN = 2.2, 4.5
_LEANING = 0.9  # a direction within this cosine of the file's up shares its advantage


def likely_ups(vertices: FloatArray, faces: IntArray) -> FloatArray:
    """Return unit up directions (K, 3), the likeliest first, for vertices whose file has y up.

    A mesh that was modelled along its file's axes gets just one of those axes.
    """
    centroid, covariance, _ = surface_moments(vertices, faces)
    face_directions, areas = face_normals(vertices, faces)
    posed = (vertices - centroid) / np.sqrt(np.trace(covariance))
    points, under = sample_surface(posed, faces, areas, _POINTS, np.random.default_rng(0))
    normals, principal = face_directions[under], np.linalg.eigh(covariance)[1].T[::-1]
    along_axes = (np.abs(normals) > 0.995).mean(axis=0)
    axis_aligned = np.abs(principal).max() > 0.9995 or along_axes.max() > 0.12
    axes = np.eye(3) if axis_aligned else np.vstack([np.eye(3), principal, _box_axes(normals)])
    symmetries = _symmetries(points, axes)
    ups = np.vstack([axes, -axes])
    if not axis_aligned:
        ups = np.vstack([ups, _resting_ups(points, axes[3 + symmetries[3:].argmax()])])
    scores = _scores(ups, points, normals, principal, axes, symmetries)
    if axis_aligned:
        margins = [_X_MARGIN, 0, _MARGIN, _X_MARGIN, np.inf, _MARGIN]
        return ups[[(scores - margins).argmax()]]
    if scores.max() < scores[1] + _MARGIN:
        return ups[[1]]
    scores[3:] += _MARGIN * (ups[3:, 1] > _LEANING)
    ranked = ups[np.argsort(-scores, kind="stable")]
    repeats = np.tril(ranked @ ranked.T > 0.9, -1).any(axis=1)
    return ranked[~repeats]


def _box_axes(normals: FloatArray) -> FloatArray:
    """Return axes from the commonest normal, and the commonest at right angles to it."""
    tried = normals[:_NORMALS]
    support = (np.abs(tried @ normals.T) > 0.999).sum(axis=1)
    first = tried[support.argmax()]
    second = tried[np.where(np.abs(tried @ first) < 0.03, support, -1).argmax()]
    return np.linalg.qr(np.column_stack([first, second]), mode="complete").Q.T


def _symmetries(points: FloatArray, axes: FloatArray) -> FloatArray:
    """Return the surface's mirror symmetry across each axis, from 0 to 1."""
    from scipy.spatial import KDTree

    probes = points[:_MIRRORED]
    mirrored = probes - 2 * (axes @ probes.T)[..., None] * axes[:, None]
    distances = KDTree(points[_MIRRORED:]).query([probes, *mirrored], distance_upper_bound=0.3)[0]
    distances = np.minimum(distances, 0.3).mean(axis=1) + 1e-9
    return np.minimum(distances[0] / distances[1:], 1) ** 2


def _resting_ups(points: FloatArray, mirror: FloatArray) -> FloatArray:
    """Return inward normals of the convex hull's largest sides, snapped to the `mirror` plane."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points, qhull_options="QJ")
    areas = face_normals(points, hull.simplices)[1]
    largest = np.argsort(-areas)[:200]
    normals, areas, found = -hull.equations[largest, :3], areas[largest] + 1e-12, []
    alike = normals @ normals.T > 0.997
    for _ in range(_HULL_SIDES):
        best = (alike @ areas).argmax()
        found.append((alike[best] * areas) @ normals)
        areas = np.where(normals @ normals[best] > 0.98, 1e-12, areas)
    ups = unit_rows(np.array(found))
    lean = ups @ mirror
    return unit_rows(ups - np.where(np.abs(lean) < 0.15, lean, 0)[:, None] * mirror)


def _footprints(x: FloatArray, y: FloatArray, within: FloatArray) -> tuple[FloatArray, ...]:
    """Return, for the points `within` each slab seen from above, their breadth, their largest
    variance, and the Mahalanobis distance from their mean to the surface's centroid."""
    shares = within / np.maximum(within.sum(axis=1, keepdims=True), 1)
    mx, my = (shares * x).sum(axis=1), (shares * y).sum(axis=1)
    xx = (shares * x * x).sum(axis=1) - mx * mx + 1e-4
    yy = (shares * y * y).sum(axis=1) - my * my + 1e-4
    xy = (shares * x * y).sum(axis=1) - mx * my
    area = np.maximum(xx * yy - xy * xy, 1e-10)
    off = np.maximum(yy * mx * mx + xx * my * my - 2 * xy * mx * my, 0) / area
    return area**0.25, (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy), np.sqrt(off)


def _scores(
    ups: FloatArray,
    points: FloatArray,
    normals: FloatArray,
    principal: FloatArray,
    axes: FloatArray,
    symmetries: FloatArray,
) -> FloatArray:
    """Return the log odds that each of `ups` is right. The weights were fitted on `train-a`."""
    heights = ups @ points.T
    low, span = heights.min(axis=1), np.maximum(np.ptp(heights, axis=1), 1e-6)
    levels = (heights - low[:, None]) / span[:, None]
    across = unit_rows(np.cross(ups, np.eye(3)[np.abs(ups).argmin(axis=1)]))
    x, y = across @ points.T, np.cross(ups, across) @ points.T
    breadth, longest, _ = _footprints(x, y, np.ones_like(levels))
    base, _, off = _footprints(x, y, levels < 0.03)
    top, lower, upper = (
        _footprints(x, y, slab)[0] for slab in (levels > 0.97, levels < 0.33, levels > 0.67)
    )
    level = np.abs(ups @ normals.T) > 0.995
    tallness = np.clip(np.log((heights.std(axis=1) + 1e-6) / np.sqrt(longest)), -2, 2)
    torque = np.abs(ups @ np.cross(points, normals).T).mean(axis=1)
    twist = torque / (np.hypot(x, y).mean(axis=1) + 1e-6)  # 0 for a surface of revolution
    to_axes, to_principal = np.abs(ups @ axes.T), np.abs(ups @ principal.T)
    upright_mirror = (symmetries * (to_axes < 0.06)).max(axis=1)
    return (
        5.6 * np.sqrt(level.mean(axis=1))  # surfaces are level
        + 0.7 * np.sqrt((level & (levels < 0.03)).mean(axis=1))  # so is the underside
        + 2.7 * np.minimum(base / breadth, 1.6) * np.exp(-(off**2) / 4)  # it stands firm
        - 1.4 * np.minimum(top / breadth, 1.6)
        - 0.7 * np.clip(np.log(lower / upper), -1, 1)
        + 3.2 * -low / span  # as on legs, the surface lies high
        + (2.6 - 0.8 * tallness) * upright_mirror
        - 2.9 * (symmetries * (to_axes > 0.995)).max(axis=1)  # top and bottom differ
        + (1.6 * np.exp(-6 * twist) - 0.7 * tallness) * tallness  # what is round may be tall
        + 2.1 * to_principal.max(axis=1) ** 20
        + 1.4 * to_principal[:, 0] ** 4
    )
