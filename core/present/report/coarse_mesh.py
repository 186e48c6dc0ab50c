"""A coarse copy of a mesh, in the few bytes that a page can spare for it."""

import zlib

import numpy as np

from ...arrays import FloatArray, IntArray

# Cells along a side. An odd number would split a trunk or a mast in the middle into slivers.
_FINEST, _COARSEST = 252, 16
_SHRINKING = 0.75  # of the grid in each round: nearer to 1 wastes fewer faces, and takes longer


def _clustered(vertices: FloatArray, faces: IntArray, cells: int) -> tuple[FloatArray, IntArray]:
    """Join the vertices in each cell of a grid. The faces and their corners come out sorted.

    A face that collapses stays as a line (a, b, b) unless another has that edge, or else legs,
    struts and wires would vanish.
    """
    keys = np.round((vertices + 1) * cells / 2).astype(np.int64) @ [2**16, 2**8, 1]
    _, joined, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(joined, axis) / sizes for axis in vertices.T])
    count = len(means)
    a, b, c = np.sort(joined[faces], axis=1).T
    is_whole = (a < b) & (b < c)
    edges = np.stack([a * count + b, b * count + c, a * count + c])
    drawn = np.sort(np.append(edges[:, is_whole], count**2))
    is_line = ~is_whole & (a < c)
    is_line[is_line] = drawn[drawn.searchsorted(edges[2, is_line])] != edges[2, is_line]
    shape = (count, count, count)
    codes = np.ravel_multi_index((a, np.where(is_line, c, b), c), shape)
    codes = np.sort(codes[is_whole | is_line])  # quicker than np.unique, which hashes
    return means, np.column_stack(np.unravel_index(codes[np.diff(codes, prepend=-1) > 0], shape))


def packed_mesh(vertices: FloatArray, faces: IntArray, most: int) -> bytes:
    """Return a copy of a mesh in the unit sphere with about `most` faces, for `viewer.js`.

    Deflated, it has the count of faces (uint32), their steps (3, faces) as all low bytes and then
    all high bytes, and a byte for each x, each y and each z, less the one before. A face's first
    corner is a step from the previous face's, and its others are steps from the corner before.
    """
    cells = _FINEST if len(vertices) < 2**21 else _FINEST // 2  # so that a face fits an int64
    vertices, faces = _clustered(vertices, faces, cells)
    while len(faces) > most and cells > _COARSEST:
        # The faces fall at most as the square of the cells, so this does not overshoot.
        cells = max(_COARSEST, 2 * int(cells / 2 * min(_SHRINKING, np.sqrt(most / len(faces)))))
        vertices, faces = _clustered(vertices, faces, cells)
    used, corners = np.unique(faces, return_inverse=True)
    faces = corners.reshape(-1, 3)
    steps = np.vstack([np.diff(faces[:, 0], prepend=0), np.diff(faces).T])
    coordinates = np.diff(np.round((vertices[used].T + 1) * 127.5).astype(np.int64), prepend=0)
    parts = (each.astype(np.uint8).tobytes() for each in (steps, steps >> 8, coordinates))
    return zlib.compress(len(faces).to_bytes(4, "little") + b"".join(parts))
