"""Euclidean neighbour lists: exact for modest collections, from an index for large ones."""

import numpy as np

from ...arrays import FloatArray, IntArray, blocks, sample_rows
from ...kernels import kernel
from ...parallel import spread
from ...progress import SILENT, Progress
from .pairwise import distances, smallest

EXACT_LIMIT = 5000
_LIST_SIZE = 200
_SHARES = 16  # of the rows, one for a thread: more use more cores, but make smaller products
_PROBES = 14  # lists searched for each row: more miss fewer neighbours, but take longer


def squared_distances(queries: FloatArray, points: FloatArray) -> FloatArray:
    """Return squared Euclidean distances by one matrix product. Centre the rows first."""
    squares = queries @ points.T
    squares *= -2
    squares += np.einsum("ij,ij->i", queries, queries)[:, None]
    squares += np.einsum("ij,ij->i", points, points)
    return np.maximum(squares, 0, out=squares)


def nearest(points: FloatArray, count: int, progress: Progress = SILENT) -> IntArray:
    """Return each row's `count` nearest other rows, nearest first; fewer if there are few rows."""
    count, points = min(count, len(points) - 1), points - points.mean(axis=0)
    found = np.empty((len(points), count), np.int64)

    def fill(block: slice) -> None:
        squares = squared_distances(points[block], points)
        np.fill_diagonal(squares[:, block], np.inf)
        found[block] = smallest(squares, count)

    spread(fill, blocks(len(points), max(8000, len(points))), progress)
    return found


def approximate_nearest(points: FloatArray, count: int, progress: Progress = SILENT) -> IntArray:
    """Approximate `nearest` by inverted lists: each row searches only its nearest clusters.

    All the rows that probe one list meet its members in one matrix product.
    """
    if len(points) <= EXACT_LIMIT:
        return nearest(points, count, progress)
    size, width = points.shape
    centres = cluster_centres(points, size // _LIST_SIZE, progress.part(0, 0.1))
    probes = nearest_centres(points, centres, _PROBES, progress.part(0.1, 0.2))
    members = _rows_by_list(probes[:, :1], len(centres))
    found = np.full((size, count), -1, np.int64)
    best = np.full((size, count), np.inf, centres.dtype)

    def search(rows: IntArray) -> None:
        for centre, own, places in zip(centres, members, _rows_by_list(probes[rows], len(centres))):
            probing = rows[places]
            for part in blocks(len(own) if len(probing) else 0, width):
                candidates = points[own[part]] - centre
                for block in blocks(len(probing), max(width, len(candidates))):
                    progress.check()
                    queries = points[probing[block]]
                    queries -= centre
                    squares = squared_distances(queries, candidates)
                    _keep_nearest(squares, probing[block], own[part], best, found)

    # The rows of a list probe much the same lists, so they stay together.
    spread(search, np.array_split(np.concatenate(members), _SHARES), progress.part(0.2, 1))
    short = np.flatnonzero(found[:, -1] < 0)
    for block in blocks(len(short), size):
        progress.check()
        exact = distances(points[short[block]], points, "l2")
        exact[np.arange(len(exact)), short[block]] = np.inf
        found[short[block]] = smallest(exact, count)
    return found


def cluster_centres(points: FloatArray, count: int, progress: Progress) -> FloatArray:
    """Return `count` centres from a few rounds of k-means on a sample."""
    sample = points[sample_rows(len(points), 40 * count)]
    centres = sample[sample_rows(len(sample), count, seed=1)].copy()
    for _ in progress.over(range(6)):
        clusters = nearest_centres(sample, centres, 1, SILENT)
        for number, rows in enumerate(_rows_by_list(clusters, count)):
            if len(rows):
                centres[number] = sample[rows].mean(axis=0)
    return centres


def nearest_centres(
    points: FloatArray, centres: FloatArray, count: int, progress: Progress
) -> IntArray:
    middle = centres.mean(axis=0)
    centres = centres - middle

    def nearest_in(block: slice) -> IntArray:
        squares = squared_distances(points[block] - middle, centres)
        return squares.argmin(axis=1)[:, None] if count == 1 else smallest(squares, count)

    return np.vstack(spread(nearest_in, blocks(len(points), sum(centres.shape)), progress))


def _rows_by_list(lists: IntArray, count: int) -> list[IntArray]:
    """Return, for each of `count` lists, the rows of `lists` (N, K) that name it, ascending."""
    rows = np.argsort(lists.ravel(), kind="stable") // lists.shape[1]
    return np.split(rows, np.cumsum(np.bincount(lists.ravel(), minlength=count))[:-1])


@kernel()
def _keep_nearest(
    squares: FloatArray, rows: IntArray, columns: IntArray, best: FloatArray, found: IntArray
) -> None:
    """Insert the distances from `rows` to `columns` into each row's sorted `best` and `found`."""
    last = best.shape[1] - 1
    for i, row in enumerate(rows):
        worst = best[row, last]
        for j in range(len(columns)):
            square = squares[i, j]
            if square < worst and columns[j] != row:
                place = last
                while place > 0 and best[row, place - 1] > square:
                    best[row, place] = best[row, place - 1]
                    found[row, place] = found[row, place - 1]
                    place -= 1
                best[row, place] = square
                found[row, place] = columns[j]
                worst = best[row, last]


def shared_share(first: IntArray, second: IntArray) -> FloatArray:
    """Return, for each row, the share of its neighbours in `first` that are also in `second`."""
    return (first[:, :, None] == second[:, None, :]).any(axis=2).mean(axis=1)
