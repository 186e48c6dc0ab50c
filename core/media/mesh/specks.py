"""Stray specks: scraps of surface far from the model, as scanners and careless edits leave."""

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray
from ...kernels import kernel
from .mesh import Mesh, with_triangles
from .pose import face_normals

# More area or a smaller gap removes more debris, but risks real detached parts.
_MAX_AREA = 0.02
_GAP = 2.0


def find_specks(mesh: Mesh) -> BoolArray:
    """Return a mask of faces, at most 2% of the area, over twice as far out as all the others.

    Only distances count, so neither a turn nor unjoined triangles change the answer.
    """
    vertices = (mesh.vertices - mesh.vertices[0]) / mesh.extents.max()
    areas = face_normals(vertices, mesh.faces)[1]
    shares = areas / areas.sum()
    near, far = _distances(vertices, mesh.faces, shares.copy())
    return near > _GAP * _body_radius(near, far, shares, far.min())


def without_specks(mesh: Mesh) -> Mesh:
    specks = find_specks(mesh)
    if not specks.any():
        return mesh
    return with_triangles(mesh, mesh.vertices, mesh.faces[~specks])


@kernel(fastmath=True, error_model="numpy")
def _distances(
    vertices: FloatArray, faces: IntArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return bounds on each face's least and greatest distance from the middle of the model.

    This overwrites the faces' `weights`.
    """
    middle = np.empty(3)
    radii, near, far = np.empty(len(vertices)), np.empty(len(faces)), np.empty(len(faces))
    # A very distant speck drags the centroid, so it is found again without the outlying faces.
    for _ in range(3):
        x = y = z = total = 0.0
        for face in range(len(faces)):
            for corner in range(3):
                vertex = faces[face, corner]
                total += weights[face]
                x += weights[face] * vertices[vertex, 0]
                y += weights[face] * vertices[vertex, 1]
                z += weights[face] * vertices[vertex, 2]
        middle[0], middle[1], middle[2] = x / total, y / total, z / total
        for vertex in range(len(vertices)):
            square = 0.0
            for axis in range(3):
                square += (vertices[vertex, axis] - middle[axis]) ** 2
            radii[vertex] = np.sqrt(square)
        mean = 0.0
        for face in range(len(faces)):
            far[face] = max(radii[faces[face, 0]], radii[faces[face, 1]], radii[faces[face, 2]])
            mean += 3 * weights[face] * far[face] / total
        settled = True
        for face in range(len(faces)):
            if weights[face] > 0 and far[face] > 4 * mean:
                weights[face] = 0
                settled = False
        if settled:
            break
    for face in range(len(faces)):
        longest = 0.0
        for corner in range(3):
            start, end = faces[face, corner], faces[face, corner - 1]
            square = 0.0
            for axis in range(3):
                square += (vertices[start, axis] - vertices[end, axis]) ** 2
            longest = max(longest, square)
        near[face] = far[face] - np.sqrt(longest)
    return near, far


@kernel()
def _body_radius(near: FloatArray, far: FloatArray, shares: FloatArray, radius: float) -> float:
    """Return the radius of a ball, grown until only a little area lies beyond a wide gap."""
    while True:
        grown, outside, closest = radius, 0.0, np.inf
        for face in range(len(shares)):
            if near[face] <= _GAP * radius:
                grown = max(grown, far[face])
            else:
                outside += shares[face]
                closest = min(closest, far[face])
        if grown > radius:
            radius = grown
        elif outside > _MAX_AREA:
            radius = closest
        else:
            return radius
