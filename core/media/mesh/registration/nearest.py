"""Closest points on a surface, found with a bounding volume hierarchy of its triangles."""

from typing import NamedTuple

import numpy as np

from ....arrays import FloatArray, IntArray
from ....kernels import kernel
from ..pose import face_normals

_LEAF_SIZE = 4
_MAX_DEPTH = 60
_MIN_COSINE = 0.6  # 53 degrees: accepts coarse facets, but not a wall at right angles


class Nearest(NamedTuple):
    """A point with no face within `reach` gets that as its distance, and an arbitrary face."""

    distances: FloatArray
    points: FloatArray
    faces: IntArray


class FaceTree:
    def __init__(self, vertices: FloatArray, faces: IntArray) -> None:
        self.normals, self.areas = face_normals(vertices, faces)
        self._tree = _build(vertices, faces)

    def nearest(
        self, points: FloatArray, reach: float = np.inf, normals: FloatArray | None = None
    ) -> Nearest:
        """Return the closest points; with `normals`, only on faces roughly parallel to each."""
        facing = self.normals[:0] if normals is None else np.ascontiguousarray(normals, np.float32)
        points = np.ascontiguousarray(points, np.float64)
        return Nearest(*_search(*self._tree, self.normals, points, facing, float(reach)))


@kernel(error_model="numpy")
def _build(
    vertices: FloatArray, faces: IntArray
) -> tuple[FloatArray, IntArray, FloatArray, IntArray]:
    """Return the triangles in tree order, their face numbers, and each node's box and links.
    A leaf links to its range of triangles, and any other node to its first child and 0."""
    count = len(faces)
    centres, order = np.zeros((count, 3), np.float32), np.empty(count, np.int32)
    for face in range(count):
        order[face] = face
        for axis in range(3):
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            centres[face, axis] = vertices[a, axis] + vertices[b, axis] + vertices[c, axis]
    links, depths = np.empty((2 * count, 2), np.int32), np.zeros(2 * count, np.int8)
    links[0, 0], links[0, 1], nodes, node = 0, count, 1, 0
    while node < nodes:
        start, end = links[node, 0], links[node, 1]
        if end - start > _LEAF_SIZE:
            split = (
                _partition(centres, order, start, end) if depths[node] < _MAX_DEPTH // 2 else start
            )
            if split in (start, end):
                split = (start + end) // 2
            links[nodes, 0], links[nodes, 1] = start, split
            links[nodes + 1, 0], links[nodes + 1, 1] = split, end
            depths[nodes] = depths[nodes + 1] = depths[node] + 1
            links[node, 0], links[node, 1] = nodes, 0
            nodes += 2
        node += 1
    triangles, boxes = np.empty((count, 9), np.float32), np.empty((nodes, 6), np.float32)
    for node in range(nodes - 1, -1, -1):
        start, end = links[node, 0], links[node, 1]
        for axis in range(3):
            low, high = np.inf, -np.inf
            for child in range(start, start if end else start + 2):
                low, high = min(low, boxes[child, axis]), max(high, boxes[child, axis + 3])
            for place in range(start, end):
                for corner in range(3):
                    value = vertices[faces[order[place], corner], axis]
                    triangles[place, 3 * corner + axis] = value
                    low, high = min(low, value), max(high, value)
            boxes[node, axis], boxes[node, axis + 3] = low, high
    return triangles, order, boxes, links[:nodes].copy()


@kernel(fastmath=True)
def _partition(centres: FloatArray, order: IntArray, start: int, end: int) -> int:
    """Partition a range at the middle of its longest side; return where the second half starts."""
    widest, along, cut = -1.0, 0, 0.0
    for axis in range(3):
        low = high = centres[start, axis]
        for place in range(start, end):
            low, high = min(low, centres[place, axis]), max(high, centres[place, axis])
        if high - low > widest:
            widest, along, cut = high - low, axis, (low + high) / 2
    split = start
    for place in range(start, end):
        if centres[place, along] < cut:
            order[place], order[split] = order[split], order[place]
            for axis in range(3):
                held = centres[place, axis]
                centres[place, axis] = centres[split, axis]
                centres[split, axis] = held
            split += 1
    return split


