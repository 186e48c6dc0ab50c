"""Shaded pictures of a mesh, rendered without a display."""

import numpy as np

from ....arrays import ByteArray, FloatArray, IntArray
from ..mesh import Mesh
from ..orientation.upright import likely_ups
from ..pose import surface_moments
from ..specks import find_specks, without_specks
from .clay import CLAY, paint_clay
from .normals import corner_normals
from .raster import Frame, look_from
from .shadow import ground_shadow

_FILL = 0.92  # of a picture's side
_RAISED = 0.04  # of half a picture's side: the margin that the top gives to the shadow below
_MOST_SMOOTHED = 0.5  # faces a pixel: finer facets do not show, and smoothing them takes time
# Log odds within which another up gets a pose too. More catches more mistakes, but dilutes right
# views with wrong ones. Chosen by retrieval on the turned `train-a`.
_SECOND_POSE_MARGIN = 1.5


def display_poses(mesh: Mesh, most: int = 1) -> list[FloatArray]:
    """Return the vertices with y up and the long side along x, scaled to the unit sphere.

    If the up direction is uncertain there are up to `most` poses, the likeliest first. Stray
    specks collapse to a point on the model, so that the mesh's faces still index the vertices.
    """
    vertices, order = _with_y_up(mesh)
    moments = surface_moments(vertices, mesh.faces)
    if mesh.up:
        ups = np.array([mesh.up])[:, order]
    else:
        ups = likely_ups(vertices, mesh.faces, within=_SECOND_POSE_MARGIN)
    return [_upright_pose(vertices, mesh.faces, moments, up) for up in ups[:most]]


def file_ups(mesh: Mesh) -> FloatArray:
    """Return the `likely_ups` (K, 3) in the file's coordinates, whatever the user has set."""
    vertices, order = _with_y_up(mesh)
    return likely_ups(vertices, mesh.faces)[:, np.argsort(order)]


def _with_y_up(mesh: Mesh) -> tuple[FloatArray, list[int]]:
    """Return the vertices at unit size with the format's up as y, and the order of their axes."""
    vertices = mesh.vertices
    if (specks := find_specks(mesh)).any():
        kept = np.zeros(len(vertices), bool)
        kept[mesh.faces[~specks]] = True
        vertices = np.where(kept[:, None], vertices, vertices[kept.argmax()])
    vertices = (vertices - vertices[0]) / mesh.extents.max()
    order = [1, 2, 0] if mesh.z_is_up else [0, 1, 2]
    return np.ascontiguousarray(vertices[:, order]), order


def _upright_pose(
    vertices: FloatArray, faces: IntArray, moments: tuple[FloatArray, ...], up: FloatArray
) -> FloatArray:
    centroid, covariance, shares = moments
    front = np.array([0.0, 0.0, 1.0]) if abs(up[2]) < 0.9 else np.array([0.0, -up[2], 0.0])
    tilt = look_from(front - (front @ up) * up, up)
    spread = tilt @ covariance @ tilt.T
    turn = np.arctan2(2 * spread[0, 2], spread[0, 0] - spread[2, 2]) / 2
    vertices = (vertices - centroid) @ (orbit_camera(-np.degrees(turn), 0) @ tilt).T
    # Where the file's axes do not say what is up, they say nothing of the front either.
    if np.abs(up).max() < 1 and _faces_away(vertices, faces, shares):
        vertices *= [-1, 1, -1]
    vertices -= (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    return (vertices / np.sqrt(np.einsum("ij,ij->i", vertices, vertices).max())).astype(np.float32)


def _faces_away(vertices: FloatArray, faces: IntArray, shares: FloatArray) -> bool:
    """Return whether a centred mesh has its tall side, or else its bulk, towards the camera.

    Those are the back of a chair, the tail of an aircraft, and the rear panel of a shelf.
    """
    x, y, z = vertices.T
    heights, depths = (each[faces] @ np.ones(3) for each in (y, 0.5 * x + 0.87 * z))
    heights, depths = (each / np.sqrt(shares @ each**2 + 1e-12) for each in (heights, depths))
    return bool(shares @ (depths * (heights - 0.15 * depths**2)) > 0)


def display_pose(mesh: Mesh) -> FloatArray:
    return display_poses(mesh)[0]


def orbit_camera(azimuth: float = 30.0, elevation: float = 25.0) -> FloatArray:
    """Return a camera that looks down z when both angles, in degrees, are 0."""
    turn, tilt = np.radians([azimuth, elevation])
    direction = np.array([np.sin(turn) * np.cos(tilt), np.sin(tilt), np.cos(turn) * np.cos(tilt)])
    return look_from(direction, np.array([0.0, 1.0, 0.0]))


def draw(
    vertices: FloatArray,
    faces: IntArray,
    camera: FloatArray,
    size: int,
    *,
    colours: FloatArray | tuple[float, ...] = CLAY,
    has_shadow: bool = True,
) -> ByteArray:
    """Return an anti-aliased RGBA picture (size, size, 4) of a clay model in the unit sphere.

    `colours` is one colour or one a face. The picture fits the `vertices`, also those that no
    face uses.
    """
    seen = camera.astype(np.float32) @ vertices.T
    frame = _fitting_frame(seen)
    normals = corner_normals(vertices, faces) if len(faces) < _MOST_SMOOTHED * size**2 else None
    if has_shadow:
        picture = ground_shadow(vertices, faces).picture(camera, frame, size, size)
    else:
        picture = np.zeros((size, size, 4), np.uint8)
    paint_clay(picture, seen, faces, normals, colours, camera, frame)
    return picture


def _fitting_frame(seen: FloatArray) -> Frame:
    """Return the frame that the points (3, V), in the camera's coordinates, nearly fill."""
    low, high = np.clip([seen[:2].min(axis=1), seen[:2].max(axis=1)], -1, 1)  # without specks
    reach = max(float((high - low).max()) / 2 / _FILL, 1e-6)
    x, y = (low + high) / 2
    return Frame(reach, float(x), float(y) - _RAISED * reach)


def thumbnail(mesh: Mesh, size: int) -> ByteArray:
    return draw(display_pose(mesh), mesh.faces, orbit_camera(), size)


def upright_rotation(mesh: Mesh) -> FloatArray:
    """Return the matrix (3, 3) by which `display_pose` turns the vertices, by Kabsch's method."""
    mesh = without_specks(mesh)
    left, _, right = np.linalg.svd(
        (mesh.vertices - mesh.vertices.mean(axis=0)).T @ display_pose(mesh)
    )
    left[:, 2] *= np.sign(np.linalg.det(left @ right))  # a flat mesh leaves this sign open
    return left @ right
