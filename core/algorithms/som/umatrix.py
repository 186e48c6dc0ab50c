"""Distances between adjacent prototypes (Schreck, Keim and Panse, section 3)."""

import numpy as np

from ...arrays import FloatArray
from .grid import Grid


def edge_distances(grid: Grid, prototypes: FloatArray) -> FloatArray:
    """Return the L1 distance between the prototypes at the ends of each edge of the grid."""
    first, second = grid.edges.T
    return np.abs(prototypes[first] - prototypes[second]).sum(axis=1, dtype=np.float64)


def u_matrix(grid: Grid, distances: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return positions (P, 2) on a lattice of half the grid's spacing, and the distance at each.

    The midpoint of an edge has that edge's distance, a cell has the mean of its edges, and the
    corner between four square cells has the mean of theirs.
    """
    ends = grid.edges.ravel()
    at_cells = np.bincount(ends, distances.repeat(2)) / np.bincount(ends)
    positions = [grid.positions, grid.positions[grid.edges].mean(axis=1)]
    values = [at_cells, distances]
    if not grid.hexagonal:
        table = at_cells.reshape(grid.rows, grid.columns)
        positions.append(grid.positions.reshape(*table.shape, 2)[:-1, :-1].reshape(-1, 2) + 0.5)
        sums = table[1:, 1:] + table[1:, :-1] + table[:-1, 1:] + table[:-1, :-1]
        values.append(sums.ravel() / 4)
    return np.concatenate(positions), np.concatenate(values)
