"""Points spread evenly over a surface."""

import numpy as np

from ...arrays import FloatArray, IntArray
from ...kernels import kernel


@kernel()
def sample_surface(
    vertices: FloatArray, faces: IntArray, areas: FloatArray, count: int, rng: np.random.Generator
) -> tuple[FloatArray, IntArray]:
    """Return float32 points (count, 3), stratified by area, and the face under each.

    `count` is a power of two. The points come in bit-reversed order, so that the first 2^k of
    them are an even sample too.
    """
    shifts = rng.random(3)
    points, under = np.empty((count, 3), np.float32), np.empty(count, np.int32)
    step = areas.sum() / count
    face, area_before, slot = 0, 0.0, 0
    for sample in range(count):
        target = (sample + shifts[0]) * step
        while area_before + areas[face] <= target and face < len(faces) - 1:
            area_before += areas[face]
            face += 1
        # Golden-ratio and silver-ratio steps fill a triangle far more evenly than chance does.
        u, v = shifts[1] + sample * 0.6180339887498949, shifts[2] + sample * 0.41421356237309515
        u, v = u - np.floor(u), v - np.floor(v)
        if u + v > 1:
            u, v = 1 - u, 1 - v
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for axis in range(3):
            corner = vertices[a, axis]
            points[slot, axis] = (
                corner + u * (vertices[b, axis] - corner) + v * (vertices[c, axis] - corner)
            )
        under[slot] = face
        bit = count >> 1
        while slot & bit:
            slot, bit = slot ^ bit, bit >> 1
        slot |= bit
    return points, under
