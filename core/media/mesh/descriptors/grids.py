"""Descriptors that bin surface points, or their normals, on a 3D grid."""

import numpy as np

from ....arrays import FloatArray
from ....kernels import kernel
from ...extractor import Extractor, names
from ..shape import Shape

VOXEL_CELLS, VOXEL_REACH = 7, 1.6
EGI_CELLS, EGI_REACH = 4, 0.6
_CELLS = 20
_FREQUENCIES = range(-3, 4)
_WAVES = np.exp(-2j * np.pi * np.outer(_FREQUENCIES, range(_CELLS)) / _CELLS).astype(np.complex64)


@kernel(fastmath=True)
def soft_grid(points: FloatArray, weights: FloatArray, cells: int, reach: float) -> FloatArray:
    """Return mean `weights` (N, C), spread trilinearly on a grid (cells³, C) over ±`reach`."""
    grid = np.zeros((cells + 1, cells + 1, cells + 1, weights.shape[1]), np.float32)
    scale, middle, last = cells / (2 * reach), (cells - 1) / 2, cells - 1.0
    for point in range(len(points)):
        x = min(max(points[point, 0] * scale + middle, 0.0), last)
        y = min(max(points[point, 1] * scale + middle, 0.0), last)
        z = min(max(points[point, 2] * scale + middle, 0.0), last)
        for corner in range(8):
            i, j, k = int(x) + (corner & 1), int(y) + (corner >> 1 & 1), int(z) + (corner >> 2)
            share = np.float32((1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k)))
            for channel in range(weights.shape[1]):
                grid[i, j, k, channel] += share * weights[point, channel]
    return grid[:cells, :cells, :cells] / np.float32(len(points))


def voxel(shape: Shape) -> FloatArray:
    """Voxel grid: the surface's share in each cell of a cube (Heczko, Keim, Saupe and Vranić)."""
    points = shape.points[:8192]
    return np.sqrt(
        soft_grid(points, np.ones((len(points), 1), np.float32), VOXEL_CELLS, VOXEL_REACH)
    )


VOXEL = Extractor(
    "voxel",
    "How much surface lies in each cell of a 7×7×7 grid.",
    voxel,
    names("cell x {}, y {}, z {}", *[VOXEL_CELLS] * 3),
)


def voxel_fourier(shape: Shape) -> FloatArray:
    """3D Fourier transform of a voxel grid (Vranić and Saupe)."""
    points = shape.points[:8192]
    grid = np.sqrt(soft_grid(points, np.ones((len(points), 1), np.float32), _CELLS, 1.8)[..., 0])
    spectrum = np.tensordot(_WAVES, _WAVES @ grid @ _WAVES[3:].T, axes=1)
    return np.sqrt(np.abs(spectrum) / grid.sum())


VOXEL_FOURIER = Extractor(
    "voxel-fourier",
    "The lowest spatial frequencies of a voxel grid.",
    voxel_fourier,
    names("frequency {}, {}, {}", _FREQUENCIES, _FREQUENCIES, range(4)),
)


def egi(shape: Shape) -> FloatArray:
    """Extended Gaussian image (Horn), folded into one octant so that winding does not matter."""
    normals = np.abs(shape.normals[:8192]) - np.float32(0.5)
    return np.sqrt(soft_grid(normals, np.ones((len(normals), 1), np.float32), EGI_CELLS, EGI_REACH))


EGI = Extractor(
    "egi",
    "How much surface faces each direction.",
    egi,
    names("normal x {}, y {}, z {}", *[EGI_CELLS] * 3),
)
