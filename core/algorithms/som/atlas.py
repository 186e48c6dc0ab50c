"""The position of every item on a map, and the tiles that represent them at each zoom."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray, blocks
from ...progress import SILENT, Progress
from .grid import Grid
from .training import Som

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Tiles(NamedTuple):
    """Squares with these `centres` (T, 2) and `sides`, each of which shows one of the `items`."""

    items: IntArray
    centres: FloatArray
    sides: FloatArray

    def only(self, wanted: BoolArray) -> "Tiles":
        return Tiles(self.items[wanted], self.centres[wanted], self.sides[wanted])


@dataclass(frozen=True, eq=False)
class Atlas:
    """Each cell's items fill a square lattice, each item towards the cells that it resembles.

    `members` lists each cell's items, nearest to the prototype first. `places` is (N, 2).
    """

    som: Som
    members: list[IntArray]
    places: FloatArray
    _cache: dict[tuple[int, int], Tiles] = field(default_factory=dict)

    @property
    def box(self) -> Box:
        right, bottom = self.som.grid.positions.max(axis=0) + 0.5
        return -0.5, -0.5, float(right), float(bottom)

    @property
    def finest(self) -> int:
        """Return the largest number of items that lie side by side in one cell."""
        return max(_lattice_width(len(items)) for items in self.members)

    def tiles(self, side: float, box: Box | None = None) -> Tiles:
        """Return the tiles within `box`, each at least `side` cells wide."""
        positions = self.som.grid.positions
        if side > 1:
            return self._block_tiles(int(np.ceil(side)))
        left, top, right, bottom = box or self.box
        low, high = (left - 0.5, top - 0.5), (right + 0.5, bottom + 0.5)
        cells = np.flatnonzero(((positions > low) & (positions < high)).all(axis=1))
        found = [self._cell_tiles(cell, int(1 / side)) for cell in cells.tolist() or [0]]
        items, centres, sides = map(np.concatenate, zip(*found))
        reach = sides[:, None] / 2
        visible = ((centres + reach > (left, top)) & (centres - reach < (right, bottom))).all(
            axis=1
        )
        return Tiles(items, centres, sides).only(visible)

    def _cell_tiles(self, cell: int, across: int) -> Tiles:
        items, grid = self.members[cell], self.som.grid
        across = min(across, _lattice_width(len(items)))
        if (cell, across) not in self._cache:
            side, corner = grid.row_height / across, grid.positions[cell] - grid.row_height / 2
            slots = ((self.places[items] - corner) / side).astype(int)
            first = np.unique(slots @ [1, across], return_index=True)[1]
            centres = corner + (slots[first] + 0.5) * side
            self._cache[cell, across] = Tiles(items[first], centres, np.full(len(first), side))
        return self._cache[cell, across]

    def _block_tiles(self, across: int) -> Tiles:
        """Return a tile for each block of cells: the most typical item of its fullest cell."""
        grid, hits = self.som.grid, self.som.hits
        cells = np.argsort(-hits, kind="stable")[: np.count_nonzero(hits)]
        counts = np.maximum([grid.columns // across, grid.rows // across], 1)
        pitch = (np.array(self.box[2:]) + 0.5) / counts
        slots = ((grid.positions[cells] + 0.5) / pitch).astype(int)
        first = np.unique(slots @ [1, counts[0]], return_index=True)[1]
        items = np.array([self.members[cell][0] for cell in cells[first]])
        return Tiles(items, (slots[first] + 0.5) * pitch - 0.5, np.full(len(first), pitch.min()))


def _lattice_width(count: int) -> int:
    return max(1, int(np.ceil(np.sqrt(count))))


def make_atlas(som: Som, points: FloatArray, progress: Progress = SILENT) -> Atlas:
    """Lay out `points`, which must be the rows that `som` has placed."""
    grid = som.grid
    places = np.empty((len(points), 2))
    members: list[IntArray] = []
    by_cell = np.split(np.argsort(som.cells, kind="stable"), np.cumsum(som.hits)[:-1])
    for cell, items in enumerate(progress.over(by_cell)):
        squares, shifts = np.empty(len(items)), np.empty((len(items), 2))
        tangents = _tangents(grid, som.prototypes, cell)
        for block in blocks(len(items), points.shape[1]):
            offsets = points[items[block]] - som.prototypes[cell]
            squares[block] = np.einsum("ij,ij->i", offsets, offsets)
            shifts[block] = offsets @ tangents
        places[items] = grid.positions[cell] + grid.row_height * _lattice(shifts)
        members.append(items[np.argsort(squares, kind="stable")])
    return Atlas(som, members, places)


def _tangents(grid: Grid, prototypes: FloatArray, cell: int) -> FloatArray:
    """Return how the prototypes change (D, 2) to the right of `cell`, and downwards."""
    others = grid.edges[(grid.edges == cell).any(axis=1)].ravel()
    steps = grid.positions[others] - grid.positions[cell]
    return (prototypes[others] - prototypes[cell]).T @ steps.astype(np.float32)


def _lattice(shifts: FloatArray) -> FloatArray:
    """Return distinct lattice positions from -0.5 to 0.5, sorted into rows by y and then by x."""
    across = _lattice_width(len(shifts))
    down = max(1, int(np.ceil(len(shifts) / across)))
    slots = np.empty(shifts.shape)
    for line, items in enumerate(np.array_split(np.argsort(shifts[:, 1], kind="stable"), down)):
        ordered = items[np.argsort(shifts[items, 0], kind="stable")]
        slots[ordered, 0] = np.arange(len(items)) + (across - len(items)) // 2
        slots[ordered, 1] = line
    return (slots + 0.5) / across - 0.5
