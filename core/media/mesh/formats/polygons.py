"""Triangulation of polygons, concave ones included."""

import mapbox_earcut
import numpy as np

from ....arrays import BoolArray, FloatArray, IntArray
from ....errors import MeshError
from ....kernels import kernel
from ..mesh import check_count
from .text import ranges


def triangulate(vertices: FloatArray, corners: IntArray, sizes: IntArray) -> IntArray:
    """Return triangles for polygons whose `sizes[i]` vertex numbers lie end to end in `corners`."""
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    if len(corners) and (corners.min() < 0 or corners.max() >= len(vertices)):
        raise MeshError("a face index is out of range; export the file again")
    starts = (np.cumsum(sizes) - sizes)[sizes >= 3]  # points and lines have no surface
    sizes = sizes[sizes >= 3]
    check_count(int((sizes - 2).sum()))
    fannable, normals = _check_fans(vertices[corners].astype(np.float64), starts, sizes)
    first, fans = starts[fannable], sizes[fannable] - 2
    second = ranges(first + 1, fans)
    parts = [corners[np.stack([np.repeat(first, fans), second, second + 1], axis=1)]]
    for polygon in np.flatnonzero(~fannable):
        ring = corners[starts[polygon] :][: sizes[polygon]]
        parts.append(ring[_clip_ears(vertices[ring], normals[polygon])])
    return np.concatenate(parts)


def strip_triangles(strip: IntArray) -> IntArray:
    """Return the triangles of a strip, all wound the same way."""
    triangles = np.stack([strip[:-2], strip[1:-1], strip[2:]], axis=1)
    triangles[1::2] = triangles[1::2, ::-1]
    return triangles


def _clip_ears(ring: FloatArray, normal: FloatArray) -> IntArray:
    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray((ring - ring[0])[:, [(axis + 1) % 3, (axis + 2) % 3]], np.float64)
    ears = mapbox_earcut.triangulate_float64(flat, np.array([len(ring)], np.uint32)).reshape(-1, 3)
    a, b, c = ring[ears].transpose(1, 0, 2)
    return ears if np.cross(b - a, c - a).sum(axis=0) @ normal >= 0 else ears[:, ::-1]


@kernel()
def _check_fans(
    points: FloatArray, starts: IntArray, sizes: IntArray
) -> tuple[BoolArray, FloatArray]:
    """Return whether a fan from its first corner covers each polygon, and each one's normal."""
    fannable, normals = np.ones(len(starts), np.bool_), np.zeros((len(starts), 3))
    for polygon in range(len(starts)):
        first, normal = starts[polygon], normals[polygon]
        for checking in (False, True):
            for corner in range(first + 1, first + sizes[polygon] - 1):
                a, b, c = points[first], points[corner], points[corner + 1]
                facing = 0.0
                for axis in range(3):
                    i, j = (axis + 1) % 3, (axis + 2) % 3
                    part = (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])
                    if checking:
                        facing += part * normal[axis]
                    else:
                        normal[axis] += part
                if facing < 0:
                    fannable[polygon] = False
    return fannable, normals
