"""What each descriptor sees of a photo: a small square copy, or its edges, in a grid of cells."""

import numpy as np

from ....arrays import FloatArray
from ...inputs import DescriptorInput, ShowInput, cell_mask
from ..picture import Picture
from .colour import LEVELS, lab


def _in_grid(about: str, picture: FloatArray, cells: int, row: int, column: int) -> DescriptorInput:
    place = cell_mask(picture.shape[:2], (cells, cells), (row, column))
    return DescriptorInput(f"{about} at {len(picture)} pixels", picture[None], place[None])


def _edges(picture: Picture, size: int) -> FloatArray:
    strengths = np.hypot(*np.gradient(picture.grey(size)))
    return 1 - strengths / (strengths.max() or 1)


def _pooled_edges(picture: Picture, component: int, name: str) -> DescriptorInput:
    scale, row, column, _ = map(int, np.unravel_index(component, (2, 4, 4, 48)))
    return _in_grid("Its edges", _edges(picture, (56, 96)[scale]), 4, row, column)


def _hog(picture: Picture, component: int, name: str) -> DescriptorInput:
    top, left, row, column, _ = map(int, np.unravel_index(component, (5, 5, 2, 2, 9)))
    return _in_grid("Its edges", _edges(picture, 72), 6, top + row, left + column)


def _gist(picture: Picture, component: int, name: str) -> DescriptorInput:
    return _in_grid("In grey", picture.grey(48), 4, *divmod(component % 16, 4))


def _lbp(picture: Picture, component: int, name: str) -> DescriptorInput:
    return _in_grid("In grey", picture.grey(48), 2, *divmod(component // 59, 2))


def _layout(picture: Picture, component: int, name: str) -> DescriptorInput:
    return _in_grid("Its colours", picture.rgb(8), 8, *divmod(component // 3, 8))


def _colour_moments(picture: Picture, component: int, name: str) -> DescriptorInput:
    return _in_grid("Its colours", picture.rgb(32), 4, *divmod(component // 3 % 16, 4))


def _colours(picture: Picture, component: int, name: str) -> DescriptorInput:
    """Mark the pixels whose colour falls into the component's bin."""
    channels = np.moveaxis(picture.shared(lab, 32), 2, 0)
    nearest = [np.abs(own[..., None] - levels).argmin(2) for own, levels in zip(channels, LEVELS)]
    place = np.ravel_multi_index(nearest, [len(levels) for levels in LEVELS]) == component
    return DescriptorInput("Its colours at 32 pixels", picture.rgb(32)[None], place[None])


INPUTS: dict[str, ShowInput] = {
    "pooled-edges": _pooled_edges,
    "hog": _hog,
    "gist": _gist,
    "lbp": _lbp,
    "layout": _layout,
    "colour-moments": _colour_moments,
    "colours": _colours,
}
