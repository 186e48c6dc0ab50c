"""Depth images that the view-based descriptors share, and their gradients."""

from functools import cache
from itertools import pairwise

import numpy as np

from ....arrays import FloatArray
from ....kernels import kernel
from ...settings import Setting
from ..render.raster import look_from
from ..shape import Shape

SIZE = 64
REACH = 2.2  # half a view's width, in mean radii: wider clips less, but shows less detail
RESOLUTION = Setting(
    "resolution", SIZE, (16, 32, 48, 96, 128), (16, 512), "Pixels across a depth image."
)
SIDES = ("+x", "-x", "+y", "-y", "+z", "-z")
_X, _Y, _Z = np.eye(3)
AXIS_CAMERAS = np.array([[_Y, _Z, _X], [_X, _Z, _Y], [_X, _Y, _Z]])
# Through the edges of a cube. Swapping or flipping axes only reorders these views.
OBLIQUE_CAMERAS = np.array(
    [look_from(a + s * b, np.cross(a, b)) for a, b in pairwise((_X, _Y, _Z, _X)) for s in (1, -1)]
)


def depth_views(shape: Shape, cameras: FloatArray, size: int = SIZE) -> FloatArray:
    """Return depth images (2 K, size, size) from the front and the back of K cameras."""
    return shape.depth_images(cameras, size, REACH).reshape(-1, size, size)


def axis_views(shape: Shape, size: int = SIZE) -> FloatArray:
    return shape.shared(_axis_views, size)


def _axis_views(shape: Shape, size: int) -> FloatArray:
    return depth_views(shape, AXIS_CAMERAS, size)


def axis_gradients(shape: Shape, size: int = SIZE) -> FloatArray:
    return shape.shared(_axis_gradients, size)


def _axis_gradients(shape: Shape, size: int) -> FloatArray:
    return gradients(axis_views(shape, size))


@kernel(fastmath=True, error_model="numpy")
def gradients(images: FloatArray) -> FloatArray:
    """Return each image's smoothed gradient (K, 2, S, S): its strength, and its angle in turns."""
    count, size = len(images), images.shape[1]
    result = np.empty((count, 2, size, size), np.float32)
    padded = np.zeros((size + 4, size + 4), np.float32)
    smooth, slope = np.empty((size + 4, size), np.float32), np.empty((size + 4, size), np.float32)
    two, four, six, zero = np.float32(2), np.float32(4), np.float32(6), np.float32(0)
    for image in range(count):
        for row in range(size):
            for column in range(size):
                padded[row + 2, column + 2] = images[image, row, column]
        for row in range(size + 4):
            p = padded[row]
            for i in range(size):
                smooth[row, i] = p[i] + p[i + 4] + four * (p[i + 1] + p[i + 3]) + six * p[i + 2]
                slope[row, i] = p[i + 4] - p[i] + two * (p[i + 3] - p[i + 1])
        for j in range(size):
            for i in range(size):
                x = slope[j, i] + slope[j + 4, i] + six * slope[j + 2, i]
                x += four * (slope[j + 1, i] + slope[j + 3, i])
                y = smooth[j + 4, i] - smooth[j, i] + two * (smooth[j + 3, i] - smooth[j + 1, i])
                square = x * x + y * y
                root = np.sqrt(np.sqrt(square))
                # Strength to the power 3/4, so that the outline does not drown the relief.
                result[image, 0, j, i] = root * np.sqrt(root) if square > 1e-6 else zero
                # An arctangent within 0.3 degrees that the compiler can vectorise.
                ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + np.float32(1e-20))
                turn = ratio * (np.float32(0.16845) - np.float32(0.04345) * ratio)
                turn = np.float32(0.25) - turn if abs(y) > abs(x) else turn
                turn = np.float32(0.5) - turn if x < 0 else turn
                result[image, 1, j, i] = np.float32(1) - turn if y < 0 else turn
    return result


def gradient_histograms(field: FloatArray, cells: int, bins: int) -> FloatArray:
    """Return the square root of gradient strength by cell and direction (K, cells, cells, bins)."""
    return np.sqrt(_pool(field, _cell_weights(cells, field.shape[-1]), bins))


@cache
def _cell_weights(cells: int, size: int) -> FloatArray:
    place = np.clip((np.arange(size) + 0.5) * cells / size - 0.5, 0, cells - 1)
    return np.maximum(0, 1 - np.abs(place[:, None] - np.arange(cells))).astype(np.float32)


@kernel(fastmath=True)
def _pool(field: FloatArray, weights: FloatArray, bins: int) -> FloatArray:
    size, cells = weights.shape
    pooled = np.zeros((len(field), cells, cells * bins), np.float32)
    line = np.empty(cells * bins, np.float32)
    lefts = np.array([min(np.argmax(weights[i] > 0), cells - 2) for i in range(size)])
    for image in range(len(field)):
        for row in range(size):
            line[:] = 0
            for column in range(size):
                strength = field[image, 0, row, column]
                if strength > 0:
                    place = field[image, 1, row, column] * np.float32(bins)
                    low = min(int(place), bins - 1)
                    high, upper = low + 1 if low + 1 < bins else 0, place - np.float32(low)
                    for cell in (lefts[column], lefts[column] + 1):
                        share = strength * weights[column, cell]
                        line[cell * bins + low] += share * max(np.float32(1) - upper, np.float32(0))
                        line[cell * bins + high] += share * upper
            for cell in (lefts[row], lefts[row] + 1):
                for entry in range(cells * bins):
                    pooled[image, cell, entry] += weights[row, cell] * line[entry]
    return pooled.reshape(len(field), cells, cells, bins)
