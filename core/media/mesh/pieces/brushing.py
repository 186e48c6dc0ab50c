"""Choosing a piece of a mesh's surface with a ball brush, or by smooth patches.

A piece is triangles (F, 3, 3) on that surface. They are cut at the brush, since one face of a
machine part may span all of it.
"""

import numpy as np

from ....arrays import BoolArray, FloatArray, IntArray
from ....memo import Memo
from ..mesh import Mesh
from ..pose import face_normals
from ..registration.nearest import FaceTree
from ..render.cutting import cut, halved
from ..render.raster import rasterise

NO_PIECE: FloatArray = np.empty((0, 3, 3))
_EDGE = 0.5  # of the radius, at the brush's rim: shorter edges make it rounder, and slower
_OVERLAP = 0.02  # of the radius: strokes overlap a little, so that no crack opens between them
_CREASE = np.cos(np.radians(35))  # a smaller angle takes the facets of a coarse hole for creases
_PIXELS = 1024
_patches: Memo[IntArray] = Memo(2)


def first_hits(
    seen: FloatArray, faces: IntArray, points: FloatArray
) -> tuple[FloatArray, IntArray]:
    """Return the nearest places (H, 3) and faces under those `points` (N, 2) that have any.

    The vertices are `seen` inside the unit sphere, with z towards the viewer.
    """
    projected = np.ascontiguousarray(seen.T, np.float32)
    projected[:2] = (projected[:2] + 1) * (_PIXELS - 1) / 2
    points = points[(np.abs(points) <= 1).all(axis=1)]
    x, y = np.round((points + 1) * (_PIXELS - 1) / 2).astype(int).T
    under = rasterise(projected, faces, _PIXELS, 0)[1][y, x]
    points, under = points[under >= 0], under[under >= 0]
    corners = seen[faces[under]]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    rise = ((corners[:, 0, :2] - points) * normals[:, :2]).sum(axis=1)
    depths = corners[:, 0, 2] + rise / np.where(normals[:, 2], normals[:, 2], 1)
    depths = np.clip(depths, corners[..., 2].min(axis=1), corners[..., 2].max(axis=1))
    return np.column_stack([points, depths]), under


def split(
    triangles: FloatArray, centres: FloatArray, radius: float
) -> tuple[FloatArray, FloatArray]:
    """Return the parts of the triangles within `radius` of any of the `centres`, and the rest."""
    from scipy.spatial import KDTree

    tree = KDTree(centres)
    is_above = (triangles.min(axis=1) > centres.max(axis=0) + radius).any(axis=1)
    is_far = is_above | (triangles.max(axis=1) < centres.min(axis=0) - radius).any(axis=1)
    inside, outside, on_rim = [NO_PIECE], [triangles[is_far]], [NO_PIECE]
    triangles = triangles[~is_far]
    while len(triangles):
        middles = triangles.mean(axis=1)
        reaches = np.linalg.norm(triangles - middles[:, None], axis=2).max(axis=1)
        beyond = tree.query(middles)[0] - radius
        inside.append(triangles[beyond < -reaches])
        outside.append(triangles[beyond > reaches])
        may_cross = np.abs(beyond) <= reaches
        is_small = 2 * reaches < _EDGE * radius
        on_rim.append(triangles[may_cross & is_small])
        triangles = halved(triangles[may_cross & ~is_small])
    rim = np.concatenate(on_rim)
    beyond = tree.query(rim)[0][..., None] - radius
    for parts, side in ((inside, beyond), (outside, -beyond)):
        parts.append(cut(np.concatenate([rim, side], axis=2), 3, 0)[0][..., :3])
    return np.concatenate(inside), np.concatenate(outside)


def brushed(
    mesh: Mesh, piece: FloatArray, centres: FloatArray, radius: float, *, erasing: bool
) -> FloatArray:
    """Return the piece with, or without, all surface within `radius` of the `centres`."""
    if erasing:
        return split(piece, centres, radius)[1]
    added = split(mesh.vertices[mesh.faces], centres, radius)[0]
    return np.concatenate([split(piece, centres, (1 - _OVERLAP) * radius)[1], added])


def smooth_patch(mesh: Mesh, face: int) -> BoolArray:
    """Return which faces can be reached from that one without crossing a crease."""
    labels = _patches.get(mesh.faces.tobytes() + mesh.digest.encode(), lambda: _labelled(mesh))
    return labels == labels[face]


def _labelled(mesh: Mesh) -> IntArray:
    from trimesh.graph import connected_component_labels, face_adjacency

    joined = np.unique(mesh.vertices + 0.0, axis=0, return_inverse=True)[1].ravel()
    pairs = face_adjacency(joined[mesh.faces])
    normals = face_normals((mesh.vertices - mesh.vertices[0]) / mesh.extents.max(), mesh.faces)[0]
    cosines = (normals[pairs[:, 0]] * normals[pairs[:, 1]]).sum(axis=1)
    return connected_component_labels(pairs[np.abs(cosines) > _CREASE], len(mesh.faces))


def _border(triangles: FloatArray, step: float) -> FloatArray:
    """Return points at most `step` apart on the edges that only one of the triangles has."""
    corners, numbers = np.unique(triangles.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    numbers = numbers.reshape(-1, 3)
    edges = np.sort(np.stack([numbers, np.roll(numbers, 1, axis=1)], axis=2).reshape(-1, 2))
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    starts, ends = corners[edges[uses == 1]].swapaxes(0, 1)
    counts = (np.linalg.norm(ends - starts, axis=1) / step).astype(int) + 2
    return np.vstack([corners[:0], *map(np.linspace, starts, ends, counts)])


def grown(mesh: Mesh, piece: FloatArray, face: int, rim: float, *, erasing: bool) -> FloatArray:
    """Return the piece with, or without, the smooth patch about that face and a `rim` round it.

    The rim holds the patch's outline, without which a flat face would be featureless.
    """
    patch = smooth_patch(mesh, face)
    triangles = mesh.vertices[mesh.faces[patch]]
    if len(border := _border(triangles, rim / 2)):
        piece = brushed(mesh, piece, border, rim, erasing=erasing)
    if len(piece):
        origin, size = mesh.vertices[0], mesh.extents.max()
        tree = FaceTree((mesh.vertices - origin) / size, mesh.faces)
        piece = piece[~patch[tree.nearest((piece.mean(axis=1) - origin) / size).faces]]
    return piece if erasing else np.concatenate([piece, triangles])
