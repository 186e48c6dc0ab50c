"""The matte clay in which people see meshes, and its software shader.

The material is a table of light by normal, known as a matcap. OpenGL reads the same table.
"""

from functools import cache

import numpy as np

from ....arrays import ByteArray, FloatArray, IntArray, unit_rows
from ....kernels import kernel
from .raster import Frame, rasterise

CLAY = (0.57, 0.71, 0.91)
# Light grows along this vector of the camera's coordinates, which parts parallel faces.
FALLOFF = (-0.04, 0.07, 0.1)
_SIDE = 256  # of the table: enough that its steps do not show
_AMBIENT = (0.3, 0.3, 0.32)
# Each lamp's direction, its colour, and how far it wraps round into the shade. Stronger
# tints would look richer, but turn the grey of what is unchanged into the blue of what is new.
_LAMPS = (
    ((-0.6, 0.52, 0.61), (0.45, 0.44, 0.41), 0.15),  # the key light
    ((0.0, 0.97, 0.24), (0.25, 0.25, 0.24), 0.1),  # the sky, which sets tops apart from fronts
    ((0.0, 0.0, 1.0), (0.17, 0.17, 0.17), 0.0),  # from the viewer, which rounds the outline
    ((0.85, -0.35, 0.1), (0.13, 0.13, 0.14), 0.0),  # off the ground, so that shade keeps its form
)
_SHEEN, _SHEEN_POWER = 0.08, 7  # a stronger or narrower highlight looks like plastic


@cache
def matcap() -> ByteArray:
    """Return the light (side, side, 4) for a normal's y and x, each from -1 to 1.

    The first three values multiply a surface's colour, and the last is white that is added.
    """
    x, y = np.meshgrid(*[(np.arange(_SIDE) + 0.5) * 2 / _SIDE - 1] * 2)
    z = np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    normals = unit_rows(np.column_stack([x.ravel(), y.ravel(), z.ravel()]))
    light = np.array(_AMBIENT)
    for direction, colour, wrap in _LAMPS:
        light = light + np.outer(np.maximum(normals @ direction + wrap, 0) / (1 + wrap), colour)
    halfway = np.add(_LAMPS[0][0], (0, 0, 1))
    sheen = _SHEEN * np.maximum(normals @ halfway / np.linalg.norm(halfway), 0) ** _SHEEN_POWER
    table = np.minimum(np.column_stack([light, sheen]), 1).reshape(_SIDE, _SIDE, 4)
    return np.round(255 * table).astype(np.uint8)


def paint_clay(
    picture: ByteArray,
    seen: FloatArray,
    faces: IntArray,
    normals: FloatArray | None,
    colours: FloatArray | tuple[float, ...],
    camera: FloatArray,
    frame: Frame,
) -> None:
    """Paint a mesh over a square RGBA `picture`, with four samples a pixel.

    `seen` (3, V) are its vertices in the camera's coordinates. Without `normals` (F, 3, 3) in the
    mesh's own coordinates, its faces are flat. `colours` is one colour or one a face.
    """
    size = len(picture)
    scale = size / frame.reach
    projected = seen * np.array([[scale], [-scale], [scale]], np.float32)
    projected[0] += size - 0.5 - frame.x * scale
    projected[1] += size - 0.5 + frame.y * scale
    heights, face_ids = rasterise(projected, faces, 2 * size, 0)
    # The falloff as a function of a sample's column, row and height.
    x, y, z = FALLOFF
    first = 1 + x * (frame.x - frame.reach) + y * (frame.y + frame.reach)
    falloff = np.array([x / scale, -y / scale, z / scale, first], np.float32)
    if normals is None:
        normals = np.empty((0, 3, 3), np.float32)
    _shade(
        picture,
        (projected, faces, normals, np.array(colours, np.float32, order="C", ndmin=2)),
        (face_ids, heights[0]),
        (matcap(), falloff, camera.astype(np.float32)),
    )


@kernel(fastmath=True, error_model="numpy")
def _normal_at(
    projected: FloatArray,
    faces: IntArray,
    normals: FloatArray,
    camera: FloatArray,
    face: int,
    column: int,
    row: int,
) -> tuple[float, float]:
    """Return x and y of the unit normal on the visible side of a face, at one sample."""
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    bx, by = projected[0, b] - projected[0, a], projected[1, b] - projected[1, a]
    cx, cy = projected[0, c] - projected[0, a], projected[1, c] - projected[1, a]
    area = bx * cy - cx * by
    if len(normals):
        dx, dy = np.float32(column) - projected[0, a], np.float32(row) - projected[1, a]
        u, v = dx * cy - cx * dy, bx * dy - dx * by
        w = area - u - v  # these share the sign of the area, which turns a back face round
        nx = w * normals[face, 0, 0] + u * normals[face, 1, 0] + v * normals[face, 2, 0]
        ny = w * normals[face, 0, 1] + u * normals[face, 1, 1] + v * normals[face, 2, 1]
        nz = w * normals[face, 0, 2] + u * normals[face, 1, 2] + v * normals[face, 2, 2]
        x = -(camera[0, 0] * nx + camera[0, 1] * ny + camera[0, 2] * nz)
        y = -(camera[1, 0] * nx + camera[1, 1] * ny + camera[1, 2] * nz)
        length = np.sqrt(nx * nx + ny * ny + nz * nz)
    else:
        bz, cz = projected[2, b] - projected[2, a], projected[2, c] - projected[2, a]
        x, y = by * cz - bz * cy, bx * cz - bz * cx
        length = np.copysign(np.sqrt(x * x + y * y + area * area), area)
    return x / length, y / length


@kernel(fastmath=True, error_model="numpy")
def _shade(
    picture: ByteArray,
    mesh: tuple[FloatArray, IntArray, FloatArray, FloatArray],
    samples: tuple[IntArray, FloatArray],
    lighting: tuple[ByteArray, FloatArray, FloatArray],
) -> None:
    projected, faces, normals, colours = mesh
    face_ids, heights = samples
    table, falloff, camera = lighting
    colour, total = np.zeros(3, np.float32), np.zeros(3, np.float32)
    for j in range(len(picture)):
        for i in range(len(picture)):
            covered, shaded = 0, -1
            for sample in range(4):
                row, column = 2 * j + sample // 2, 2 * i + sample % 2
                face = face_ids[row, column]
                if face < 0:
                    continue
                if face != shaded:  # one colour does for all samples of a face in a pixel
                    shaded = face
                    x, y = _normal_at(projected, faces, normals, camera, face, column, row)
                    across = min(max(int((x + 1) * _SIDE / 2), 0), _SIDE - 1)
                    up = min(max(int((y + 1) * _SIDE / 2), 0), _SIDE - 1)
                    gain = falloff[0] * column + falloff[1] * row + falloff[3]
                    gain += falloff[2] * heights[row, column]
                    for channel in range(3):
                        own = colours[min(face, len(colours) - 1), channel]
                        lit = own * table[up, across, channel] * gain + table[up, across, 3]
                        colour[channel] = min(max(lit, 0), 255)
                for channel in range(3):
                    total[channel] += colour[channel]
                covered += 1
            if covered:
                behind = (4 - covered) * picture[j, i, 3] / 255
                share = 1 / (covered + behind)
                for channel in range(3):
                    mixed = total[channel] + behind * picture[j, i, channel]
                    picture[j, i, channel] = mixed * share + 0.5
                    total[channel] = 0
                picture[j, i, 3] = (covered + behind) * 255 / 4 + 0.5
