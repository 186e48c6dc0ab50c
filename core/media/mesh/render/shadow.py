"""The soft shadow that a model casts on the ground under it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ....arrays import ByteArray, FloatArray, IntArray
from ....kernels import kernel
from .raster import EMPTY, Frame, rasterise

_INK = (2, 5, 18)  # darker than the dark theme, and translucent, so that it shows on any ground
_CELLS = 80
_SPAN = 1.6  # of the ground to each side, in radii of the model: room for the widest blur
# Each layer's blur, the height at which a part's shadow fades to 1/e, both in radii, and its
# density. What touches the ground gets a tight shadow, and what is high a wide, faint one.
_LAYERS = ((0.035, 0.08, 1.3), (0.09, 0.35, 0.9), (0.2, 1.2, 1.0))
DARKEST = 0.42  # the opacity that a dense shadow approaches, so that thin legs still cast one
_PLACES = np.linspace(-_SPAN, _SPAN, _CELLS, dtype=np.float32)
_POOL = np.exp(-(_PLACES**2 + _PLACES[:, None] ** 2))  # gathers the shadow under the middle
_MARGIN = 0.11  # of a picture's side: the shadow fades there, so that no edge cuts it off
_GRAZING = 0.2  # the sine of the elevation below which the shadow fades away


@dataclass(frozen=True, eq=False)
class Shadow:
    """`opacity` by z and x, on the plane at height `floor`, up to `span` from the y axis."""

    opacity: FloatArray
    floor: float
    span: float

    def picture(self, camera: FloatArray, frame: Frame, width: int, height: int) -> ByteArray:
        """Return RGBA (height, width, 4), whose shorter side the `frame` fills."""
        picture = np.tile(np.array([*_INK, 0], np.uint8), (height, width, 1))
        strength = min(camera[2, 1] / _GRAZING, 1)
        if strength > 0.01:
            step = 2 * frame.reach / min(width, height)
            left = frame.x - step * (width - 1) / 2 - self.floor * camera[0, 1]
            top = frame.y + step * (height - 1) / 2 - self.floor * camera[1, 1]
            to_cells = np.linalg.solve(camera[:2, ::2], [[step, 0, left], [0, -step, top]])
            to_cells *= _CELLS / 2 / self.span
            to_cells[:, 2] += (_CELLS - 1) / 2
            rows = 255 * strength * _fade(height)
            _project(picture, self.opacity, to_cells, rows, _fade(width))
        return picture


def ground_shadow(vertices: FloatArray, faces: IntArray) -> Shadow:
    """Return the shadow of a mesh with y up. What lies outside the unit sphere is a stray speck."""
    from_above = np.ascontiguousarray(vertices.T[[0, 2, 1]], np.float32)
    radii = np.einsum("ij,ij->j", from_above, from_above)
    is_inside = radii < 1.01
    radius = float(np.sqrt(radii.max(where=is_inside, initial=1e-12)))
    floor = float(from_above[2].min(where=is_inside, initial=1))
    from_above[:2] *= _CELLS / 2 / (_SPAN * radius)
    from_above[:2] += (_CELLS - 1) / 2
    from_below = rasterise(from_above, faces, _CELLS, 0)[0][1]
    is_covered = from_below > EMPTY
    gaps = np.clip((-from_below - floor) / radius, 0, 2)
    density = np.zeros((_CELLS, _CELLS), np.float32)
    for blur, height, strength in _LAYERS:
        density += _blur(blur) @ (strength * is_covered * np.exp(-gaps / height)) @ _blur(blur)
    return Shadow(DARKEST * (1 - np.exp(-density * _POOL)), floor, _SPAN * radius)


@cache
def _blur(deviation: float) -> FloatArray:
    """Return the matrix of a Gaussian blur along one axis of the ground."""
    places = _PLACES / deviation
    weights = np.exp(-np.square(places - places[:, None]) / 2).round(6)  # denormals are slow
    return weights / weights[_CELLS // 2].sum()


def _fade(pixels: int) -> FloatArray:
    inside = np.minimum(np.arange(pixels), np.arange(pixels)[::-1]) / (_MARGIN * pixels)
    return np.sin(np.minimum(inside, 1) * np.pi / 2) ** 2


@kernel(fastmath=True)
def _project(
    picture: ByteArray,
    opacity: FloatArray,
    to_cells: FloatArray,
    rows: FloatArray,
    columns: FloatArray,
) -> None:
    """Set each pixel's alpha to the interpolated opacity, times its row's and column's factors."""
    for row in range(len(rows)):
        for column in range(len(columns)):
            x = to_cells[0, 0] * column + to_cells[0, 1] * row + to_cells[0, 2]
            z = to_cells[1, 0] * column + to_cells[1, 1] * row + to_cells[1, 2]
            if 0 <= x < _CELLS - 1 and 0 <= z < _CELLS - 1:
                i, j = int(x), int(z)
                far = opacity[j, i] + (x - i) * (opacity[j, i + 1] - opacity[j, i])
                near = opacity[j + 1, i] + (x - i) * (opacity[j + 1, i + 1] - opacity[j + 1, i])
                value = far + (z - j) * (near - far)
                picture[row, column, 3] = value * rows[row] * columns[column] + 0.5
