"""Training self-organizing maps (Kohonen)."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import FloatArray, IntArray, blocks, sample_rows
from ...errors import ShapescopeError
from ...kernels import kernel
from ...progress import SILENT, Progress
from ..distances.axes import principal_axes
from ..distances.clusters import cluster_sums
from ..distances.neighbours import squared_distances
from ..distances.pairwise import frozen, smallest
from .grid import Grid

TRAINERS = ("batch", "sequential")
TRAINING_ROWS = 10_000
EPOCHS = 20
FINAL_RADIUS = 0.8  # in cells: wider gives a smoother map, narrower a lower quantisation error
_REDUCED_AXES = 32
_EXACT_EPOCHS = 2


@dataclass(frozen=True, eq=False)
class Som:
    """A trained map: its `prototypes` (cells, D), each item's cell, and its two error measures."""

    grid: Grid
    prototypes: FloatArray
    cells: IntArray
    quantisation_error: float
    topographic_error: float

    @property
    def hits(self) -> IntArray:
        return np.bincount(self.cells, minlength=self.grid.size)


class Training:
    """Holds centred and reduced rows, so that several maps can be trained on them."""

    def __init__(self, points: FloatArray) -> None:
        limit = min(TRAINING_ROWS, max(500, 50_000_000 // points.shape[1]))
        sample = points if len(points) <= limit else points[sample_rows(len(points), limit)]
        self.mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.centred = sample - self.mean
        # While the neighbourhood is wide, only the leading axes decide which prototype wins.
        self.reduced = self.centred
        if points.shape[1] > 3 * _REDUCED_AXES:
            rows = self.centred[sample_rows(len(sample), 1000)]
            axes = principal_axes(rows, _REDUCED_AXES, passes=1)[0]
            self.reduced = self.centred @ axes if axes.size else self.centred

    def prototypes(
        self, grid: Grid, seed: int = 0, trainer: str = "batch", progress: Progress = SILENT
    ) -> FloatArray:
        if trainer not in TRAINERS:
            choices = " or ".join(TRAINERS)
            raise ShapescopeError(f"There is no trainer '{trainer}'; choose {choices}.")
        train = self._batch if trainer == "batch" else self._sequential
        return train(grid, seed, progress) + self.mean

    def _batch(self, grid: Grid, seed: int, progress: Progress) -> FloatArray:
        rng = np.random.default_rng(seed)
        prototypes = self.reduced[rng.integers(len(self.reduced), size=grid.size)]
        radii = np.geomspace(max(grid.columns, grid.rows) / 2, FINAL_RADIUS, EPOCHS)
        rows = self.reduced
        for epoch in progress.over(range(EPOCHS)):
            cells = winners(rows, prototypes, progress.quiet())
            rows = self.centred if epoch >= EPOCHS - 1 - _EXACT_EPOCHS else self.reduced
            sums = smoothed(cluster_sums(frozen(rows), cells, grid.size), grid, radii[epoch])
            hits = np.bincount(cells, minlength=grid.size).astype(np.float32)[:, None]
            prototypes = sums / smoothed(hits, grid, radii[epoch])
        return prototypes

    def _sequential(self, grid: Grid, seed: int, progress: Progress) -> FloatArray:
        from minisom import MiniSom

        som = MiniSom(
            grid.columns,
            grid.rows,
            self.centred.shape[1],
            sigma=max(grid.columns, grid.rows, 4) / 2,
            topology="hexagonal" if grid.hexagonal else "rectangular",
            sigma_decay_function="inverse_decay_to_one",
            decay_function="linear_decay_to_zero",
            random_seed=seed,
        )
        som.random_weights_init(self.centred)
        steps = max(5000, 10 * grid.size)
        order = np.random.default_rng(seed).integers(len(self.centred), size=steps)
        for step in progress.over(range(steps)):
            row = self.centred[order[step]]
            som.update(row, som.winner(row), step, steps)
        weights = som.get_weights().transpose(1, 0, 2)
        if grid.hexagonal:  # MiniSom counts the shifted rows from the other end
            x = som.get_euclidean_coordinates()[0]
            weights = weights if x[0, min(1, grid.rows - 1)] >= x[0, 0] else weights[:, ::-1]
        return weights.reshape(grid.size, -1).astype(np.float32)


def smoothed(values: FloatArray, grid: Grid, radius: float) -> FloatArray:
    """Return Gaussian-weighted sums over the grid, computed along rows and then columns."""

    def gaussian(count: int, step: float = 1.0, shift: float = 0.0) -> FloatArray:
        offsets = np.subtract.outer(np.arange(count), np.arange(count)) * step + shift
        # The floor keeps far cells defined, and the products clear of slow denormal numbers.
        return np.exp(np.maximum(-0.5 * (offsets / radius) ** 2, -30), dtype=np.float32)

    table, down = values.reshape(grid.rows, grid.columns, -1), gaussian(grid.rows, grid.row_height)
    odd = np.arange(grid.rows) % 2 * grid.hexagonal
    total = 0
    for shift in (-1, 0, 1) if grid.hexagonal else (0,):
        across = gaussian(grid.columns, shift=shift / 2) @ table
        weights = down * (np.subtract.outer(odd, odd) == shift)
        total = total + weights @ across.reshape(grid.rows, -1)
    return np.reshape(total, values.shape)


def winners(rows: FloatArray, prototypes: FloatArray, progress: Progress = SILENT) -> IntArray:
    """Return the nearest prototype to each row, in Euclidean distance."""
    halves = np.einsum("ij,ij->i", prototypes, prototypes) / 2
    parts = blocks(len(rows), 4 * len(prototypes), progress)
    return np.concatenate([_best(rows[block] @ prototypes.T, halves) for block in parts])


@kernel()
def _best(products: FloatArray, halves: FloatArray) -> IntArray:
    """Return the argmax of each row of `products - halves`, by integer maxima, which vectorise."""
    best = np.empty(len(products), np.int64)
    for row in range(len(products)):
        top = np.int64(-(2**63))
        for cell in range(len(halves)):
            bits = np.int64(np.float32(products[row, cell] - halves[cell]).view(np.int32))
            top = max(top, (bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32 | (0xFFFFFF - cell))
        best[row] = 0xFFFFFF - (top & 0xFFFFFF)
    return best


def place(
    points: FloatArray, grid: Grid, prototypes: FloatArray, progress: Progress = SILENT
) -> Som:
    """Put every item on the map.

    The quantisation error is the mean distance to the winning prototype. The topographic error is
    the share of items whose two nearest prototypes do not touch, not even at a corner.
    """
    mean = prototypes.mean(axis=0)
    centred, pairs, total = prototypes - mean, [], 0.0
    for block in blocks(len(points), max(grid.size, points.shape[1]), progress):
        squares = squared_distances(points[block] - mean, centred)
        pairs.append(smallest(squares, 2))
        total += np.sqrt(np.take_along_axis(squares, pairs[-1][:, :1], axis=1)).sum(dtype=float)
    first, second = np.concatenate(pairs).T
    topographic_error = float((grid.distances(first, second) > 1.5).mean())
    return Som(grid, prototypes, first, total / len(points), topographic_error)


def align(som: Som, rows: IntArray, targets: FloatArray) -> Som:
    """Return the flip of `som` that brings its items `rows` nearest to the positions `targets`."""
    flips, cells = som.grid.symmetries(), som.cells[rows]
    errors = [np.square(som.grid.positions[flip[cells]] - targets).sum() for flip in flips]
    flip = flips[np.argmin(errors)]
    return replace(som, prototypes=som.prototypes[np.argsort(flip)], cells=flip[som.cells])
