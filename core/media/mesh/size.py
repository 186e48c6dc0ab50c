"""A mesh's real size."""

from math import log
from typing import NamedTuple

import numpy as np

from ...arrays import FloatArray, IntArray
from ...kernels import kernel
from .mesh import Mesh
from .pose import surface_moments

UNIT_SLIPS = {25.4: "inches and millimetres", 1000.0: "metres and millimetres"}
MILLIMETRES = {"µm": 1e-3, "mm": 1.0, "cm": 10.0, "in": 25.4, "ft": 304.8, "m": 1000.0}
# Differences of logarithms. Larger ones miss fewer duplicates, but more pairs are then aligned.
_SAME_SPAN, _SAME_SPAN_IN_OTHER_UNITS = 0.3, 0.05
_SAME_AREA, _SAME_VOLUME = 0.02, 0.03


class Size(NamedTuple):
    """Measurements in millimetres if the file states a `unit`, and else in its own coordinates.

    The extents lie along the file's axes. `span` is the diameter of the bounding sphere about the
    surface's centroid, so rotation does not change it. Only a closed surface has a `volume`.
    """

    size_x: float
    size_y: float
    size_z: float
    span: float
    area: float
    volume: float | None
    faces: int
    unit: str

    @property
    def proportions(self) -> tuple[float, float]:
        """Return the logarithms of the area and the volume at a span of 1; 0 for no volume."""
        span = log(self.span)
        return log(self.area or 1) - 2 * span, log(self.volume) - 3 * span if self.volume else 0.0

    def may_match(self, other: "Size") -> bool:
        """Return whether the two agree in size, up to a mix-up of units, or in proportions."""
        apart = abs(log(self.span / other.span))
        from_unit_ratio = min(abs(apart - log(ratio)) for ratio in UNIT_SLIPS)
        if apart < _SAME_SPAN or from_unit_ratio < _SAME_SPAN_IN_OTHER_UNITS:
            return True
        (area, volume), (other_area, other_volume) = self.proportions, other.proportions
        volumes_agree = 0 in (volume, other_volume) or abs(volume - other_volume) < _SAME_VOLUME
        return abs(area - other_area) < _SAME_AREA and volumes_agree


def size_of(mesh: Mesh) -> Size:
    longest = float(mesh.extents.max())
    vertices = (mesh.vertices - mesh.vertices[0]) / longest
    vertices -= surface_moments(vertices, mesh.faces)[0]
    factor = mesh.millimetres or 1.0
    span = 2 * np.sqrt(np.einsum("ij,ij->i", vertices, vertices).max()) * longest * factor
    volume = abs(signed_volume(vertices, mesh.faces)) if mesh.is_closed else 0.0
    x, y, z, span, area = map(_rounded, (*mesh.extents * factor, span, mesh.area * factor**2))
    enclosed = _rounded(volume * np.float64(longest * factor) ** 3) if volume > 1e-12 else None
    return Size(x, y, z, span, area, enclosed, len(mesh.faces), "mm" if mesh.millimetres else "")


def _rounded(value: float) -> float:
    """Round to six digits: files hold single precision, and 20 mm should pass a filter for 20."""
    return float(f"{value:.6g}")


@kernel()
def signed_volume(vertices: FloatArray, faces: IntArray) -> float:
    """Return the enclosed volume, which is negative if the faces are wound inside out."""
    total = 0.0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            cross = vertices[b, j] * vertices[c, k] - vertices[b, k] * vertices[c, j]
            total += vertices[a, i] * cross
    return total / 6


def unit_name(millimetres: float | None) -> str:
    known = (name for name, each in MILLIMETRES.items() if np.isclose(each, millimetres or 0))
    return next(known, "")