@kernel(error_model="numpy", inline="always")
def _to_box(boxes: FloatArray, node: int, x: float, y: float, z: float) -> float:
    dx = max(boxes[node, 0] - x, x - boxes[node, 3], 0.0)
    dy = max(boxes[node, 1] - y, y - boxes[node, 4], 0.0)
    dz = max(boxes[node, 2] - z, z - boxes[node, 5], 0.0)
    return dx * dx + dy * dy + dz * dz


@kernel(error_model="numpy")
def _to_triangle(
    triangles: FloatArray, place: int, x: float, y: float, z: float
) -> tuple[float, float, float]:
    """Return the vector from a point to the closest point of a triangle."""
    ax, ay, az = triangles[place, 0] - x, triangles[place, 1] - y, triangles[place, 2] - z
    ux, uy = triangles[place, 3] - x - ax, triangles[place, 4] - y - ay
    vx, vy = triangles[place, 6] - x - ax, triangles[place, 7] - y - ay
    uz, vz = triangles[place, 5] - z - az, triangles[place, 8] - z - az
    uu = ux * ux + uy * uy + uz * uz
    vv = vx * vx + vy * vy + vz * vz
    uv = ux * vx + uy * vy + uz * vz
    au, av = ax * ux + ay * uy + az * uz, ax * vx + ay * vy + az * vz
    area, s, t = uu * vv - uv * uv, uv * av - vv * au, uv * au - uu * av
    if s >= 0 and t >= 0 and s + t < area and area > 1e-13 * uu * vv:
        s, t = s / area, t / area
    else:
        ww, bw = uu + vv - 2 * uv, av - au + uv - uu
        first = min(max(-au / (uu + 1e-300), 0.0), 1.0)
        second = min(max(-av / (vv + 1e-300), 0.0), 1.0)
        third = min(max(-bw / (abs(ww) + 1e-300), 0.0), 1.0)
        s, t, least = first, 0.0, first * (first * uu + 2 * au)
        gain = second * (second * vv + 2 * av)
        if gain < least:
            s, t, least = 0.0, second, gain
        if uu + 2 * au + third * (third * ww + 2 * bw) < least:
            s, t = 1 - third, third
    return ax + s * ux + t * vx, ay + s * uy + t * vy, az + s * uz + t * vz


@kernel(error_model="numpy")
def _search(
    triangles: FloatArray,
    order: IntArray,
    boxes: FloatArray,
    links: IntArray,
    normals: FloatArray,
    points: FloatArray,
    facing: FloatArray,
    reach: float,
) -> tuple[FloatArray, FloatArray, IntArray]:
    distances, found = np.empty(len(points)), points.copy()
    faces, stack = np.zeros(len(points), np.int32), np.empty(_MAX_DEPTH + 4, np.int32)
    bounds = np.empty(_MAX_DEPTH + 4)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        best = reach * reach
        stack[0], bounds[0], height = 0, 0.0, 1  # start at the root
        while height and best > 1e-13:
            height -= 1
            if bounds[height] >= best:
                continue
            start, end = links[stack[height], 0], links[stack[height], 1]
            if not end:
                left, right = _to_box(boxes, start, x, y, z), _to_box(boxes, start + 1, x, y, z)
                stack[height], bounds[height] = start + (left <= right), max(left, right)
                stack[height + 1], bounds[height + 1] = start + (left > right), min(left, right)
                height += 2
            for place in range(start, end):
                face = order[place]
                if len(facing):
                    cosine = facing[i, 0] * normals[face, 0] + facing[i, 1] * normals[face, 1]
                    if abs(cosine + facing[i, 2] * normals[face, 2]) < _MIN_COSINE:
                        continue
                dx, dy, dz = _to_triangle(triangles, place, x, y, z)
                square = dx * dx + dy * dy + dz * dz
                if square < best:
                    best, faces[i] = square, face
                    found[i, 0], found[i, 1], found[i, 2] = x + dx, y + dy, z + dz
        distances[i] = np.sqrt(best)
    return distances, found, faces
