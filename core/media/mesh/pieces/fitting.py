"""Confirming the places of a piece in a mesh, by the alignment that finds duplicates."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ....lazy import cached_property
from ..registration.facets import facets_of
from ..registration.icp import moved, refine, scale_of
from ..registration.surface import SAMPLES, Surface

# Lengths are shares of the piece's root-mean-square radius.
_ROUGH, _FINE = (0.15, 0.1, 0.06, 0.04, 0.02), (0.02, 0.01, 0.004, 0.001, 0.001)
NEAR = 0.03  # a point within this distance fits
_EXACT = 0.003  # higher overlooks small edits, and lower takes rounding for one
_STRAYS = 0.002  # this share of the points, as on slivers, may lie twice as far, and any way
_MOST_SAG = 0.02  # what the facets of a curved surface may add to that
_BEYOND = (0.008, 0.015, 0.03)  # how far past an edge of the mesh the piece is looked for
LEAST_FIT = 0.7  # lower reports any two blocks with a like corner as similar
_APART = 0.5  # nearer places are one
_LOOSE = 0.004  # a motion that changes the surface less than this lets it slide on itself


class Place(NamedTuple):
    """`pose` takes the piece's `Surface` into the mesh's, where the share `fit` of it lies on that.

    `error` is the mean distance, as a share of the piece's radius. In an exact place no point is
    further off than rounding and facets explain.
    """

    pose: FloatArray
    fit: float
    error: float
    is_exact: bool

    @property
    def rank(self) -> tuple[bool, float]:
        """A sort key that puts the best first."""
        return not self.is_exact, self.error


class Piece(Surface):
    """A piece of surface that is looked for."""

    @cached_property
    def is_featureless(self) -> bool:
        """Whether it fits almost anywhere, as a plane, a plain edge, a cylinder or a sphere does.

        Those can slide on themselves in two ways (Gelfand and Guibas), or have just two normals.
        """
        stiffness = self._stiffness[0]
        planes = (1 / self.coplanar[self.coplanar > 30]).sum()
        is_edge = stiffness[0] < _LOOSE and planes < 2.5 and (self.coplanar > 30).mean() > 0.98
        return bool(stiffness[1] < _LOOSE or is_edge)

    @cached_property
    def _motions(self) -> FloatArray:
        """How far each small turn and shift moves each sample off the surface."""
        return np.hstack([np.cross(self.points, self.normals), self.normals], dtype=float)

    @cached_property
    def _stiffness(self) -> tuple[FloatArray, FloatArray]:
        """The eigenvalues and eigenvectors of its resistance to rigid motion, weakest first."""
        return np.linalg.eigh(self._motions.T @ self._motions / SAMPLES)

    @cached_property
    def by_leverage(self) -> "Piece":
        """The piece with its samples reordered, so that those which fix its pose come first."""
        stiffness, slides = self._stiffness
        leverage = (np.square(self._motions @ slides) / (stiffness + 1e-4)).sum(axis=1)
        order = np.argsort(np.random.default_rng(0).exponential(size=SAMPLES) / leverage)
        reordered = copy(self)
        reordered.points, reordered.normals = self.points[order], self.normals[order]
        return reordered

    @cached_property
    def sliding_poses(self) -> FloatArray:
        """Poses (K, 4, 4) along the motion that the surface resists least."""
        from scipy.spatial.transform import Rotation

        motions = np.outer(np.linspace(-1.2, 1.2, 41), self._stiffness[1][:, 0])
        poses = np.tile(np.eye(4), (len(motions), 1, 1))
        poses[:, :3, :3] = Rotation.from_rotvec(motions[:, :3]).as_matrix()
        poses[:, :3, 3] = motions[:, 3:]
        return poses

    @cached_property
    def check_points(self) -> tuple[FloatArray, FloatArray, IntArray]:
        """The points at which an exact fit is checked, their normals, and the face under each."""
        faces = np.arange(0, len(self.faces), len(self.faces) // (4 * SAMPLES) + 1)
        faces = faces[self.tree.areas[faces] > _EXACT**2]
        points = np.vstack([self.points, self.vertices[self.faces[faces]].mean(axis=1)])
        under = np.append(self.tree.nearest(self.points).faces, faces)
        return points, self.tree.normals[under], under

    @cached_property
    def sags(self) -> FloatArray:
        return facets_of(self).sags.max(axis=1)


def places_of(
    mesh: Surface, piece: Piece, poses: Sequence[FloatArray], *, scaling: bool, tries: int
) -> list[Place]:
    """Return the different places that some of the `poses` lead to, the best first.

    It gives up once `tries` poses have led to no exact place.
    """
    places: list[Place] = []
    tried: list[FloatArray] = []
    for pose in poses:
        scale = scale_of(pose)
        done = [place.pose for place in places if place.is_exact]
        if _is_at(pose, done) or any(np.abs(pose - each).max() < 0.3 * scale for each in tried):
            continue
        tried.append(pose)
        place = _refined(mesh, piece, pose, scaling, done)
        if place:
            places.append(place)
        if not (place and place.is_exact):
            tries -= 1
            if tries == 0:
                break
    kept: list[Place] = []
    for place in sorted(places, key=lambda place: place.rank):
        if place.fit >= LEAST_FIT and not _is_at(place.pose, [each.pose for each in kept]):
            kept.append(place)
    return kept


def _refined(
    mesh: Surface, piece: Piece, pose: FloatArray, scaling: bool, done: Sequence[FloatArray]
) -> Place | None:
    """Return the place near `pose`, unless it fits badly or is one of those that are `done`."""
    scale = scale_of(pose)
    rough, fine = ([scale * each for each in widths] for widths in (_ROUGH, _FINE))
    pose = refine(mesh, piece.by_leverage, pose, 48, scaling=scaling, widths=rough)
    fit = _measured(mesh, piece, pose, 64)[0]
    if fit < 0.75 * LEAST_FIT or not 0.8 < scale_of(pose) / scale < 1.25:
        return None
    if _measured(mesh, piece.by_leverage, pose, 48)[0] < 1:
        pose = refine(
            mesh, piece.by_leverage, _slid(mesh, piece, pose), 48, scaling=scaling, widths=rough[2:]
        )
    if _is_at(pose, done) or _measured(mesh, piece, pose, 64)[0] < 0.9 * LEAST_FIT:
        return None
    pose = refine(mesh, piece.by_leverage, pose, 128, scaling=scaling, widths=fine)
    fit, error = _measured(mesh, piece, pose, 512)
    is_exact = fit > 0.98 and _is_exact(mesh, piece, pose) and not _has_opening(mesh, piece, pose)
    return Place(pose, fit, error, is_exact)


def _slid(mesh: Surface, piece: Piece, pose: FloatArray) -> FloatArray:
    """Return the best pose along the loosest motion. Alignment sticks where only a few points,
    such as those of a hole in a wall, could tell it where to go."""
    poses = pose @ piece.sliding_poses
    scale = scale_of(pose)
    probes = piece.by_leverage
    turns = poses[:, :, :3].transpose(0, 2, 1)
    points, normals = (
        probes.points[:24] @ turns + poses[:, None, :, 3],
        probes.normals[:24] @ turns / scale,
    )
    found = mesh.tree.nearest(points.reshape(-1, 3), 2 * NEAR * scale, normals.reshape(-1, 3))
    return poses[found.distances.reshape(len(poses), -1).sum(axis=1).argmin()]


def _is_at(pose: FloatArray, others: Sequence[FloatArray]) -> bool:
    reach = _APART * scale_of(pose)
    return any(np.linalg.norm(pose[:, 3] - other[:, 3]) < reach for other in others)


def _measured(mesh: Surface, piece: Piece, pose: FloatArray, count: int) -> tuple[float, float]:
    """Return the share of the first `count` points that fit, and their capped mean distance."""
    scale = scale_of(pose)
    normals = piece.normals[:count] @ pose[:, :3].T / scale
    found = mesh.tree.nearest(moved(pose, piece.points[:count]), 2 * NEAR * scale, normals)
    return float((found.distances < NEAR * scale).mean()), float(found.distances.mean() / scale)


def _is_exact(mesh: Surface, piece: Piece, pose: FloatArray) -> bool:
    """Return whether all points fit. Only parallel faces count, so that a small hole shows."""
    scale = scale_of(pose)
    points, normals, under = piece.check_points
    facing = normals @ pose[:, :3].T / scale
    found = mesh.tree.nearest(moved(pose, points), 2 * _MOST_SAG * scale, facing)
    gaps = found.distances / scale
    cosines = (mesh.tree.normals[found.faces] * facing).sum(axis=1)
    if mesh.mesh.is_closed and cosines[:SAMPLES].mean() < -0.5:  # a hollow for a solid
        return False
    off = gaps > _EXACT
    if off.mean() <= _STRAYS:
        return bool(
            (mesh.tree.nearest(moved(pose, points[off])).distances < 2 * _EXACT * scale).all()
        )
    if gaps.max() > _MOST_SAG:
        return False
    # Parallel faces are a wall or a hole that has moved, and not another meshing of a curve.
    sags = piece.sags[under[off]] + facets_of(mesh).sags.max(axis=1)[found.faces[off]] / scale
    sags *= np.abs(cosines[off]) < 1 - 1e-5
    return bool((gaps[off] <= _EXACT + sags).all())


def _has_opening(mesh: Surface, piece: Piece, pose: FloatArray) -> bool:
    """Return whether the mesh's surface ends where the piece's goes on, as at a hole or a stud.

    Samples of the piece miss a small one, so this starts from the edges of the mesh.
    """
    scale = scale_of(pose)
    turn = pose[:, :3] / scale
    corners = (mesh.vertices[mesh.faces] - pose[:, 3]) @ turn / scale
    following = np.roll(corners, -1, axis=1)
    middles = ((corners + following) / 2).reshape(-1, 3)
    low, high = piece.vertices.min(axis=0) - NEAR, piece.vertices.max(axis=0) + NEAR
    edges = np.flatnonzero(((low < middles) & (middles < high)).all(axis=1))
    normals = mesh.tree.normals[edges // 3] @ turn
    outwards = unit_rows(np.cross((following - corners).reshape(-1, 3)[edges], normals))
    probes = np.vstack([middles[edges] + reach * outwards for reach in _BEYOND])
    on_piece = piece.tree.nearest(probes, _EXACT, np.tile(normals, (len(_BEYOND), 1)))
    is_on = on_piece.distances < 0.99 * _EXACT
    points, under = on_piece.points[is_on], on_piece.faces[is_on]
    found = mesh.tree.nearest(moved(pose, points), 2 * NEAR * scale)
    is_off = found.distances > 2 * _EXACT * scale
    if not is_off.any():
        return False
    # Beside a curved wall, the facets of either mesh may explain the gap.
    walls = found.faces[is_off]
    like_walls = piece.tree.nearest(points[is_off], _MOST_SAG, mesh.tree.normals[walls] @ turn)
    sags = facets_of(mesh).sags.max(axis=1)[walls] / scale + piece.sags[under[is_off]]
    sags += piece.sags[like_walls.faces] * (like_walls.distances < 0.99 * _MOST_SAG)
    return bool((found.distances[is_off] / scale > 2 * _EXACT + sags).any())
