"""Poses of a piece in a mesh, proposed by pairs of like patches.

A pair lays one point and its normal on another, which leaves only a turn about that normal open.
Each turn is scored by how many of the mesh's other points then lie on the piece.
"""

from typing import NamedTuple

import numpy as np

from ....arrays import FloatArray, IntArray
from ....kernels import kernel
from ....lazy import cached_property
from .patches import Patches

_RIVAL_RANK = 6  # a distinctive pair is much closer than the patch's match of this rank
_TURNS = 36
_CELLS = 40  # along the piece: finer tells poses apart better, but forgives less
_PARALLEL = 0.9  # the least cosine between normals that agree


class Proposal(NamedTuple):
    """`pose` (3, 4) takes the piece onto the mesh, both as their patches are placed."""

    support: float
    pose: FloatArray


class PieceGrid:
    """A piece's `patches`, and even samples of its surface, by which poses are scored."""

    def __init__(self, patches: Patches, points: FloatArray, normals: FloatArray) -> None:
        self.patches = patches
        self._points = points
        self._normals = normals
        self.cell = float(np.ptp(points, axis=0).max()) / _CELLS
        self.corner = points.min(axis=0) - 2 * self.cell

    @cached_property
    def planes(self) -> FloatArray:
        """For each cell of a grid, the normal and offset of a sample near it; or else zeros."""
        from scipy.ndimage import distance_transform_edt

        places = (self._points - self.corner) / self.cell
        cells = places.astype(int)
        samples = np.full(cells.max(axis=0) + 3, -1)
        samples[tuple(cells.T)] = np.arange(len(cells))
        distances, nearest = distance_transform_edt(samples < 0, return_indices=True)
        planes = np.column_stack([self._normals, (places * self._normals).sum(axis=1)])
        return (planes[samples[tuple(nearest)]] * (distances < 1.8)[..., None]).astype(np.float32)


def propose(mesh: Patches, piece: PieceGrid, scale: float, most: int) -> list[Proposal]:
    """Return poses that enlarge the piece by `scale`, the best supported first.

    They come from the most distinctive pairs of patches, up to `most` for each radius.
    """
    in_mesh, in_piece = _pairs(mesh, piece.patches, scale, most)
    finest = np.flatnonzero(mesh.radii == mesh.radii.min(initial=np.inf))
    ours = np.hstack([mesh.points / (scale * piece.cell), mesh.normals], dtype=np.float32)
    places = (piece.patches.points[in_piece] - piece.corner) / piece.cell
    theirs = np.hstack([places, piece.patches.normals[in_piece]], dtype=np.float32)
    supports, turns = _best_turns(ours[in_mesh], theirs, ours[finest], piece.planes)
    turns = scale * turns.astype(float)
    pairs = np.arange(len(turns)) // 2
    moved = np.einsum("nij,nj->ni", turns, piece.patches.points[in_piece[pairs]])
    poses = np.concatenate([turns, (mesh.points[in_mesh[pairs]] - moved)[..., None]], axis=2)
    return [Proposal(float(supports[i]), poses[i]) for i in np.argsort(-supports) if supports[i]]


def _pairs(mesh: Patches, piece: Patches, scale: float, most: int) -> tuple[IntArray, IntArray]:
    """Return the indices in the mesh and in the piece of the most distinctive pairs of patches."""
    pairs = [np.empty((2, 0), int)]
    for radius in np.unique(mesh.radii):
        own = np.flatnonzero(mesh.radii == radius)
        in_piece = np.flatnonzero(np.abs(piece.radii * scale / radius - 1) < 0.01)
        if len(in_piece) >= _RIVAL_RANK:
            codes, others = mesh.codes[own].astype("f4"), piece.codes[in_piece].astype("f4")
            nearest, squares = _nearest_few(codes @ others.T, np.square(others).sum(axis=1))
            squares += np.square(codes).sum(axis=1)[:, None] + 1
            best = np.argsort(squares[:, 0] / squares[:, -1] ** 0.7)[:most]
            pairs.append(np.array([own[best], in_piece[nearest[best, 0]]]))
    in_mesh, in_piece = np.hstack(pairs)
    return in_mesh, in_piece


