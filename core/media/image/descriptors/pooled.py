"""Small patterns of edges, matched against fixed random templates and pooled over a soft grid.

It is one layer of a convolutional network over HOG's cells, which needs no training.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....arrays import FloatArray, unit_rows
from ...extractor import centred_tunable, names
from ...settings import Setting
from ..picture import Picture

_DIRECTIONS = 8
_CELL, _WINDOW = 4, 4  # pixels across a cell, and cells across a window
_SIZES = (56, 96)
_MIN_RESPONSE = 0.6  # higher keeps fewer, more specific matches
_CONTRAST_FLOOR = 1.0  # higher mutes noise in a plain sky, and faint outlines with it
_POOLING_SIGMA = 0.45  # in grid cells: wider tolerates shifts, but blurs the layout


def _edge_cells(grey: FloatArray) -> FloatArray:
    """Return each cell's soft histogram of gradient directions (n, n, 8), square-rooted."""
    down, across = np.gradient(grey)
    strength = np.hypot(down, across)
    place = np.arctan2(down, across) * (_DIRECTIONS / np.pi) + _DIRECTIONS
    lower = place.astype(int)
    count = len(grey) // _CELL
    lines = np.arange(len(grey)) // _CELL
    cells = (lines[:, None] * count + lines) * _DIRECTIONS
    sums = np.zeros(count**2 * _DIRECTIONS)
    for bins, share in ((lower, 1 - place + lower), (lower + 1, place - lower)):
        weights = (strength * share).ravel()
        sums += np.bincount((cells + bins % _DIRECTIONS).ravel(), weights, len(sums))
    return np.sqrt(np.maximum(sums, 0), dtype=np.float32).reshape(count, count, _DIRECTIONS)


@cache
def _templates(count: int, seed: int) -> FloatArray:
    """Return random templates that respond little to even strength or slow change."""
    # RandomState's stream is frozen, so saved vectors stay comparable across NumPy versions.
    noise = np.random.RandomState(seed).standard_normal((count, _DIRECTIONS, _WINDOW, _WINDOW))
    noise -= 0.7 * noise.mean(axis=1, keepdims=True)
    noise -= 0.4 * noise.mean(axis=(2, 3), keepdims=True)
    flat = noise.reshape(count, -1)
    return unit_rows(flat - flat.mean(axis=1, keepdims=True)).astype(np.float32)


@cache
def _soft_grid(count: int, cells: int) -> FloatArray:
    """Return the weight (cells², count²) of each window in each cell of the pooling grid."""
    places = (np.arange(count) + 0.5) / count * cells - 0.5
    weights = np.exp(-np.square(places - np.arange(cells)[:, None]) / (2 * _POOLING_SIGMA**2))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.kron(weights, weights).astype(np.float32)


def _responses(picture: Picture, size: int, cells: int, count: int) -> FloatArray:
    windows = sliding_window_view(_edge_cells(picture.grey(size)), (_WINDOW, _WINDOW), (0, 1))
    patterns = windows.reshape(len(windows) ** 2, -1)
    scales = np.sqrt(
        patterns.shape[1] / (np.square(patterns).sum(axis=1, keepdims=True) + _CONTRAST_FLOOR)
    )
    matches = np.maximum(scales * patterns @ _templates(count, size).T - _MIN_RESPONSE, 0)
    return np.sqrt(_soft_grid(len(windows), cells) @ matches)


def _pooled_edges(picture: Picture, cells: int, patterns: int) -> FloatArray:
    return np.stack([_responses(picture, size, cells, patterns) for size in _SIZES])


POOLED_EDGES = centred_tunable(
    "pooled-edges",
    "Which small patterns of edges lie where, at two scales.",
    _pooled_edges,
    lambda cells, patterns: names(
        "{} px, row {}, column {}, template {}", _SIZES, cells, cells, patterns
    ),
    Setting("cells", 4, (1, 2, 3, 5, 6), (1, 11), "Cells along each side of the grid."),
    Setting("patterns", 48, (6, 12, 24, 96, 192), (1, 1024), "Templates at each scale."),
)
