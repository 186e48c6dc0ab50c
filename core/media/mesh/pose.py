"""Pose normalisation by continuous PCA: integrals over the triangles, not sums over vertices."""

import numpy as np

from ...arrays import FloatArray, IntArray
from ...kernels import kernel
from .mesh import Mesh

_TIE = 1e-3  # variances this close, relatively, are equal: rounding would choose their axes


def normalise_pose(mesh: Mesh) -> tuple[FloatArray, IntArray]:
    """Return the mesh centred on its centroid, with x along its widest spread and z its least.

    Each axis points to the side with the longer tail, so mirror images get the same pose; where
    that mirrors the mesh, the faces are rewound to face as they did. The root-mean-square distance
    of the surface from the origin becomes 1.
    """
    vertices = (mesh.vertices - mesh.vertices[0]) / mesh.extents.max()
    centroid, covariance, shares = surface_moments(vertices, mesh.faces)
    variances, axes = np.linalg.eigh(covariance)
    vertices -= centroid
    axes = _settle_equal_axes(vertices, variances[::-1], axes[:, ::-1].copy())
    posed = vertices @ (axes / np.sqrt(variances.sum()))
    skews = _skews(posed, mesh.faces, shares)
    undecided = np.abs(skews) < _TIE / 10
    if undecided.sum() > 1:
        # Symmetric shape. Any of its outermost vertices leads to the same pose.
        skews[undecided] = posed[(np.abs(posed) @ [1.0, 0.9, 0.8]).argmax(), undecided]
    signs = np.where(skews < 0, -1, 1)
    mirrored = np.linalg.det(axes * signs) < 0
    return posed * signs, mesh.faces[:, ::-1].copy() if mirrored else mesh.faces


def _settle_equal_axes(vertices: FloatArray, variances: FloatArray, axes: FloatArray) -> FloatArray:
    """Where PCA cannot tell axes apart, as in a gear or a cube, aim them at outermost vertices."""
    tied = np.diff(variances) > -_TIE * variances[:-1]
    for first, last in ((0, 3), (1, 3)) if tied.all() else ((0, 2), (1, 3)):
        if tied[first : last - 1].all():
            plane = vertices @ axes[:, first:last]
            outermost = plane[np.einsum("ij,ij->i", plane, plane).argmax()]
            axes[:, first:last] @= np.linalg.qr(outermost[:, None], mode="complete").Q
    return axes


@kernel()
def face_normals(vertices: FloatArray, faces: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return unit normals (F, 3) and areas. A face without area has a zero normal."""
    normals, areas = np.zeros((len(faces), 3), np.float32), np.empty(len(faces))
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ux, vx = vertices[b, 0] - vertices[a, 0], vertices[c, 0] - vertices[a, 0]
        uy, vy = vertices[b, 1] - vertices[a, 1], vertices[c, 1] - vertices[a, 1]
        uz, vz = vertices[b, 2] - vertices[a, 2], vertices[c, 2] - vertices[a, 2]
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        length = np.sqrt(x * x + y * y + z * z)
        areas[face] = length / 2
        if length > 0:
            normals[face, 0] = x / length
            normals[face, 1] = y / length
            normals[face, 2] = z / length
    return normals, areas


def surface_moments(
    vertices: FloatArray, faces: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the surface's centroid and covariance, and each face's share of its area."""
    areas = face_normals(vertices, faces)[1]
    shares = areas / areas.sum()
    centroid, second = _moments(vertices, faces, shares)
    return centroid, second - np.outer(centroid, centroid), shares


@kernel()
def _moments(
    vertices: FloatArray, faces: IntArray, shares: FloatArray
) -> tuple[FloatArray, FloatArray]:
    first, second = np.zeros(3), np.zeros((3, 3))
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for i in range(3):
            ai, bi, ci = vertices[a, i], vertices[b, i], vertices[c, i]
            first[i] += shares[face] * (ai + bi + ci)
            for j in range(3):
                aj, bj, cj = vertices[a, j], vertices[b, j], vertices[c, j]
                corners = ai * aj + bi * bj + ci * cj
                second[i, j] += shares[face] * (corners + (ai + bi + ci) * (aj + bj + cj))
    return first / 3, second / 12


@kernel()
def _skews(vertices: FloatArray, faces: IntArray, shares: FloatArray) -> FloatArray:
    """Return the surface's third moment along each axis."""
    third = np.zeros(3)
    for face in range(len(faces)):
        for axis in range(3):
            a = vertices[faces[face, 0], axis]
            b, c = vertices[faces[face, 1], axis], vertices[faces[face, 2], axis]
            third[axis] += shares[face] * ((a * a + b * b + c * c) * (a + b + c) + a * b * c)
    return third / 10
