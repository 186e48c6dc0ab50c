"""The lattice of a map."""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray, IntArray
from ...errors import ShapescopeError
from ...lazy import cached_property

MAX_CELLS = 10_000
_CELL_RADIUS = 0.71  # just over the distance from a square cell's centre to its corner


@dataclass(frozen=True)
class Grid:
    """A map's `columns` and `rows` of cells, which are numbered row by row.

    In a `hexagonal` grid, odd rows lie half a cell to the right.
    """

    columns: int = 12
    rows: int = 9
    hexagonal: bool = False

    def __post_init__(self) -> None:
        if min(self.columns, self.rows) < 1 or not 2 <= self.size <= MAX_CELLS:
            raise ShapescopeError(f"A map needs 2 to {MAX_CELLS:,} cells; choose another size.")

    @property
    def size(self) -> int:
        return self.columns * self.rows

    @property
    def row_height(self) -> float:
        return 3**0.5 / 2 if self.hexagonal else 1.0

    @cached_property
    def positions(self) -> FloatArray:
        """Return the cell centres (size, 2); adjacent ones are 1 apart."""
        row, column = np.divmod(np.arange(self.size), self.columns)
        return np.stack([column + self.hexagonal * (row % 2) / 2, row * self.row_height], axis=1)

    @cached_property
    def edges(self) -> IntArray:
        """Return the pairs of adjacent cells (E, 2)."""
        cell = np.arange(self.size)
        steps = {1, self.columns - 1, self.columns, self.columns + 1} - {0}
        pairs = np.concatenate([np.stack([cell[:-s], cell[s:]], axis=1) for s in sorted(steps)])
        return pairs[self.distances(*pairs.T) < 1.01]

    def distances(self, first: IntArray, second: IntArray) -> FloatArray:
        return np.linalg.norm(self.positions[first] - self.positions[second], axis=-1)

    def cell_at(self, x: float, y: float) -> int | None:
        distances = np.linalg.norm(self.positions - [x, y], axis=1)
        return int(distances.argmin()) if distances.min() < _CELL_RADIUS else None

    def cells_in(self, left: float, top: float, right: float, bottom: float) -> IntArray:
        """Return the cells whose centres lie in the box, or else the one under its middle."""
        inside = ((self.positions >= [left, top]) & (self.positions <= [right, bottom])).all(axis=1)
        middle = self.cell_at((left + right) / 2, (top + bottom) / 2)
        return np.flatnonzero(inside) if inside.any() or middle is None else np.array([middle])

    def symmetries(self) -> list[IntArray]:
        """Return a permutation of the cells for each flip or rotation that preserves the grid."""
        centred = self.positions - (self.positions.max(axis=0) / 2)
        keys = np.round(centred, 3) @ [1, 1j]
        found: list[IntArray] = []
        for moved in (keys, keys.conj(), -keys, -keys.conj()):
            for image in (moved, 1j * moved):
                if np.array_equal(np.sort(image), np.sort(keys)):
                    found.append(np.argsort(keys)[np.argsort(np.argsort(image))])
        return found


def suggested_grid(items: int, hexagonal: bool = False) -> Grid:
    """Return a grid that suits a number of `items`, with square or `hexagonal` cells.

    It has about 3.6 sqrt(N) cells in the ratio 4:3, which is the paper's 12 x 9 for 900 items.
    """
    rows = int(np.clip(round((2.7 * items**0.5) ** 0.5), 2, 24))
    return Grid(round(rows * 4 / 3), rows, hexagonal)
