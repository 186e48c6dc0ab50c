"""Regions of a map: connected cells that share a value, or have similar prototypes."""

import numpy as np

from ...arrays import FloatArray, IntArray
from .grid import Grid
from .training import Som


def commonest(som: Som, codes: IntArray) -> tuple[IntArray, FloatArray]:
    """Return each cell's commonest code (or -1) and its share. Items with code -1 are ignored."""
    known, span = codes >= 0, int(codes.max(initial=0)) + 1
    pairs, counts = np.unique(som.cells[known] * span + codes[known], return_counts=True)
    order = np.argsort(counts, kind="stable")
    cells, values = np.divmod(pairs[order], span)
    leading, shares = np.full(som.grid.size, -1), np.zeros(som.grid.size)
    last = len(cells) - 1 - np.unique(cells[::-1], return_index=True)[1]
    leading[cells[last]], shares[cells[last]] = values[last], counts[order][last]
    return leading, shares / np.maximum(np.bincount(som.cells[known], minlength=len(shares)), 1)


def pieces(grid: Grid, codes: IntArray) -> list[IntArray]:
    """Return the cells of each connected region with one code, other than -1."""
    from scipy.sparse import coo_array, csgraph

    first, second = grid.edges[codes[grid.edges[:, 0]] == codes[grid.edges[:, 1]]].T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(grid.size, grid.size))
    parts = csgraph.connected_components(graph, directed=False)[1]
    return [np.flatnonzero(parts == part) for part in np.unique(parts[codes >= 0])]


def valleys(som: Som, count: int) -> IntArray:
    """Return each cell's region among `count`, by Ward's clustering of adjacent prototypes."""
    from scipy.sparse import coo_array
    from sklearn.cluster import AgglomerativeClustering

    grid = som.grid
    adjacent = coo_array((np.ones(len(grid.edges)), tuple(grid.edges.T)), (grid.size, grid.size))
    clustering = AgglomerativeClustering(min(count, grid.size), connectivity=adjacent.tocsr())
    return clustering.fit_predict(som.prototypes)


def cell_shape(grid: Grid) -> FloatArray:
    """Return the corners of a square or a hexagon around its centre."""
    sides = 6 if grid.hexagonal else 4
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.column_stack([np.cos(angles), np.sin(angles)]) * 0.5 / np.cos(np.pi / sides)


def outline(grid: Grid, cells: IntArray) -> FloatArray:
    """Return the sides (S, 2, 2) of `cells` that no two of them share."""
    corners = cell_shape(grid)
    sides = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    sides = (grid.positions[cells, None, None] + sides).reshape(-1, 2, 2)
    middles = np.round(sides.mean(axis=1), 3) @ [1, 1j]
    _, first, counts = np.unique(middles, return_index=True, return_counts=True)
    return sides[first[counts == 1]]
