"""How a query's mesh stands in pictures."""

import numpy as np

from ...arrays import FloatArray
from ...media.mesh.mesh import Mesh
from ...media.mesh.render.pictures import display_pose
from ...media.mesh.specks import without_specks
from ...memo import Memo
from ...model.collection import Collection
from ...model.queries.query import Query

_rotations: Memo[FloatArray] = Memo(16)


def query_pose(collection: Collection, query: Query, mesh: Mesh) -> FloatArray:
    """Return the vertices of the query's `mesh` in the unit sphere, standing up.

    A changed mesh gets its original's rotation, since its own would undo a turn. Without a stored
    original it lies as in its file.
    """
    if not query.change:
        return display_pose(mesh)
    rotation: FloatArray = np.eye(3)[:, [1, 2, 0]] if mesh.z_is_up else np.eye(3)
    if query.origin:
        original = collection.load(collection.row(query.origin))
        key = original.digest, original.up
        rotation = _rotations.get(key, lambda: upright_rotation(original))
    vertices = mesh.vertices @ rotation
    vertices -= (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    return (vertices / np.linalg.norm(vertices, axis=1).max()).astype(np.float32)


def upright_rotation(mesh: Mesh) -> FloatArray:
    """The matrix (3, 3) by which `display_pose` turns the vertices, by Kabsch's method."""
    mesh = without_specks(mesh)
    left, _, right = np.linalg.svd(
        (mesh.vertices - mesh.vertices.mean(axis=0)).T @ display_pose(mesh)
    )
    left[:, 2] *= np.sign(np.linalg.det(left @ right))  # a flat mesh leaves this sign open
    return left @ right
