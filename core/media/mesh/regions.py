"""A surface in patches of equal area. A removed patch leaves a hole."""

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray
from ..regions import Regions
from .mesh import Mesh, with_triangles
from .pose import face_normals
from .render.cutting import halved
from .shape import Shape
from .specks import without_specks

_PATCHES = 20  # more show finer detail, but each takes a description and has a weaker effect
_FINENESS = 4000  # no face has more than one such part of the area; more smooths the borders


def mesh_regions(whole: Mesh) -> Regions:
    mesh = _subdivided(without_specks(whole))
    vertices = (mesh.vertices - mesh.vertices.min(axis=0)) / mesh.extents.max()
    centres = vertices[mesh.faces].mean(axis=1)
    areas = face_normals(vertices, mesh.faces)[1]
    labels = np.empty(len(areas), np.int64)
    names = []
    for label, faces in enumerate(_patches(centres, areas, np.arange(len(areas)), _PATCHES)):
        labels[faces] = label
        middle = np.average(centres[faces], axis=0, weights=areas[faces])
        x, y, z = mesh.vertices.min(axis=0) + middle * mesh.extents.max()
        names.append(f"around ({x:.3g}, {y:.3g}, {z:.3g})")

    def without(removed: BoolArray) -> Shape:
        return Shape(with_triangles(mesh, mesh.vertices, mesh.faces[~removed[labels]]))

    return Regions(names, np.bincount(labels, areas) / areas.sum(), without, mesh, labels)


def _subdivided(mesh: Mesh) -> Mesh:
    """Return the same surface, with its large faces cut into small ones."""
    areas = face_normals(mesh.vertices / mesh.extents.max(), mesh.faces)[1]
    sizes = areas / areas.sum() * _FINENESS
    is_large = sizes > 1
    triangles = mesh.vertices[mesh.faces[is_large]]
    sizes = sizes[is_large]
    pieces = [triangles[:0]]
    while len(triangles):
        triangles = halved(triangles)
        sizes = np.tile(sizes / 2, 2)
        pieces.append(triangles[sizes <= 1])
        triangles = triangles[sizes > 1]
        sizes = sizes[sizes > 1]
    corners = np.concatenate(pieces).reshape(-1, 3)
    added = len(mesh.vertices) + np.arange(len(corners)).reshape(-1, 3)
    faces = np.vstack([mesh.faces[~is_large], added])
    return with_triangles(mesh, np.vstack([mesh.vertices, corners]), faces)


def _patches(centres: FloatArray, areas: FloatArray, faces: IntArray, count: int) -> list[IntArray]:
    """Return the `faces` in `count` groups, by cutting each group across its longest axis."""
    if count == 1:
        return [faces]
    spread = np.cov(centres[faces].T, aweights=areas[faces], ddof=0)
    faces = faces[np.argsort(centres[faces] @ np.linalg.eigh(spread)[1][:, -1], kind="stable")]
    cumulative = np.cumsum(areas[faces])
    half = count // 2
    border = cumulative.searchsorted(cumulative[-1] * half / count)
    return [
        *_patches(centres, areas, faces[:border], half),
        *_patches(centres, areas, faces[border:], count - half),
    ]
