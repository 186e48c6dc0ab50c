"""All of a space's component planes in groups, laid out to fill a view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...algorithms.som.planes import plane_groups, plane_order
from ...algorithms.som.training import Som
from ...arrays import BoolArray, ByteArray, IntArray
from ..charts.chart import Axis, Chart, Raster
from ..tokens import GAP
from .plane_charts import MAX_PLANE_PIXELS, plane_colours

GROUPINGS = {"Like planes": "similarity", "In their order": "index", "By variance": "variance"}
MOST_GROUPS = 24  # each takes one search of all queries to cost
HEADING = 2 * GAP
_LEAST_WIDTH = 11 * GAP  # of a block, whose heading has a title and a cost
_RANGES = 16
_REMOVED_ALPHA = 100


class Group(NamedTuple):
    title: str
    members: IntArray


def _groups(som: Som, names: Sequence[str], flat: BoolArray, grouping: str) -> list[Group]:
    names = [f"Component {name}" if name.isdecimal() else name for name in names]
    if len(names) <= MOST_GROUPS:
        order = plane_order(som.prototypes, grouping)
        return [Group(names[each], np.array([each])) for each in order]
    if grouping != "similarity":
        order = plane_order(som.prototypes, grouping)
        ranges = np.array_split(np.arange(len(order)), min(_RANGES, len(order) // 2))
        return [Group(f"{each[0] + 1}–{each[-1] + 1}", order[each]) for each in ranges]
    varied = np.flatnonzero(~flat)
    found = plane_groups(som.prototypes[:, varied], MOST_GROUPS - 2) if len(varied) else []
    alike = [varied[places] for places in found]
    groups = [Group(f"{len(g):,} planes" if len(g) > 1 else names[g[0]], g) for g in alike]
    faint = np.setdiff1d(varied, [each for group in alike for each in group])
    rest = {"faint": faint, "flat": np.flatnonzero(flat)}
    return groups + [Group(f"{len(g):,} {word}", g) for word, g in rest.items() if len(g)]


@dataclass(frozen=True, eq=False)
class Tiles:
    """Each component's plane in its `colours` and its `greys` (D, height, width, 4), in `groups`.

    A plane has a clear last row and column, which part it from the next.
    """

    colours: ByteArray
    greys: ByteArray
    groups: list[Group]


def plane_tiles(som: Som, names: Sequence[str], flat: BoolArray, grouping: str) -> Tiles:
    grid = som.grid
    step = int(np.ceil(np.sqrt(som.prototypes.size / MAX_PLANE_PIXELS)))
    planes = plane_colours(som.prototypes, np.arange(len(names)))
    planes = planes.reshape(-1, grid.rows, grid.columns, 4)[:, ::step, ::step]
    colours = np.pad(planes, ((0, 0), (0, 1), (0, 1), (0, 0)))
    greys = colours.copy()
    greys[..., :3] = colours[..., 1:2] // 3 * 2 + 70  # viridis grows lighter with its green
    greys[..., 3] = np.minimum(colours[..., 3], _REMOVED_ALPHA)
    return Tiles(colours, greys, _groups(som, names, flat, grouping))


class Block(NamedTuple):
    """Where a group's heading starts, its `width`, and how many planes stand `across` under it."""

    left: float
    top: float
    width: float
    across: int


def _shelved(
    sizes: list[int], down: int, pitch: list[float], width: float
) -> tuple[list[Block], float]:
    """Return blocks of up to `down` lines of planes, set like words in lines, and their height.

    A small block may fill the end of an earlier line.
    """
    ends, heights, placed, small = [0.0], [0.0], [], max(sizes) / 2
    for size in sizes:
        across = min(max(-(-size // down), math.ceil(_LEAST_WIDTH / pitch[0])), size)
        wide = max(across * pitch[0], _LEAST_WIDTH)
        if wide > width:
            return [], math.inf
        lines = range(0 if size < small else len(ends) - 1, len(ends))
        line = next((each for each in lines if ends[each] + wide <= width), len(ends))
        if line == len(ends):
            ends.append(0.0)
            heights.append(0.0)
        placed.append((ends[line], line, wide, across))
        ends[line] += wide + GAP
        heights[line] = max(heights[line], HEADING + -(-size // across) * pitch[1] + GAP // 2)
    tops = [0.0, *accumulate(heights)]
    blocks = [Block(round(x), round(tops[line]), wide, across) for x, line, wide, across in placed]
    return blocks, tops[-1] - GAP // 2


class Sheet:
    """The `tiles` as large as they fit into so many pixels, with `boxes` (D, 4) for the planes."""

    def __init__(self, tiles: Tiles, width: int, height: int) -> None:
        self.tiles, self.size = tiles, (max(width, 4 * _LEAST_WIDTH), max(height, 12 * HEADING))
        self._cells = np.array(tiles.colours.shape[2:0:-1], float)
        sizes = [len(group.members) for group in tiles.groups]
        lines = np.unique(np.geomspace(1, max(sizes), 24).round().astype(int)).tolist()
        self.scale, self.blocks = max(self._largest(sizes, down) for down in lines)
        pitch, self.boxes = self.scale * self._cells, np.zeros((len(tiles.colours), 4))
        for group, block in zip(tiles.groups, self.blocks):
            down, across = np.divmod(np.arange(len(group.members)), block.across)
            corners = np.column_stack([across, down]) * pitch + (block.left, block.top + HEADING)
            self.boxes[group.members] = np.hstack([corners, corners + pitch])

    def _largest(self, sizes: list[int], down: int) -> tuple[float, list[Block]]:
        """Return the most pixels for a cell, found by bisection, with their blocks."""
        (width, height), low, high = self.size, 0.0, self.size[0] / self._cells[0]
        fitting: list[Block] = []
        for _ in range(14):
            scale = (low + high) / 2
            blocks, needed = _shelved(sizes, down, (scale * self._cells).tolist(), width)
            if needed <= height:
                low, fitting = scale, blocks
            else:
                high = scale
        return low, fitting

    def components_in(self, left: float, top: float, right: float, bottom: float) -> IntArray:
        x0, y0, x1, y1 = self.boxes.T
        return np.flatnonzero((x1 > left) & (x0 <= right) & (y1 > top) & (y0 <= bottom))

    def heading_at(self, x: float, y: float) -> int | None:
        for number, (left, top, width, _) in enumerate(self.blocks):
            if left <= x < left + width and top <= y < top + HEADING:
                return number
        return None

    def chart(self, title: str, removed: BoolArray) -> Chart:
        """Return a picture for each group, in which the `removed` planes are grey."""
        tiles, layers = self.tiles, []
        for (_, members), (left, top, _, across) in zip(tiles.groups, self.blocks):
            down, shape = -(-len(members) // across), tiles.colours.shape[1:]
            planes = np.zeros((down * across, *shape), np.uint8)
            planes[: len(members)] = tiles.colours[members]
            planes[np.flatnonzero(removed[members])] = tiles.greys[members[removed[members]]]
            rgba = planes.reshape(down, across, *shape).swapaxes(1, 2)
            wide, high = self.scale * self._cells * (across, down)
            box = (left, top + HEADING, left + wide, top + HEADING + high)
            layers.append(Raster(rgba.reshape(down * shape[0], -1, 4), box))
        x, y = (Axis(limits=ends, shown=False) for ends in ((0, self.size[0]), (self.size[1], 0)))
        return Chart(title, layers, x, y, square=True)
