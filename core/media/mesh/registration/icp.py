"""Iterative closest points. A pose (3, 4) takes points of the second surface to the first."""

from collections.abc import Sequence

import numpy as np

from ....arrays import FloatArray
from ....kernels import kernel
from .surface import Surface

_TARGETS = 1024  # an index among them fits in the low bits of a distance
_NORMAL_WEIGHT = np.float32(0.12)  # higher matches points more by normal, and less by position
# Robust weights narrow step by step: wide ones converge from afar, narrow ones ignore edits.
# A rough round has a number of points, its widths, and the number of poses that it keeps.
_ROUNDS = ((32, (0.3, 0.2, 0.12), 4), (128, (0.12, 0.08, 0.05, 0.03), 4))
_FINE_WIDTHS = (0.04, 0.02, 0.01, 0.005, 0.003, 0.002)
_FINEST_WIDTHS = (7e-4, 2e-4)  # these ignore the facets of curves, where flat faces fix the pose


def moved(pose: FloatArray, points: FloatArray) -> FloatArray:
    return points @ pose[:, :3].T + pose[:, 3]


def scale_of(pose: FloatArray) -> float:
    return float(np.sqrt(pose[0, :3] @ pose[0, :3]))


def inverse(pose: FloatArray) -> FloatArray:
    back = pose[:, :3].T / scale_of(pose) ** 2
    return np.column_stack([back, -back @ pose[:, 3]])


