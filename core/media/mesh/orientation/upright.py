"""Which way is up: the file's own direction where that is plausible, and else a better one."""

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ..pose import face_normals, surface_moments
from ..sampling import sample_surface
from .up_cues import SurfaceSample, up_cues
from .up_model import log_odds

_POINTS, _MIRRORED, _NORMALS = 2048, 256, 128  # sample sizes: in all, for symmetry, for box axes
_HULL_SIDES = 4
# Log odds by which another direction must beat the file's up. Higher overturns fewer meshes,
# rightly or wrongly. These are for x, y, z, -x, -y and -z, by how rarely files have them up.
_MARGINS = np.array([6, 0, 3, 6, np.inf, 4])
# The same for a mesh that lies askew. A direction within a cosine of `_LEANING` has most of it.
_ASKEW_MARGIN, _LEANING_MARGIN = 4.5, 3.5
_LEANING = 0.9

AXES = np.vstack([np.eye(3), -np.eye(3)])
AXIS_NAMES = ("x", "y", "z", "-x", "-y", "-z")


def likely_ups(vertices: FloatArray, faces: IntArray, *, within: float = np.inf) -> FloatArray:
    """Return unit up directions (K, 3), the likeliest first, for vertices whose file has y up.

    A mesh that was modelled along its file's axes gets just one of those axes. Directions whose
    log odds are not `within` that much of the first's are left out.
    """
    sample, is_aligned = surface_sample(vertices, faces)
    if is_aligned:
        return AXES[[(log_odds(up_cues(AXES, sample)) - _MARGINS).argmax()]]
    ups = np.vstack([AXES[1], candidate_ups(sample)])
    scores = log_odds(up_cues(ups, sample))
    margins = _LEANING_MARGIN * (ups[:, 1] > _LEANING)
    margins[0] = _ASKEW_MARGIN
    first = (scores + margins).argmax()
    # The others are for the case that the file's up means nothing.
    others = np.argsort(-scores, kind="stable")
    others = others[scores[others] > scores[first] - within]
    return _distinct(ups[[first, *others]], 0.9)


def surface_sample(vertices: FloatArray, faces: IntArray) -> tuple[SurfaceSample, bool]:
    """Return a sample of the surface, and whether the mesh was modelled along its file's axes."""
    centroid, covariance, _ = surface_moments(vertices, faces)
    face_directions, areas = face_normals(vertices, faces)
    posed = (vertices - centroid) / np.sqrt(np.trace(covariance))
    points, under = sample_surface(posed, faces, areas, _POINTS, np.random.default_rng(0))
    normals = face_directions[under]
    principal = np.linalg.eigh(covariance)[1].T[::-1]
    along_axes = (np.abs(normals) > 0.9995).mean(axis=0)
    is_aligned = bool(np.abs(principal).max() > 0.9999 or along_axes.max() > 0.06)
    axes = np.eye(3) if is_aligned else np.vstack([principal, _box_axes(normals)])
    return SurfaceSample(points, normals, principal, axes, _symmetries(points, axes)), is_aligned


def candidate_ups(sample: SurfaceSample) -> FloatArray:
    """Return the directions (K, 3) that may be up, if the file's axes say nothing."""
    mirror = sample.mirrors[sample.symmetries.argmax()]
    axes = np.vstack([sample.mirrors, _axes_in_mirror_plane(sample.normals, mirror)])
    ups = np.vstack([axes, -axes, _resting_ups(sample.points, mirror)])
    return _distinct(ups, 0.9998)


def _distinct(directions: FloatArray, cosine: float) -> FloatArray:
    """Return those `directions` that are not within `cosine` of an earlier one."""
    return directions[~np.tril(directions @ directions.T > cosine, -1).any(axis=1)]


def _axes_in_mirror_plane(normals: FloatArray, mirror: FloatArray) -> FloatArray:
    """Return the two axes within the `mirror` plane to which most faces are level or plumb."""
    plane = np.linalg.qr(mirror[:, None], mode="complete").Q.T[1:]
    flat = normals @ (plane[0] + 1j * plane[1])
    folded = flat**4  # quarter turns coincide, and faces along the mirror plane count little
    angles = np.angle(folded)
    votes = np.bincount(np.round(np.degrees(angles) / 4).astype(int) % 90, np.abs(flat), 90)
    peak = np.radians(4 * (votes + (np.roll(votes, 1) + np.roll(votes, -1)) / 2).argmax())
    turn = np.angle(folded[np.cos(angles - peak) > 0.995].sum()) / 4
    return np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) @ plane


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
    normals = -hull.equations[largest, :3]
    areas = areas[largest] + 1e-12
    found = []
    alike = normals @ normals.T > 0.997
    for _ in range(_HULL_SIDES):
        best = (alike @ areas).argmax()
        found.append((alike[best] * areas) @ normals)
        areas = np.where(normals @ normals[best] > 0.98, 1e-12, areas)
    ups = unit_rows(np.array(found))
    lean = ups @ mirror
    return unit_rows(ups - np.where(np.abs(lean) < 0.15, lean, 0)[:, None] * mirror)
