"""How far two aligned surfaces lie apart, and whether a different tessellation explains it.

Lengths are shares of a surface's radius, which is about a quarter of its diagonal.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import FloatArray, IntArray
from .icp import inverse, moved, scale_of
from .surface import OVERLAP_SAMPLES, SAMPLES, Surface

# Larger tolerances accept coarser copies, but overlook smaller edits.
ROUNDING = 1e-3  # the error from saving a file with few digits
MAX_REMESHING = 0.03  # the largest error from another tessellation
_CREASE = np.radians(46)  # faces that meet at a larger angle form an edge, not a curve
_CHORD_MARGIN = 4.0  # the multiple of the estimated chord error that is tolerated
_NEAR = 0.012  # surfaces within this distance overlap
_MAX_CHANGED_AREA = 3e-5  # smaller differences are slivers, not edits
_PARALLEL = 0.98  # the least cosine between the normals of overlapping surfaces
_WORST_POINTS = 24


class Deviation(NamedTuple):
    """The `largest` distance, in the first's radii, and points of each surface where it is big."""

    largest: float
    on_first: FloatArray
    on_second: FloatArray
    is_same_surface: bool


class Overlap(NamedTuple):
    """How much of one surface lies on another: its share by `area`; that share with large flat
    faces weighted down (`detail`); and the number of `planes` that coincide exactly."""

    area: float
    detail: float
    planes: float


def overlap(
    first: Surface, second: Surface, pose: FloatArray, count: int = OVERLAP_SAMPLES
) -> Overlap:
    normals = second.normals[:count] @ pose[:, :3].T / scale_of(pose)
    found = first.tree.nearest(moved(pose, second.points[:count]), 1.5 * _NEAR, normals)
    parallel = np.abs(np.einsum("ij,ij->i", first.tree.normals[found.faces], normals)) > _PARALLEL
    near, coplanar = parallel & (found.distances < _NEAR), second.coplanar[:count]
    exact = near & (found.distances < 2 * ROUNDING) & (coplanar > 1)
    detail = np.average(near, weights=coplanar**-0.5)
    return Overlap(float(near.mean()), float(detail), float((exact / coplanar).sum()))


def measure_deviation(first: Surface, second: Surface, pose: FloatArray) -> Deviation:
    """Return the deviation at every face and vertex, so that even the smallest hole counts."""
    forward, backward = _Outliers(first, second, pose), _Outliers(second, first, inverse(pose))
    largest = max(forward.largest, backward.largest * scale_of(pose))
    if not ROUNDING < largest < MAX_REMESHING:
        worst = backward.worst(backward.distances), forward.worst(forward.distances)
        return Deviation(largest, *worst, largest <= ROUNDING)
    first_errors, second_errors = _chord_errors(first), _chord_errors(second)
    on_first, on_second = (
        backward.excess(second_errors, first_errors),
        forward.excess(first_errors, second_errors),
    )
    changed = backward.areas[on_first > ROUNDING].sum() + forward.areas[on_second > ROUNDING].sum()
    worst = backward.worst(on_first), forward.worst(on_second)
    return Deviation(largest, *worst, changed < _MAX_CHANGED_AREA)


class _ChordErrors(NamedTuple):
    """For each face, how far the true curved surface may lie `over` it, or `beside` its edges."""

    over: FloatArray
    beside: FloatArray


class _Outliers:
    """The points of `source` that lie off `target`, with their `distances` and `areas`."""

    def __init__(self, target: Surface, source: Surface, pose: FloatArray) -> None:
        self._target, self._source, self._pose = target, source, pose
        points = np.vstack([source.vertices[source.faces].mean(axis=1), source.points])
        areas = np.append(source.tree.areas, np.full(SAMPLES, source.area / SAMPLES))
        distances = target.tree.nearest(moved(pose, points)).distances
        corners = target.tree.nearest(moved(pose, source.vertices)).distances
        self.largest = float(max(distances.max(), corners.max()))
        off = distances > ROUNDING
        self._points, self.distances, self.areas = points[off], distances[off], areas[off]

    def excess(self, target: _ChordErrors, source: _ChordErrors) -> FloatArray:
        """Return each distance, less the error that flat facets cause on a curved surface.

        Only faces with a similar normal count, or a new hole's wall would match the old surface.
        """
        under = self._source.tree.nearest(self._points).faces
        normals = self._source.tree.normals[under] @ self._pose[:, :3].T / scale_of(self._pose)
        placed = moved(self._pose, self._points)
        distances, found, faces = self._target.tree.nearest(placed, 2 * MAX_REMESHING, normals)
        over = np.abs(np.einsum("ij,ij->i", found - placed, self._target.tree.normals[faces]))
        beside = np.sqrt(np.maximum(np.square(distances) - np.square(over), 0))
        excess = np.maximum(
            over - _CHORD_MARGIN * np.maximum(target.over[faces], source.over[under]),
            beside - _CHORD_MARGIN * np.maximum(target.beside[faces], source.beside[under]),
        )
        return np.where(distances < 1.99 * MAX_REMESHING, excess, distances)

    def worst(self, by: FloatArray) -> FloatArray:
        order = np.argsort(-by)[: min(8 * _WORST_POINTS, np.count_nonzero(by > ROUNDING))]
        return self._points[order[:: len(order) // _WORST_POINTS + 1]]


def _chord_errors(surface: Surface) -> _ChordErrors:
    """Return each face's chord error: w a / 8 for a width w and a bend of angle a at each end."""
    import trimesh

    mesh = trimesh.Trimesh(surface.vertices, surface.faces, process=False)
    mesh.merge_vertices(digits_vertex=6)
    pairs: IntArray = mesh.face_adjacency
    normals, ends = surface.tree.normals[pairs], mesh.vertices[mesh.face_adjacency_edges]
    bends = np.arccos(np.minimum(np.abs(np.einsum("ij,ij->i", *normals.transpose(1, 0, 2))), 1))
    lengths = np.maximum(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), 1e-12)
    widths = 2 * surface.tree.areas[pairs].min(axis=1) / lengths
    errors = np.where(bends < _CREASE, widths * bends / 8, 0)
    over, at_vertex = np.zeros(len(surface.faces)), np.zeros(len(mesh.vertices))
    np.maximum.at(over, pairs, errors[:, None])
    flat = pairs[bends < 1e-3]
    for _ in range(2):  # a facet may be cut into several faces
        np.maximum.at(over, flat, over[flat[:, ::-1]])
    np.maximum.at(at_vertex, mesh.faces, over[:, None])
    return _ChordErrors(over, at_vertex[mesh.faces].max(axis=1))
