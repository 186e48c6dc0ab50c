"""The distortions that test the robustness of mesh descriptors."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from ...arrays import FloatArray, IntArray, unit_rows
from ..change import Change, mirror_change, turn_change
from .mesh import Mesh
from .render.cutting import cut
from .specks import without_specks
from .writing import mesh_bytes

Triangles = tuple[FloatArray, IntArray]
Distortion = Callable[[FloatArray, IntArray, float, Generator], Triangles]


def _changed(distort: Distortion, mesh: Mesh, strength: float, rng: Generator) -> bytes:
    """Return the distorted mesh as a file. `distort` gets it centred, with a longest side of 1."""
    mesh = without_specks(mesh)
    size = mesh.extents.max()
    vertices = (mesh.vertices - mesh.vertices.min(axis=0) - mesh.extents / 2) / size
    faces = mesh.faces
    if strength:
        vertices, faces = distort(vertices, faces, strength, rng)
    return mesh_bytes(vertices * size * (mesh.millimetres or 1), faces, z_is_up=mesh.z_is_up)


def _turned(vertices: FloatArray, faces: IntArray, degrees: float, rng: Generator) -> Triangles:
    from scipy.spatial.transform import Rotation

    turn = Rotation.from_rotvec(degrees * unit_rows(rng.normal(size=3)), degrees=True)
    return vertices @ turn.as_matrix().T, faces


def _mirrored(vertices: FloatArray, faces: IntArray, _: float, rng: Generator) -> Triangles:
    return vertices * [-1, 1, 1], faces[:, ::-1]


def _stretched(vertices: FloatArray, faces: IntArray, share: float, rng: Generator) -> Triangles:
    """Stretch one of the two longer axes, as a flat shape has nothing to stretch in the third."""
    axis = rng.choice(np.argsort(np.ptp(vertices, axis=0))[1:])
    return vertices * (1 + share * np.eye(3)[axis]), faces


def _cells(vertices: FloatArray, side: float) -> IntArray:
    """Return the number of each vertex's cell in a grid."""
    keys = np.floor((vertices + 0.5) / side).astype(np.int64) @ [1, 2**21, 2**42]
    return np.unique(keys, return_inverse=True)[1]


def _noisy(vertices: FloatArray, faces: IntArray, share: float, rng: Generator) -> Triangles:
    """Vertices that coincide move together, so that the surface does not tear."""
    places = _cells(vertices, 1e-6)
    return vertices + share * rng.normal(size=(places.max() + 1, 3))[places], faces


def _simplified(vertices: FloatArray, faces: IntArray, side: float, rng: Generator) -> Triangles:
    """Simplify by vertex clustering, in cells with that `side`."""
    cells = _cells(vertices, side)
    sums = np.column_stack([np.bincount(cells, column) for column in vertices.T])
    faces = cells[faces]
    return sums / np.bincount(cells)[:, None], faces[(faces != np.roll(faces, 1, 1)).all(axis=1)]


def _cut(vertices: FloatArray, faces: IntArray, share: float, rng: Generator) -> Triangles:
    """Cut off that `share` of the area with a random plane."""
    heights = vertices @ rng.normal(size=3)
    triangles = np.column_stack([vertices, heights])[faces]
    sides = triangles[:, 1:, :3] - triangles[:, :1, :3]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    drawn = triangles[rng.choice(len(faces), 2000, p=areas / areas.sum()), :, 3]
    level = np.quantile((drawn * rng.dirichlet([1, 1, 1], len(drawn))).sum(axis=1), 1 - share)
    corners = cut(triangles, 3, level)[0][..., :3].reshape(-1, 3)
    return corners, np.arange(len(corners)).reshape(-1, 3)


CHANGES = (
    turn_change(partial(_changed, _turned)),
    mirror_change(partial(_changed, _mirrored)),
    Change(
        "stretch",
        "Stretched",
        partial(_changed, _stretched),
        (0.1, 0.25, 0.5),
        "stretched by {:.0%}",
        noun="stretching",
        trait="proportions",
    ),
    Change(
        "noise",
        "Noisy",
        partial(_changed, _noisy),
        (0.002, 0.006, 0.02),
        "with noise of {:.1%} of its size",
        noun="noise",
        trait="a smooth surface",
    ),
    Change(
        "simplify",
        "Simplified",
        partial(_changed, _simplified),
        (0.02, 0.05, 0.1),
        "without detail under {:.0%} of its size",
        noun="simplifying",
        trait="fine detail",
    ),
    Change(
        "cut",
        "Cut",
        partial(_changed, _cut),
        (0.05, 0.15, 0.4),
        "with {:.0%} cut away",
        noun="missing parts",
        trait="the whole shape",
    ),
)
