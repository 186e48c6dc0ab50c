"""Surflet-pair relation histograms (Wahl, Hillenbrand and Hirzinger), signed and unsigned."""

import numpy as np

from ....arrays import FloatArray
from ....kernels import kernel
from ...extractor import names, tunable
from ...settings import Setting
from ..shape import Shape, coordinates

_POINTS = 4096
_DIRECTIONS = np.random.RandomState(0).standard_normal((96, 3)).astype(np.float32)
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)


def _histograms(shape: Shape, distances: int, partners: int) -> FloatArray:
    chosen = shape.shuffled[shape.shuffled < _POINTS]
    chosen = np.concatenate([chosen, chosen[:partners]])
    points = shape.shared(coordinates)[:, :_POINTS]
    surflets = np.concatenate([points, shape.normals[:_POINTS].T]).take(chosen, axis=1)
    # The greatest width stands for the largest distance, which few random pairs would find.
    diameter = np.ptp(_DIRECTIONS @ points, axis=1).max()
    counts = _count_pairs(surflets, np.float32(distances / diameter), distances)
    return counts / (_POINTS * partners)


@kernel(fastmath=True, inline="always")
def _fifth(share: np.float32) -> np.int32:
    return min(max(np.int32(share * np.float32(5)), np.int32(0)), np.int32(4))


@kernel(fastmath=True, inline="always")
def _angle_bin(y: np.float32, x: np.float32) -> np.int32:
    """Return the fifth of the circle that holds atan2(y, x), found by comparing cosines."""
    # The margins keep the exact right and straight angles of man-made shapes in one bin.
    x += np.float32(1e-3)
    length = np.sqrt(x * x + y * y)
    cos_36, cos_108 = np.float32(0.809017), np.float32(-0.309017)
    steps = np.int32(x < cos_36 * length) + np.int32(x < cos_108 * length)
    return np.int32(2 + steps if y > np.float32(-1e-3) else 2 - steps)


@kernel(fastmath=True, error_model="numpy")
def _count_pairs(surflets: FloatArray, bins_per_length: np.float32, spans: int) -> FloatArray:
    """Return counts (2, 125 `spans`). A surflet pairs with the next, so the loop vectorises."""
    counts = np.zeros((2, 125 * spans), np.float32)
    signed, unsigned = np.empty(_POINTS, np.uint32), np.empty(_POINTS, np.uint32)
    one, half, flat = np.float32(1), np.float32(0.5), np.float32(1e-3)
    px, py, pz = surflets[0], surflets[1], surflets[2]
    ax, ay, az = surflets[3], surflets[4], surflets[5]
    for shift in range(1, surflets.shape[1] - _POINTS + 1):
        qx, qy, qz = px[shift:], py[shift:], pz[shift:]
        bx, by, bz = ax[shift:], ay[shift:], az[shift:]
        for i in range(_POINTS):
            dx, dy, dz = qx[i] - px[i], qy[i] - py[i], qz[i] - pz[i]
            length = np.sqrt(dx * dx + dy * dy + dz * dz) + np.float32(1e-12)
            a_d = (ax[i] * dx + ay[i] * dy + az[i] * dz) / length
            b_d = (bx[i] * dx + by[i] * dy + bz[i] * dz) / length
            u_n = ax[i] * bx[i] + ay[i] * by[i] + az[i] * bz[i]
            triple = (dy * az[i] - dz * ay[i]) * bx[i] + (dz * ax[i] - dx * az[i]) * by[i]
            triple = (triple + (dx * ay[i] - dy * ax[i]) * bz[i]) / length
            # The source is the point whose normal is nearer to a right angle with the line. With
            # v = d x u and w = u x v, every feature follows from these products.
            keep = abs(a_d) <= abs(b_d)
            u_d, n_d = (a_d if keep else -b_d), (b_d if keep else -a_d)
            scale = one / np.sqrt(max(one - u_d * u_d, np.float32(1e-6)))
            v_n, w_n = triple * scale, (n_d - u_d * u_n) * scale
            span = min(np.int32(length * bins_per_length), np.int32(spans - 1))
            angles = _angle_bin(w_n, u_n) * 5 + _fifth((v_n + one) * half)
            signed[i] = (angles * 5 + _fifth((u_d + one) * half)) * spans + span
            # Flip both normals to face along the line or, if at right angles to it, to agree.
            u_n = abs(u_n) if abs(u_d) < flat else (u_n if u_d * n_d > 0 else -u_n)
            angles = _angle_bin((abs(n_d) - abs(u_d) * u_n) * scale, u_n) * 5 + _fifth(abs(v_n))
            unsigned[i] = (angles * 5 + _fifth(abs(u_d))) * spans + span
        for i in range(_POINTS):
            counts[0, signed[i]] += 1
            counts[1, unsigned[i]] += 1
    return counts


def sprh(shape: Shape, distances: int, partners: int) -> FloatArray:
    return shape.shared(_histograms, distances, partners)[0]


def sprh_unsigned(shape: Shape, distances: int, partners: int) -> FloatArray:
    return np.sqrt(shape.shared(_histograms, distances, partners)[1])


def _components(distances: int, partners: int) -> tuple[str, ...]:
    return names("angles {}-{}-{}, distance {}", 5, 5, 5, distances)


_SETTINGS = (
    Setting("distances", 5, (1, 2, 3, 8, 12), (1, 128), "Bins for the distance within a pair."),
    Setting("partners", 48, (3, 6, 12, 24, 96), (1, 1024), "Pairs for each of 4,096 points."),
)
SPRH = tunable(
    "sprh",
    "Angles and distances between pairs of oriented surface points.",
    sprh,
    _components,
    *_SETTINGS,
)
SPRH_UNSIGNED = tunable(
    "sprh-unsigned",
    "SPRH that ignores which way the faces are wound.",
    sprh_unsigned,
    _components,
    *_SETTINGS,
)
