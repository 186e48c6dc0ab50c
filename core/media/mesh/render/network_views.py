"""The pictures of a mesh that image models see.

Saved vectors depend on every byte of them, so they stay apart from the pictures that people see.
A change here needs a new version of the `multiview` extractors.
"""

import numpy as np

from ....arrays import ByteArray, FloatArray, IntArray
from ..pose import face_normals
from .raster import rasterise

_KEY_LIGHT = np.array([-0.45, 0.6, 0.66], np.float32)
_AMBIENT, _HEADLIGHT, _KEY = 0.3, 0.22, 0.68  # more key light shows relief, but darkens shadows


def network_view(
    vertices: FloatArray, faces: IntArray, camera: FloatArray, size: int, *, grey: float
) -> ByteArray:
    """Return anti-aliased RGBA (size, size, 4) that fits the shape, whose flat faces are lit from
    both sides."""
    fine = 2 * size
    projected = (camera * [[1], [-1], [1]]).astype(np.float32) @ vertices.T
    low, high = projected.min(axis=1), projected.max(axis=1)
    projected -= ((low + high) / 2)[:, None]
    reach = max(float((high - low)[:2].max()) / 2 / 0.92, 1e-6)
    projected[:2] = projected[:2] * (fine / 2 / reach) + (fine - 1) / 2
    face_ids = rasterise(projected, faces, fine, 0)[1]
    normals = face_normals(vertices, faces)[0] @ camera.T.astype(np.float32)
    normals *= np.where(normals[:, 2:] < 0, np.float32(-1), np.float32(1))
    light = _AMBIENT + _HEADLIGHT * normals[:, 2] + _KEY * np.maximum(normals @ _KEY_LIGHT, 0)
    palette = np.zeros((len(faces) + 1, 4), np.uint16)  # the last row is the background
    palette[:-1, :3] = np.minimum(light[:, None] * np.float32(grey), 1) * 255
    palette[:-1, 3] = 255
    total = sum(palette.take(face_ids[i::2, j::2], axis=0) for i in (0, 1) for j in (0, 1))
    picture = np.asarray(total, np.float32)
    picture[..., :3] *= 255 / np.maximum(picture[..., 3:], 1)
    picture[..., 3] /= 4
    return picture.astype(np.uint8)
