"""What each descriptor sees of a mesh: its depth images, their edges, or its surface points."""

import numpy as np

from ....arrays import BoolArray, FloatArray
from ...inputs import DescriptorInput, ShowInput, cell_mask
from ..shape import Shape
from .depth import DEPTH, SILHOUETTE
from .distributions import CORD_BINS, RADIUS_REACH, SHELL_COUNT
from .grids import EGI_CELLS, EGI_REACH, VOXEL_CELLS, VOXEL_REACH
from .harmonics import DEGREES, SHELL_REACH, SHELLS
from .views import REACH, SIDES, axis_gradients, axis_views

_PIXELS = 128
_DEPTHS = "Depth images along its axes"
_EDGES = "The edges in its depth images"


def _edges(shape: Shape) -> FloatArray:
    strengths = axis_gradients(shape)[:, 0]
    return 1 - strengths / strengths.max()


def _in_one_view(about: str, views: FloatArray, share: float) -> DescriptorInput:
    """Mark a component's view. `share` is its position in the vector, from 0 to 1."""
    place = cell_mask(views.shape, (len(views), 1, 1), (int(share * len(views)), 0, 0))
    return DescriptorInput(about, views, place)


def _depth(shape: Shape, component: int, name: str) -> DescriptorInput:
    views = 1 - np.minimum(axis_views(shape) / 1.5, 1)
    return _in_one_view(_DEPTHS, views, (component + 0.5) / len(DEPTH.components))


def _silhouette(shape: Shape, component: int, name: str) -> DescriptorInput:
    views = np.where(axis_views(shape)[::2] > 0, 0.3, 1)
    return _in_one_view("Its silhouettes", views, (component + 0.5) / len(SILHOUETTE.components))


def _depth_gradients(shape: Shape, component: int, name: str) -> DescriptorInput:
    edges = _edges(shape)
    cells = (len(SIDES), 4, 4)
    cell = np.unravel_index(component, (*cells, 8))
    return DescriptorInput(_EDGES, edges, cell_mask(edges.shape, cells, cell))


def _all_edges(shape: Shape, component: int, name: str) -> DescriptorInput:
    return DescriptorInput(_EDGES, _edges(shape))


def _points(shape: Shape, chosen: BoolArray | None = None) -> DescriptorInput:
    """Draw the surface's points along z, y and x, and mark the `chosen` even behind others."""
    pixels = np.floor((shape.points / REACH + 1) * _PIXELS / 2).astype(int)
    inside = ((pixels >= 0) & (pixels < _PIXELS)).all(axis=1)
    x, y, z = pixels[inside].T
    counts = np.zeros((3, _PIXELS, _PIXELS))
    place = np.zeros(counts.shape, bool)
    for view, (up, right) in enumerate(((y, x), (z, x), (y, z))):
        np.add.at(counts[view], (-1 - up, right), 1)
        if chosen is not None:
            place[view, -1 - up[chosen[inside]], right[chosen[inside]]] = True
    shown = 1 - 0.8 * np.log1p(counts) / np.log1p(counts.max() or 1)
    return DescriptorInput("Its surface, along each axis", shown, None if chosen is None else place)


def _bins(values: FloatArray, count: int, low: float, high: float) -> FloatArray:
    return np.clip((values - low) * count // (high - low), 0, count - 1)


def _surface(shape: Shape, component: int, name: str) -> DescriptorInput:
    return _points(shape)


def _shells(shape: Shape, component: int, name: str) -> DescriptorInput:
    return _points(shape, _bins(shape.radii, SHELL_COUNT, 0, RADIUS_REACH) == component)


def _shell_harmonics(shape: Shape, component: int, name: str) -> DescriptorInput:
    return _points(shape, _bins(shape.radii, SHELLS, 0, SHELL_REACH) == component // DEGREES)


def _cords(shape: Shape, component: int, name: str) -> DescriptorInput:
    axis, wanted = divmod(component, CORD_BINS)
    if axis == 3:
        return _points(shape, _bins(shape.radii, CORD_BINS, 0, RADIUS_REACH) == wanted)
    cosines = np.abs(shape.points[:, axis]) / np.maximum(shape.radii, 1e-9)
    return _points(shape, _bins(np.arccos(cosines.clip(0, 1)), CORD_BINS, 0, np.pi / 2) == wanted)


def _in_cell(values: FloatArray, cells: int, reach: float, component: int) -> BoolArray:
    cell = np.unravel_index(component, (cells,) * 3)
    return (_bins(values, cells, -reach, reach) == cell).all(axis=1)


def _voxel(shape: Shape, component: int, name: str) -> DescriptorInput:
    return _points(shape, _in_cell(shape.points, VOXEL_CELLS, VOXEL_REACH, component))


def _egi(shape: Shape, component: int, name: str) -> DescriptorInput:
    return _points(shape, _in_cell(np.abs(shape.normals) - 0.5, EGI_CELLS, EGI_REACH, component))


INPUTS: dict[str, ShowInput] = {
    "depth": _depth,
    "silhouette": _silhouette,
    "depth-gradients": _depth_gradients,
    "shells": _shells,
    "shell-harmonics": _shell_harmonics,
    "cords": _cords,
    "voxel": _voxel,
    "egi": _egi,
    **dict.fromkeys(("pooled-views", "edge-pairs"), _all_edges),
    **dict.fromkeys(("pooled-surflets", "sprh", "sprh-unsigned", "voxel-fourier"), _surface),
    **dict.fromkeys(("ray", "moments", "d2", "a3"), _surface),
}
