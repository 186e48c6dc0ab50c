"""Where two aligned surfaces differ, in words."""

import numpy as np

from ....arrays import FloatArray
from ..size import unit_name
from .deviation import Deviation
from .icp import moved, scale_of
from .surface import Surface

_EXTENTS = ("length", "width", "height")
# An extent has changed by this share of the deviation, or of the radius. Lower reports faceting.
_OF_DEVIATION, _OF_RADIUS = 0.2, 0.01
_CELL = 0.12  # in radii; changes in adjacent cells of this size are one spot


def where_changed(
    first: Surface, second: Surface, pose: FloatArray, found: Deviation
) -> tuple[str, str]:
    """Return the change of extents, or else the size of the spot that differs most, as seen from
    each surface and in its units. Extents lie along the first's flat faces or principal axes."""
    axes = first.axes if first.flat_axes is None else first.flat_axes
    both = first.vertices, moved(pose, second.vertices)
    extents = np.array([np.ptp(vertices @ axes, axis=0) for vertices in both])
    extents = extents[:, np.argsort(-extents.sum(axis=0))]
    changed = np.ptp(extents, axis=0) > min(_OF_DEVIATION * found.largest, _OF_RADIUS)
    units = [unit_name(surface.mesh.millimetres) or "units" for surface in (first, second)]
    factors = first.radius, second.radius / scale_of(pose)
    if changed.any():
        return (
            _extent_words(extents * factors[0], changed, units[0]),
            _extent_words(extents[::-1] * factors[1], changed, units[1]),
        )
    width, is_alone = _worst_spot(found.changed @ axes)
    place = "in a spot" if is_alone else "in several spots, one of them"
    one, other = (
        f"{place} {_figure(width * factor, 2)} {unit} wide, "
        f"by up to {_figure(found.largest * factor, 2)} {unit}"
        for factor, unit in zip(factors, units)
    )
    return one, other


def _figure(value: float, digits: int) -> str:
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def _extent_words(extents: FloatArray, changed: np.ndarray, unit: str) -> str:
    phrases = []
    for axis in np.flatnonzero(changed):
        own, other = extents[:, axis]
        digits = max(3, int(np.log10(max(own, other) / abs(own - other))) + 2)
        span = f"{_figure(own, digits)} to {_figure(other, digits)}"
        phrases.append(f"in {_EXTENTS[axis]}, {span} {unit}")
    return ", and ".join(phrases)


def _worst_spot(points: FloatArray) -> tuple[float, bool]:
    """Return the width of the cluster about the first point, and whether it is the only one.
    The width is its middle extent, which for a hole is the diameter however deep it is."""
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    cells, cell_of = np.unique(np.floor(points / _CELL), axis=0, return_inverse=True)
    tree = KDTree(cells)
    count, spots = connected_components(tree.sparse_distance_matrix(tree, 1.8), directed=False)
    spot = points[spots[cell_of] == spots[cell_of[0]]]
    return float(np.median(np.ptp(spot, axis=0))), count == 1
