"""Rotating one upright mesh to face the same way as another."""

import numpy as np

from ....arrays import FloatArray, IntArray
from ..pose import face_normals
from ..sampling import sample_surface

_POINTS = 512
# With less, more results that stand wrongly are mended, but upright ones begin to fall over.
# Chosen by eye on PSB's training half.
_TIPPING_PENALTY = 2.1


def _surface_points(vertices: FloatArray, faces: IntArray) -> FloatArray:
    areas = face_normals(vertices, faces)[1]
    return sample_surface(vertices, faces, areas, _POINTS, np.random.default_rng(0))[0]


def turned_like(
    model: FloatArray,
    model_faces: IntArray,
    vertices: FloatArray,
    faces: IntArray,
    *,
    may_tip: bool = True,
) -> FloatArray:
    """Return `vertices` after the quarter turn about y that brings them nearest to the `model`.

    Since up is only guessed, the mesh `may_tip` onto a side if it then fits far better, as an
    aeroplane does that stood on a wingtip. It is never turned upside down.
    """
    from scipy.spatial import KDTree
    from scipy.spatial.transform import Rotation

    turns = np.round(Rotation.create_group("O").as_matrix()).astype(np.float32)
    turns = turns[turns[:, 1, 1] >= (0 if may_tip else 1)]
    target, source = _surface_points(model, model_faces), _surface_points(vertices, faces)
    forward = KDTree(target).query(source[: _POINTS // 4] @ turns.transpose(0, 2, 1))[0]
    backward = KDTree(source).query(target[: _POINTS // 4] @ turns)[0]
    errors = forward.mean(axis=1) + backward.mean(axis=1)
    errors[turns[:, 1, 1] == 0] *= _TIPPING_PENALTY
    return vertices @ turns[errors.argmin()].T
