"""How far two aligned surfaces lie apart, and whether a different tessellation explains it.

Lengths are shares of a surface's radius, which is about a quarter of its diagonal.
"""

from typing import NamedTuple

import numpy as np

from ....arrays import FloatArray, IntArray
from ....lazy import cached_property
from .facets import FLAT, Facets, facets_of
from .icp import inverse, moved, scale_of
from .surface import OVERLAP_SAMPLES, SAMPLES, Surface

# Larger tolerances accept coarser copies, but overlook smaller edits.
ROUNDING = 1e-3  # the largest error from saving a file with few digits
_LEAST_NOISE = 1e-5  # the error of a pose between like tessellations
# And between others, where facets also pull the pose by a share of the typical distance:
_POSE_ERROR, _POSE_BIAS = 4e-5, 0.5
_NOISE_PEAK = 12.0  # the largest error from noise, over the upper quartile of its tilts
MAX_REMESHING = 0.03  # the largest error from another tessellation
_NEAR = 0.012  # surfaces within this distance overlap
_SLIVER = 30.0  # an area, in squares of the noise; smaller differences are not edits
_SLIP = 6.0  # vertices this many times further from a vertex than from the surface are not noisy
_FAINT = 0.1  # of the deepest change; shallower ones do not count towards its place
_PARALLEL = 0.98  # the least cosine between the normals of overlapping surfaces
_WORST_POINTS = 24


class Deviation(NamedTuple):
    """The `largest` distance, in the first's radii, and points of each surface where it is big.
    `changed` outlines the edits in the first's frame, with the deepest point first."""

    largest: float
    on_first: FloatArray
    on_second: FloatArray
    changed: FloatArray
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
    near = parallel & (found.distances < _NEAR)
    coplanar = second.coplanar[:count]
    exact = near & (found.distances < 2 * ROUNDING) & (coplanar > 1)
    detail = np.average(near, weights=coplanar**-0.5)
    return Overlap(float(near.mean()), float(detail), float((exact / coplanar).sum()))


def outlying_share(first: Surface, second: Surface, pose: FloatArray, reach: float) -> float:
    """Return the share of the second's area that juts out, more than `reach` from the first.
    The wall of a new hole may be as far from the first's surface, but lies within its hull."""
    placed = moved(pose, second.points[:OVERLAP_SAMPLES])
    found = first.tree.nearest(placed)
    far, away = placed[found.distances > reach], (placed - found.points)[found.distances > reach]
    juts = np.einsum("ij,ij->i", far, away) > (away @ first.points.T).max(axis=1)
    return np.count_nonzero(juts) / len(placed)


def measure_deviation(first: Surface, second: Surface, pose: FloatArray) -> Deviation:
    """Return the deviation at every face and vertex, so that even the smallest hole counts."""
    forward, backward = _Gaps(first, second, pose), _Gaps(second, first, inverse(pose))
    largest = max(forward.largest, backward.largest * scale_of(pose))
    noise = _LEAST_NOISE + first.precision + second.precision
    if len(first.faces) != len(second.faces):  # noise then cannot be told from a change of shape
        noise += _POSE_ERROR + _POSE_BIAS * forward.typical
    elif noise < largest < MAX_REMESHING:
        noise = max(noise, forward.roughness(), backward.roughness())
    noise = min(noise, ROUNDING)
    if largest <= noise:
        nowhere = np.empty((0, 3))
        return Deviation(largest, nowhere, nowhere, nowhere, True)
    is_same = False
    if largest < MAX_REMESHING:
        first_facets, second_facets = facets_of(first), facets_of(second)
        on_first = backward.unexplained(second_facets, first_facets, noise)
        on_second = forward.unexplained(first_facets, second_facets, noise)
        is_same = on_first.areas.sum() + on_second.areas.sum() < _SLIVER * noise**2
    else:
        on_first, on_second = backward.beyond(noise), forward.beyond(noise)
    changed = np.vstack([on_first.points, moved(pose, on_second.points)])
    depths = np.append(on_first.depths, on_second.depths)
    order = np.argsort(-depths)[: np.count_nonzero(depths >= _FAINT * depths.max(initial=0))]
    return Deviation(largest, on_first.worst(), on_second.worst(), changed[order], is_same)