def fit_roughly(
    first: Surface, second: Surface, poses: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the best few `poses` after a rigid fit of samples, and the share that each fits."""
    targets = np.ascontiguousarray(np.hstack([first.points[:_TARGETS], first.normals[:_TARGETS]]).T)
    oriented = first.mesh.is_closed and second.mesh.is_closed
    for count, widths, kept in _ROUNDS:
        probes = second.points[:count], second.normals[:count]
        poses, shares = _fit_to_samples(targets, *probes, poses, np.array(widths), oriented)
        best = np.argsort(-shares, kind="stable")[:kept]
        poses, shares = poses[best], shares[best]
    return poses, shares


def refine(
    first: Surface,
    second: Surface,
    pose: FloatArray,
    count: int,
    *,
    scaling: bool = False,
    finest: bool = False,
    widths: Sequence[float] = (),
) -> FloatArray:
    """Return the pose refined by fitting `count` points to the first's triangles, robustly.

    Any `widths`, in the first's radii, take the place of those for whole meshes.
    """
    pose = pose.copy()
    points = second.points[:count]
    for width in widths or (_FINE_WIDTHS + _FINEST_WIDTHS if finest else _FINE_WIDTHS):
        placed = moved(pose, points)
        facing = second.normals[:count] @ pose[:, :3].T / scale_of(pose)
        found = first.tree.nearest(placed, 3 * width, facing)
        normals = first.tree.normals[found.faces] * (found.distances < 2.99 * width)[:, None]
        if found.distances.max() < 1e-6:
            break
        _step(pose, placed, found.points, normals, width, scaling)
    return pose


@kernel(fastmath=True, error_model="numpy")
def _nearest_sample(targets: FloatArray, probe: FloatArray, oriented: bool) -> np.int32:
    """Return the nearest target by position and normal. Normals have a sign only if `oriented`."""
    x, y, z, u, v, w = probe[0], probe[1], probe[2], probe[3], probe[4], probe[5]
    best, one = np.int32(0x7F000000), np.float32(1.001)
    for i in range(_TARGETS):
        dx, dy, dz = targets[0, i] - x, targets[1, i] - y, targets[2, i] - z
        cosine = targets[3, i] * u + targets[4, i] * v + targets[5, i] * w
        turn = one - (cosine if oriented else abs(cosine))
        cost = np.float32(dx * dx + dy * dy + dz * dz + _NORMAL_WEIGHT * turn)
        best = min(best, np.int32((cost.view(np.int32) & np.int32(-_TARGETS)) | np.int32(i)))
    return best & (_TARGETS - 1)


@kernel(error_model="numpy")
def _fit_to_samples(
    targets: FloatArray,
    points: FloatArray,
    normals: FloatArray,
    poses: FloatArray,
    widths: FloatArray,
    oriented: bool,
) -> tuple[FloatArray, FloatArray]:
    poses, shares, count = poses.copy(), np.zeros(len(poses)), len(points)
    placed, found = np.empty((count, 3)), np.empty((count, 3))
    facing, probe = np.empty((count, 3), np.float32), np.empty(6, np.float32)
    for number in range(len(poses)):
        pose = poses[number]
        scale = np.sqrt(pose[0, 0] ** 2 + pose[0, 1] ** 2 + pose[0, 2] ** 2)
        for width in widths:
            shares[number] = 0
            for i in range(count):
                for axis in range(3):
                    place, turned = pose[axis, 3], 0.0
                    for k in range(3):
                        place += pose[axis, k] * points[i, k]
                        turned += pose[axis, k] * normals[i, k]
                    placed[i, axis] = probe[axis] = place
                    probe[axis + 3] = turned / scale
                j = _nearest_sample(targets, probe, oriented)
                square = height = cosine = 0.0
                for axis in range(3):
                    found[i, axis] = targets[axis, j]
                    square += (targets[axis, j] - placed[i, axis]) ** 2
                    height += (targets[axis, j] - placed[i, axis]) * targets[axis + 3, j]
                    cosine += probe[axis + 3] * targets[axis + 3, j]
                fits = square < (0.25 + width) ** 2 and (cosine if oriented else abs(cosine)) > 0.8
                for axis in range(3):
                    facing[i, axis] = targets[axis + 3, j] * fits
                shares[number] += fits / (1 + (height / width) ** 2) / count
            _step(pose, placed, found, facing, width, False)
    return poses, shares


@kernel(error_model="numpy")
def _step(
    pose: FloatArray,
    placed: FloatArray,
    found: FloatArray,
    normals: FloatArray,
    width: float,
    scaling: bool,
) -> None:
    """Move the `pose` by one damped Gauss-Newton step towards the planes through `found`."""
    system, row = np.zeros((7, 8)), np.zeros(8)
    for i in range(len(placed)):
        row[6] = row[7] = 0
        for a in range(3):
            b, c = (a + 1) % 3, (a + 2) % 3
            row[a] = placed[i, b] * normals[i, c] - placed[i, c] * normals[i, b]
            row[a + 3] = normals[i, a]
            row[6] += scaling * placed[i, a] * normals[i, a]
            row[7] += (found[i, a] - placed[i, a]) * normals[i, a]
        weight = 1 / (1 + (row[7] / width) ** 2) ** 2
        for a in range(7):
            for b in range(8):
                system[a, b] += weight * row[a] * row[b]
    for a in range(7):
        system[a, a] += width * (1 + 0.02 * len(placed))
    for a in range(7):
        for b in range(7):
            factor = system[b, a] / system[a, a] if b != a else 0.0
            for c in range(8):
                system[b, c] -= factor * system[a, c]
    for a in range(7):
        row[a] = system[a, 7] / system[a, a]
    # Cayley's formula turns by exactly a rotation.
    u, v, w, growth = row[0] / 2, row[1] / 2, row[2] / 2, np.exp(row[6])
    share = 2 / (1 + u * u + v * v + w * w)
    for column in range(4):
        x, y, z = pose[0, column], pose[1, column], pose[2, column]
        p, q, r = v * z - w * y, w * x - u * z, u * y - v * x
        pose[0, column] = growth * (x + share * (p + v * r - w * q))
        pose[1, column] = growth * (y + share * (q + w * p - u * r))
        pose[2, column] = growth * (z + share * (r + u * q - v * p))
    for a in range(3):
        pose[a, 3] += row[a + 3]
