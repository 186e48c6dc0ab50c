"""Rotating one upright mesh to face the same way as another."""

import numpy as np

from ....arrays import FloatArray, IntArray
from ..pose import face_normals
from ..sampling import sample_surface

_POINTS = 512


def _surface_points(vertices: FloatArray, faces: IntArray) -> FloatArray:
    areas = face_normals(vertices, faces)[1]
    return sample_surface(vertices, faces, areas, _POINTS, np.random.default_rng(0))[0]


def turned_like(
    model: FloatArray, model_faces: IntArray, vertices: FloatArray, faces: IntArray
) -> FloatArray:
    """Return `vertices` after the quarter turn about y that brings them nearest to the `model`."""
    from scipy.spatial import KDTree
    from scipy.spatial.transform import Rotation

    turns = np.round(Rotation.create_group("C4", axis="Y").as_matrix()).astype(np.float32)
    target, source = _surface_points(model, model_faces), _surface_points(vertices, faces)
    forward = KDTree(target).query(source[: _POINTS // 4] @ turns.transpose(0, 2, 1))[0]
    backward = KDTree(source).query(target[: _POINTS // 4] @ turns)[0]
    errors = forward.mean(axis=1) + backward.mean(axis=1)
    return vertices @ turns[errors.argmin()].T
