"""Decimating, subdividing and clipping triangles for display."""

import numpy as np

from ....arrays import FloatArray, IntArray


def coarse(vertices: FloatArray, faces: IntArray, most: int) -> tuple[FloatArray, IntArray]:
    """Return at most about `most` faces, by clustering vertices (in the unit sphere) on a grid."""
    cells = 256
    while len(faces) > most and cells > 16:
        keys = np.round((vertices + 1) * cells / 2).astype(np.int64) @ [1, 2**10, 2**20]
        _, kept, joined = np.unique(keys, return_index=True, return_inverse=True)
        vertices, faces = vertices[kept], joined.astype(np.int32)[faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        cells = 2 * cells // 3
    return vertices, faces


def _starting_at(triangles: FloatArray, corners: IntArray) -> FloatArray:
    return np.take_along_axis(triangles, ((corners[:, None] + np.arange(3)) % 3)[..., None], axis=1)


def halved(triangles: FloatArray) -> FloatArray:
    """Return the triangles (F, 3, 3), each cut in two across its longest edge. Corners may have
    more than three values, which are interpolated."""
    edges = (triangles - np.roll(triangles, -1, axis=1))[..., :3]
    a, b, c = _starting_at(triangles, np.square(edges).sum(axis=2).argmax(axis=1)).swapaxes(0, 1)
    return np.concatenate([np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)])


def cut(triangles: FloatArray, axis: int, level: float) -> tuple[FloatArray, FloatArray]:
    """Return the triangles below a plane and the segments (S, 2, 3) in it. Corners may have more
    than three values, which are interpolated."""
    below = triangles[..., axis] < level
    counts = below.sum(axis=1)
    kept = [triangles[below.all(axis=1)]]
    segments = []
    for count in (1, 2):
        lone = (below[counts == count] == (count == 1)).argmax(axis=1)
        a, b, c = _starting_at(triangles[counts == count], lone).swapaxes(0, 1)
        ab, ac = (
            a + (end - a) * ((level - a[:, axis]) / (end - a)[:, axis])[:, None] for end in (b, c)
        )
        pieces = [(a, ab, ac)] if count == 1 else [(ab, b, c), (ab, c, ac)]
        kept += [np.stack(corners, axis=1) for corners in pieces]
        segments.append(np.stack([ab, ac], axis=1)[..., :3])
    return np.concatenate(kept), np.concatenate(segments)