@kernel(fastmath=True)
def _nearest_few(products: FloatArray, lengths: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the columns of each row's smallest `lengths` - 2 `products`, and those values."""
    nearest = np.zeros((len(products), _RIVAL_RANK), np.int64)
    least = np.full((len(products), _RIVAL_RANK), 1e30, np.float32)
    for row in range(len(products)):
        bound = least[row, -1]
        for column in range(len(lengths)):
            value = lengths[column] - np.float32(2) * products[row, column]
            if value < bound:
                place = _RIVAL_RANK - 1
                while place and least[row, place - 1] > value:
                    least[row, place] = least[row, place - 1]
                    nearest[row, place] = nearest[row, place - 1]
                    place -= 1
                least[row, place], nearest[row, place] = value, column
                bound = least[row, -1]
    return nearest, least


@kernel(fastmath=True, error_model="numpy")
def _frame(normal: FloatArray, angle: float, frame: FloatArray) -> None:
    """Fill `frame` with the rows of a rotation whose third is the `normal`, turned about that."""
    u, v, w = np.float64(normal[0]), np.float64(normal[1]), np.float64(normal[2])
    x, y, z = (0.0, -w, v) if abs(u) < 0.7 else (-v, u, 0.0)
    length = np.sqrt(x * x + y * y + z * z) + 1e-12
    cosine, sine = np.cos(angle) / length, np.sin(angle) / length
    p, q, r = v * z - w * y, w * x - u * z, u * y - v * x
    for axis, (along, across) in enumerate(((x, p), (y, q), (z, r))):
        frame[0, axis] = cosine * along + sine * across
        frame[1, axis] = cosine * across - sine * along
        frame[2, axis] = normal[axis]


@kernel(fastmath=True, error_model="numpy")
def _best_turns(
    ours: FloatArray, theirs: FloatArray, points: FloatArray, planes: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the support and the rotation of each pair's best turn, for both signs of its normal.

    Rows hold a place, in the cells of `planes`, and a normal.
    """
    supports, turns = np.zeros(2 * len(ours)), np.zeros((2 * len(ours), 3, 3), np.float32)
    own, f = np.empty((3, 3), np.float32), np.empty((3, 3), np.float32)
    near = np.empty((len(points), 7), np.float32)
    sides = planes.shape[:3]
    for i in range(len(ours)):
        _frame(ours[i, 3:], 0.0, own)
        reach = 0.0
        for axis in range(3):
            reach = max(reach, theirs[i, axis], sides[axis] - theirs[i, axis])
        count = 0
        for point in points:
            x, y, z = point[0] - ours[i, 0], point[1] - ours[i, 1], point[2] - ours[i, 2]
            if x * x + y * y + z * z < reach * reach:
                for row in range(3):
                    near[count, row] = own[row, 0] * x + own[row, 1] * y + own[row, 2] * z
                    near[count, row + 3] = own[row, 0] * point[3] + own[row, 1] * point[4]
                    near[count, row + 3] += own[row, 2] * point[5]
                # A face that is parallel to the pair's own agrees under most turns.
                near[count, 6] = 1 - 0.7 * near[count, 5] ** 2
                count += 1
        for side in range(2):
            normal = theirs[i, 3:] * np.float32(1 - 2 * side)
            for turn in range(_TURNS):
                _frame(normal, 2 * np.pi * turn / _TURNS, f)
                support = np.float32(0)
                for j in range(count):
                    if j == 24 and support * count < 0.35 * 24 * supports[2 * i : 2 * i + 2].max():
                        break
                    p, q, r = near[j, 0], near[j, 1], near[j, 2]
                    x = theirs[i, 0] + f[0, 0] * p + f[1, 0] * q + f[2, 0] * r
                    y = theirs[i, 1] + f[0, 1] * p + f[1, 1] * q + f[2, 1] * r
                    z = theirs[i, 2] + f[0, 2] * p + f[1, 2] * q + f[2, 2] * r
                    if not (0 <= x < sides[0] and 0 <= y < sides[1] and 0 <= z < sides[2]):
                        continue
                    a, b, c = int(x), int(y), int(z)
                    u, v, w = planes[a, b, c, 0], planes[a, b, c, 1], planes[a, b, c, 2]
                    cosine = np.float32(0)
                    for row in range(3):
                        cosine += near[j, row + 3] * (f[row, 0] * u + f[row, 1] * v + f[row, 2] * w)
                    if abs(cosine) > _PARALLEL:
                        height = u * x + v * y + w * z - planes[a, b, c, 3]
                        support += near[j, 6] / (1 + height * height)
                if support > supports[2 * i + side]:
                    supports[2 * i + side] = support
                    for row in range(3):
                        for column in range(3):
                            total = own[0, row] * f[0, column] + own[1, row] * f[1, column]
                            turns[2 * i + side, row, column] = total + own[2, row] * f[2, column]
    return supports, turns
