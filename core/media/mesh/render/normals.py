"""Normals for smooth shading that keeps creases, on polygon soups too."""

import numpy as np

from ....arrays import FloatArray, IntArray
from ....kernels import kernel
from ..pose import face_normals

# Faces that meet at more than this keep their edge. It leaves a chamfer of 45 degrees sharp.
_CREASE = np.float32(np.cos(np.radians(40)))
# Where all have a like area, they are more often the sides of a coarse rod than a chamfer.
_ROD_CREASE = np.float32(np.cos(np.radians(54)))
_LIKE_AREA = 1.3  # the largest ratio of such areas
_LARGEST_FAN = 200  # faces round one point; the time to smooth them grows as their square


def corner_normals(vertices: FloatArray, faces: IntArray) -> FloatArray:
    """Return a unit normal (F, 3, 3) for each corner, on the side that its face's winding gives.

    It is the mean over the faces that touch that point without a crease, however they are wound
    and whether or not they share the vertex. Each counts by its area and its angle there, so that
    a large flat face stays flat beside a narrow fillet.
    """
    vertices = np.ascontiguousarray(vertices, np.float32)
    normals, areas = face_normals(vertices, faces)
    weights = _corner_weights(vertices, faces, areas)
    starts, corners = _fans(first_equal_rows(vertices).take(faces.ravel()), len(vertices))
    return _smoothed(normals, areas, weights, starts, corners).reshape(-1, 3, 3)


@kernel()
def first_equal_rows(rows: FloatArray) -> IntArray:
    """Return for each row of a float32 array the number of the first row that equals it."""
    bits = (rows + np.float32(0)).view(np.uint32)  # the sum turns -0 into 0
    table = np.full(2 << int(np.log2(len(rows) + 1) + 1), -1, np.int32)
    firsts = np.empty(len(rows), np.int32)
    for row in range(len(rows)):
        key = np.uint64(0)
        for column in range(bits.shape[1]):
            key = (key + bits[row, column]) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(key >> np.uint64(33))
        is_equal = False
        while not is_equal:
            slot = (slot + 1) & (len(table) - 1)
            if table[slot] < 0:
                table[slot] = row
            is_equal = True
            for column in range(bits.shape[1]):
                is_equal &= bits[table[slot], column] == bits[row, column]
        firsts[row] = table[slot]
    return firsts


@kernel(fastmath=True)
def _corner_weights(vertices: FloatArray, faces: IntArray, areas: FloatArray) -> FloatArray:
    """Return each corner's area times the chord of its angle, which is quicker than the angle."""
    weights = np.empty(faces.size, np.float32)
    for face in range(len(faces)):
        for corner in range(3):
            here, last, following = (
                faces[face, corner],
                faces[face, corner - 1],
                faces[face, corner - 2],
            )
            uu = uv = vv = 0.0
            for axis in range(3):
                u = vertices[last, axis] - vertices[here, axis]
                v = vertices[following, axis] - vertices[here, axis]
                uu, uv, vv = uu + u * u, uv + u * v, vv + v * v
            cosine = uv / np.sqrt(uu * vv + 1e-60)
            weights[3 * face + corner] = areas[face] * np.sqrt(max(1 - cosine, 0.0))
    return weights


@kernel()
def _fans(points: IntArray, count: int) -> tuple[IntArray, IntArray]:
    """Return where the corners of each of `count` points start, and the corners in that order."""
    starts = np.zeros(count + 1, np.int32)
    for point in points:
        starts[point] += 1
    starts = starts.cumsum()
    corners = np.empty(len(points), np.int32)
    for corner, point in enumerate(points):
        starts[point] -= 1
        corners[starts[point]] = corner
    return starts, corners


@kernel(fastmath=True)
def _smoothed(
    normals: FloatArray, areas: FloatArray, weights: FloatArray, starts: IntArray, corners: IntArray
) -> FloatArray:
    smooth = np.empty((len(corners), 3), np.float32)
    fan = np.empty((5, _LARGEST_FAN), np.float32)
    for point in range(len(starts) - 1):
        start, end = starts[point], starts[point + 1]
        count = end - start if end - start <= _LARGEST_FAN else 0
        for other in range(count):
            for axis in range(3):
                fan[axis, other] = normals[corners[start + other] // 3, axis]
            fan[3, other] = weights[corners[start + other]]
            fan[4, other] = areas[corners[start + other] // 3]
        for place in range(start, end):
            corner = corners[place]
            nx, ny, nz = normals[corner // 3, 0], normals[corner // 3, 1], normals[corner // 3, 2]
            area, crease = areas[corner // 3], _ROD_CREASE
            for other in range(count):
                if max(area, fan[4, other]) > _LIKE_AREA * min(area, fan[4, other]):
                    cosine = nx * fan[0, other] + ny * fan[1, other] + nz * fan[2, other]
                    if abs(cosine) > _ROD_CREASE:
                        crease = _CREASE
                        break
            x = y = z = np.float32(0)
            for other in range(count):
                cosine = nx * fan[0, other] + ny * fan[1, other] + nz * fan[2, other]
                weight = np.copysign(fan[3, other], cosine) * (abs(cosine) > crease)
                x += weight * fan[0, other]
                y += weight * fan[1, other]
                z += weight * fan[2, other]
            length = np.sqrt(x * x + y * y + z * z)
            if length > 0:
                nx, ny, nz = x / length, y / length, z / length
            smooth[corner, 0], smooth[corner, 1], smooth[corner, 2] = nx, ny, nz
    return smooth
