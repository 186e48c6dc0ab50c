"""Descriptors that bin surface points, or their normals, on a 3D grid."""

import numpy as np

from ....arrays import FloatArray
from ....kernels import kernel
from ...extractor import names, tunable
from ...settings import Setting
from ..shape import Shape
from .depth import waves

VOXEL_CELLS, VOXEL_REACH = 7, 1.6
EGI_CELLS, EGI_REACH = 4, 0.6


@kernel(fastmath=True)
def soft_grid(points: FloatArray, weights: FloatArray, cells: int, reach: float) -> FloatArray:
    """Return mean `weights` (N, C), spread trilinearly on a grid (cells³, C) over ±`reach`."""
    # With unsigned places in a flat array, the compiler need not check for negative ones.
    side, channels = np.uint64(cells + 1), np.uint64(weights.shape[1])
    grid = np.zeros((cells + 1, cells + 1, cells + 1, weights.shape[1]), np.float32)
    flat, one = grid.reshape(-1), np.float32(1)
    step_z, step_y, step_x = channels, side * channels, side * side * channels
    scale, middle, last = cells / (2 * reach), (cells - 1) / 2, cells - 1.0
    for point in range(len(points)):
        x = min(max(points[point, 0] * scale + middle, 0.0), last)
        y = min(max(points[point, 1] * scale + middle, 0.0), last)
        z = min(max(points[point, 2] * scale + middle, 0.0), last)
        i, j, k = int(x), int(y), int(z)
        u, v, w = np.float32(x - i), np.float32(y - j), np.float32(z - k)
        first = np.uint64(i) * step_x + np.uint64(j) * step_y + np.uint64(k) * step_z
        for channel in range(channels):
            near, far = (one - w) * weights[point, channel], w * weights[point, channel]
            for offset, share in (
                (np.uint64(0), (one - u) * (one - v)),
                (step_y, (one - u) * v),
                (step_x, u * (one - v)),
                (step_x + step_y, u * v),
            ):
                flat[first + offset + channel] += share * near
                flat[first + offset + channel + step_z] += share * far
    return grid[:cells, :cells, :cells] / np.float32(len(points))


def voxel(shape: Shape, cells: int, reach: float) -> FloatArray:
    """Voxel grid: the surface's share in each cell of a cube (Heczko, Keim, Saupe and Vranić)."""
    points = shape.points[:8192]
    return np.sqrt(soft_grid(points, np.ones((len(points), 1), np.float32), cells, reach))


VOXEL = tunable(
    "voxel",
    "How much surface lies in each cell of a {cells}×{cells}×{cells} grid.",
    voxel,
    lambda cells, **_: names("cell x {}, y {}, z {}", cells, cells, cells),
    Setting("cells", VOXEL_CELLS, (3, 5, 9, 11, 15), (2, 27), "Cells along each side."),
    Setting(
        "reach",
        VOXEL_REACH,
        (0.8, 1.2, 2.0, 2.5, 3.0),
        (0.2, 10),
        "Half the grid's side, in mean radii.",
        0,
    ),
)


def voxel_fourier(shape: Shape, frequencies: int, cells: int) -> FloatArray:
    """3D Fourier transform of a voxel grid (Vranić and Saupe)."""
    points = shape.points[:8192]
    grid = np.sqrt(soft_grid(points, np.ones((len(points), 1), np.float32), cells, 1.8)[..., 0])
    basis = waves(frequencies, cells)
    spectrum = np.tensordot(basis, basis @ grid @ basis[frequencies:].T, axes=1)
    return np.sqrt(np.abs(spectrum) / grid.sum())


VOXEL_FOURIER = tunable(
    "voxel-fourier",
    "The lowest spatial frequencies of a voxel grid.",
    voxel_fourier,
    lambda frequencies, **_: names(
        "frequency {}, {}, {}", *[range(-frequencies, frequencies + 1)] * 2, range(frequencies + 1)
    ),
    Setting("frequencies", 3, (1, 2, 4, 5, 7), (1, 15), "The highest frequency that is kept."),
    Setting("cells", 20, (8, 12, 16, 32, 48), (4, 96), "Cells along each side of the grid."),
)


def egi(shape: Shape, cells: int) -> FloatArray:
    """Extended Gaussian image (Horn), folded into one octant so that winding does not matter."""
    normals = np.abs(shape.normals[:8192]) - np.float32(0.5)
    return np.sqrt(soft_grid(normals, np.ones((len(normals), 1), np.float32), cells, EGI_REACH))


EGI = tunable(
    "egi",
    "How much surface faces each direction.",
    egi,
    lambda cells: names("normal x {}, y {}, z {}", cells, cells, cells),
    Setting("cells", EGI_CELLS, (2, 3, 6, 8, 12), (2, 27), "Cells along each axis of a normal."),
)
