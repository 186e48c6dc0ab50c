"""Local descriptors: what the surface is like within a ball about a point.

A patch is a histogram of its points by their distance from the centre, and by the angles between
both normals and the line that joins them, as in SPRH. Signs are dropped, so winding plays no part.
"""

import math
from typing import NamedTuple

import numpy as np

from ....arrays import ByteArray, FloatArray, IntArray
from ....kernels import kernel
from ..mesh import Mesh
from ..pose import face_normals
from ..sampling import sample_surface
from ..specks import without_specks

VERSION = 1  # raise it whenever the patches change, so that indexes are made anew
WIDTH = 64
# A mesh has patches of a few radii, which are powers of two so that all meshes share them.
_LARGEST = 0.16  # the limit of the largest radius, as a share of the root of the mesh's area
_CENTRES = (256, 512, 512)  # the number of patches of each radius, from the largest down
_NEIGHBOURS = 48  # points on a flat disc of the radius: fewer are quicker, but noisier
_MOST_SAMPLES = 2**15
_FLAT = 0.01  # a patch whose normals and heights vary less says nothing


class Patches(NamedTuple):
    """Patch i lies about `points[i]`, has that normal and radius, and the descriptor `codes[i]`.

    Lengths are in millimetres from the mesh's first vertex.
    """

    points: FloatArray
    normals: FloatArray
    radii: FloatArray
    codes: ByteArray


def true_area(mesh: Mesh) -> float:
    return mesh.area * (mesh.millimetres or 1) ** 2


def power_below(length: float) -> float:
    return 2.0 ** math.floor(math.log2(length))


def stored_patches(mesh: Mesh) -> Patches:
    """Return the patches by which an index finds pieces of this mesh."""
    largest = power_below(_LARGEST * math.sqrt(true_area(mesh)))
    return patches_of(mesh, {largest / 2**level: count for level, count in enumerate(_CENTRES)})


def patches_of(mesh: Mesh, counts: dict[float, int]) -> Patches:
    """Return up to `counts[radius]` evenly spread patches of each radius, without flat ones."""
    body = without_specks(mesh)
    unit = mesh.millimetres or 1
    size = unit * body.extents.max()  # lengths are shares of it here, so that floats suffice
    vertices = (body.vertices - mesh.vertices[0]) * (unit / size)
    normals, areas = face_normals(vertices, body.faces)
    area = true_area(body)

    def samples(radius: float) -> int:
        wanted = max(_NEIGHBOURS * area / (math.pi * radius**2), 2 * counts[radius])
        return min(_MOST_SAMPLES, 2 ** math.ceil(math.log2(wanted)))

    rng = np.random.default_rng(0)
    points, under = sample_surface(vertices, body.faces, areas, max(map(samples, counts)), rng)
    facing = normals[under]
    found = []
    for radius, count in counts.items():
        own = slice(samples(radius))
        weight = area / own.stop / radius**2
        codes, relief = _described(points[own], facing[own], 2 * count, radius / size, weight)
        kept = np.flatnonzero(relief > _FLAT)[:count]
        radii = np.full(len(kept), radius, np.float32)
        found.append((points[kept] * np.float32(size), facing[kept], radii, codes[kept]))
    return Patches(*map(np.concatenate, zip(*found)))


def _described(
    points: FloatArray, normals: FloatArray, count: int, radius: float, weight: float
) -> tuple[ByteArray, FloatArray]:
    """Describe the first `count` points. Each stands for an area of `weight` radii squared."""
    scaled = ((points - points.min(axis=0)) / radius).astype(np.float32)
    cells = scaled.astype(np.int64) + 1
    strides = np.array(
        [(cells[:, 1].max() + 2) * (cells[:, 2].max() + 2), cells[:, 2].max() + 2, 1]
    )
    keys = cells @ strides
    order = np.argsort(keys)
    steps = np.array([x * strides[0] + y * strides[1] for x in (-1, 0, 1) for y in (-1, 0, 1)])
    rows = keys[:count, None] + steps
    starts, ends = keys[order].searchsorted(rows - 1), keys[order].searchsorted(rows + 2)
    both = np.hstack([scaled, normals], dtype=np.float32)
    histograms, relief = _histograms(both[:count], both[order], starts, ends)
    return np.minimum(255, 200 * np.sqrt(np.abs(histograms) * weight)).astype(np.uint8), relief


@kernel(fastmath=True, error_model="numpy")
def _histograms(
    centres: FloatArray, points: FloatArray, starts: IntArray, ends: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Rows hold a place and a normal. A centre's neighbours lie in its ranges of `points`.

    Each of four shells has 3 x 3 bins of the point's height and tilt, and 7 of how its own plane
    passes the centre. All bins are soft, and the outer shell fades out.
    """
    histograms = np.zeros((len(centres), 5, 16), np.float32)
    relief = np.zeros(len(centres), np.float32)
    for i in range(len(centres)):
        x, y, z, u, v, w = centres[i]
        bins, count = histograms[i], 1e-6
        for run in range(starts.shape[1]):
            for j in range(starts[i, run], ends[i, run]):
                dx, dy, dz = points[j, 0] - x, points[j, 1] - y, points[j, 2] - z
                square = dx * dx + dy * dy + dz * dz
                if square >= 1:
                    continue
                distance = np.sqrt(square) + 1e-6
                height = (u * dx + v * dy + w * dz) / distance
                passing = (points[j, 3] * dx + points[j, 4] * dy + points[j, 5] * dz) / distance
                cosine = u * points[j, 3] + v * points[j, 4] + w * points[j, 5]
                shell = max(4.5 * distance - 0.5, 0.0)
                rise = min(2 * abs(height), 1.999)
                tilt = min(2 * np.sqrt(max(1 - abs(cosine), 0.0)), 1.999)
                side = min(4 * abs(passing), 3.999)
                s, a, b, c = int(min(shell, 3.999)), int(rise), int(tilt), int(side)
                shell, rise, tilt, side = shell - s, rise - a, tilt - b, side - c
                twist = height * passing * cosine
                for outer in range(2):
                    share = shell if outer else 1 - shell
                    bins[s + outer, 3 * a + b] += share * (1 - rise) * (1 - tilt)
                    bins[s + outer, 3 * a + b + 1] += share * (1 - rise) * tilt
                    bins[s + outer, 3 * a + b + 3] += share * rise * (1 - tilt)
                    bins[s + outer, 3 * a + b + 4] += share * rise * tilt
                    bins[s + outer, 9 + c] += 0.5 * share * (1 - side)
                    bins[s + outer, 10 + c] += 0.5 * share * side
                    bins[s + outer, 14 + (twist > 0)] += share * abs(twist)
                relief[i] += 1 - abs(cosine)
                count += 1
        relief[i] /= count
    return histograms[:, :4].copy().reshape(len(centres), 64), relief