class _Changes(NamedTuple):
    """Points of a surface that lie off another by `depths`, and the `areas` they stand for."""

    points: FloatArray
    depths: FloatArray
    areas: FloatArray

    def worst(self) -> FloatArray:
        order = np.argsort(-self.depths * (self.areas > 0))
        order = order[: min(8 * _WORST_POINTS, np.count_nonzero(self.areas) or len(order))]
        return self.points[order[:: len(order) // _WORST_POINTS + 1]]


class _Gaps:
    """The distances to `target` from the face centres, samples and vertices of `source`."""

    def __init__(self, target: Surface, source: Surface, pose: FloatArray) -> None:
        self._target = target
        self._source = source
        self._pose = pose
        self._points = np.vstack([source.vertices[source.faces].mean(axis=1), source.points])
        self._areas = np.append(source.tree.areas, np.full(SAMPLES, source.area / SAMPLES))
        self._distances = self._distances_of(self._points)
        self._corners = self._distances_of(source.vertices)
        self.largest = float(max(self._distances.max(), self._corners.max()))
        self.typical = float(np.quantile(self._distances[-SAMPLES:], 0.75))

    def _distances_of(self, points: FloatArray) -> FloatArray:
        return self._target.tree.nearest(moved(self._pose, points)).distances

    @cached_property
    def _faces(self) -> IntArray:
        under = self._source.tree.nearest(self._source.points).faces
        return np.append(np.arange(len(self._source.faces)), under)

    def roughness(self) -> float:
        """Return the largest distance that noise explains. Noise tilts faces at random all over
        a surface. An edit shifts whole faces, stretches the part, or touches few faces."""
        from scipy.spatial import KDTree

        some = slice(None, None, len(self._corners) // SAMPLES + 1)
        corners = moved(self._pose, self._source.vertices[some])
        slips, twins = KDTree(self._target.vertices).query(corners)
        if np.median(slips) > _SLIP * np.median(self._corners[some]):
            return 0.0
        affine = np.column_stack([corners, np.ones(len(corners))])
        ends = self._target.vertices[twins]
        scatter = np.linalg.norm(ends - affine @ np.linalg.lstsq(affine, ends)[0], axis=1)
        under = self._faces[-SAMPLES:]
        points, centres = self._source.points, self._points[under]
        normals = self._source.tree.normals[under].astype(float)
        placed = moved(self._pose, np.vstack([points, centres]))
        gaps = (placed - self._target.tree.nearest(placed).points) @ self._pose[:, :3]
        tilts = np.einsum("ij,ij->i", gaps[:SAMPLES] - gaps[SAMPLES:], normals)
        stretches = (normals[:, :, None] * (points - centres)[:, None]).reshape(SAMPLES, 9)
        tilts -= stretches @ np.linalg.lstsq(stretches, tilts)[0]
        return _NOISE_PEAK * float(min(np.quantile(np.abs(tilts), 0.75), np.median(scatter) / 2))

    def beyond(self, noise: float) -> _Changes:
        off = self._distances > noise
        changes = _Changes(self._points[off], self._distances[off], self._areas[off])
        return self._with_corners(changes, np.flatnonzero(self._corners > noise))

    def unexplained(self, target: Facets, source: Facets, noise: float) -> _Changes:
        """Return the points that are further off than two facetings of one surface can be."""
        points = np.vstack([self._points, source.ridges])
        faces = np.append(self._faces, source.ridge_faces)
        areas = np.append(self._areas, self._source.tree.areas[source.ridge_faces])
        sags = np.vstack([source.sags[self._faces], source.ridge_sags])
        distances = np.append(self._distances, self._distances_of(source.ridges))
        off = np.flatnonzero(distances > noise)
        excess = self._excess(points[off], faces[off], sags[off], target, source)
        off = off[excess > noise]
        corners = np.unique(self._source.faces[faces[off]])
        changes = _Changes(points[off], distances[off], areas[off])
        return self._with_corners(changes, corners[self._corners[corners] > noise])

    def _with_corners(self, changes: _Changes, corners: IntArray) -> _Changes:
        """Add vertices, which have no area but outline a change."""
        return _Changes(
            np.vstack([changes.points, self._source.vertices[corners]]),
            np.append(changes.depths, self._corners[corners]),
            np.append(changes.areas, np.zeros(len(corners))),
        )

    def _excess(
        self, points: FloatArray, under: IntArray, sags: FloatArray, target: Facets, source: Facets
    ) -> FloatArray:
        """Return each distance, less the error that flat facets cause on a curved surface.

        Only faces with a similar normal count, or a new hole's wall would match the old surface.
        """
        normals = self._source.tree.normals[under] @ self._pose[:, :3].T / scale_of(self._pose)
        placed = moved(self._pose, points)
        distances, found, faces = self._target.tree.nearest(placed, 2 * MAX_REMESHING, normals)
        theirs = self._target.tree.normals[faces]
        gaps = placed - found
        over = np.einsum("ij,ij->i", gaps, theirs)
        beside = np.sqrt(np.maximum(np.square(distances) - np.square(over), 0))
        # The curved surface lies between the two: each may bulge towards the other, not away.
        in_front = np.einsum("ij,ij->i", gaps, normals) < 0
        allowed = np.where(in_front, sags[:, 1], sags[:, 0])
        allowed += target.sags[faces, (over > 0).astype(int)]
        # Facets of one size sag alike, which leaves nothing to forgive where they are parallel,
        # equally many, or so coarse that turning them makes another shape.
        areas = np.sort([source.areas[under] * scale_of(self._pose) ** 2, target.areas[faces]], 0)
        alike = np.linalg.norm(np.cross(normals, theirs), axis=1) < FLAT
        alike |= source.is_coarse[under] & target.is_coarse[faces]
        alike |= len(source.areas) == len(target.areas)
        allowed *= np.where(alike, 1 - areas[0] / areas[1], 1)
        excess = np.maximum(
            np.abs(over) - allowed, beside - np.maximum(target.beside[faces], source.beside[under])
        )
        return np.where(distances < 1.99 * MAX_REMESHING, excess, distances)
