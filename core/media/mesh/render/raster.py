"""An orthographic software rasteriser, for descriptors and thumbnails alike."""

from typing import NamedTuple

import numpy as np

from ....arrays import FloatArray, IntArray
from ....kernels import kernel

EMPTY = np.float32(-1e9)


class Frame(NamedTuple):
    """A picture shows `reach` to each side of the point `x`, `y` in the camera's coordinates."""

    reach: float
    x: float = 0.0
    y: float = 0.0


def look_from(direction: FloatArray, up: FloatArray) -> FloatArray:
    """Return a camera, whose rows are its right, its up, and its direction from the origin."""
    towards = direction / np.linalg.norm(direction)
    right = np.cross(up, towards)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(towards, right), towards])


@kernel(fastmath=True)
def _near_pixels(xs: FloatArray, ys: FloatArray, faces: IntArray) -> IntArray:
    """Return the faces whose bounding box holds a pixel's centre.

    Most faces lie between pixels, and a branch for each would often be mispredicted.
    """
    kept, count = np.empty(len(faces), np.uint32), np.uint32(0)
    for face in range(len(faces)):
        a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        has_column = np.ceil(min(xs[a], xs[b], xs[c])) <= max(xs[a], xs[b], xs[c])
        has_row = np.ceil(min(ys[a], ys[b], ys[c])) <= max(ys[a], ys[b], ys[c])
        kept[count] = face
        count += np.uint32(has_column & has_row)
    return kept[:count]


@kernel(fastmath=True, error_model="numpy")
def rasterise(
    projected: FloatArray, faces: IntArray, size: int, dots: int
) -> tuple[FloatArray, IntArray]:
    """Draw triangles from both sides at once.

    `projected` (3, V) holds column, row and height towards the camera; pixel centres lie on whole
    numbers. Its last `dots` points are drawn as single pixels where no triangle is near, which
    keeps wires and edge-on sheets visible. Returns the greatest height seen from the front and
    from the back (2, size, size), `EMPTY` where there is nothing, and the face seen from the front.
    """
    heights = np.full((2, size, size), EMPTY, np.float32)
    face_ids = np.full((size, size), -1, np.int32)
    xs, ys, zs = projected[0], projected[1], projected[2]
    last, slack = np.float32(size - 1), np.float32(-1e-5)
    for face in _near_pixels(xs, ys, faces):
        a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        ax, bx, cx, ay, by, cy = xs[a], xs[b], xs[c], ys[a], ys[b], ys[c]
        left = max(np.ceil(min(ax, bx, cx)), np.float32(0))
        right = min(np.floor(max(ax, bx, cx)), last)
        top = max(np.ceil(min(ay, by, cy)), np.float32(0))
        bottom = min(np.floor(max(ay, by, cy)), last)
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if (left > right) | (top > bottom) | (abs(area) < 1e-6):
            continue
        scale = np.float32(1) / area
        ux, uy = (cy - ay) * scale, (ax - cx) * scale
        vx, vy = (ay - by) * scale, (bx - ax) * scale
        az, rise_b, rise_c = zs[a], zs[b] - zs[a], zs[c] - zs[a]
        for row in range(np.uint32(top), np.uint32(bottom) + np.uint32(1)):
            dy = np.float32(row) - ay
            for column in range(np.uint32(left), np.uint32(right) + np.uint32(1)):
                dx = np.float32(column) - ax
                u, v = ux * dx + uy * dy, vx * dx + vy * dy
                if min(u, v, np.float32(1) - u - v) >= slack:
                    z = az + u * rise_b + v * rise_c
                    if z > heights[0, row, column]:
                        heights[0, row, column], face_ids[row, column] = z, face
                    heights[1, row, column] = max(heights[1, row, column], -z)
    for dot in range(len(xs) - dots, len(xs)):
        x, y = xs[dot] + np.float32(0.5), ys[dot] + np.float32(0.5)
        if 0 <= x < size and 0 <= y < size and face_ids[int(y), int(x)] < 0:
            heights[0, int(y), int(x)] = max(heights[0, int(y), int(x)], zs[dot])
            heights[1, int(y), int(x)] = max(heights[1, int(y), int(x)], -zs[dot])
    return heights, face_ids
