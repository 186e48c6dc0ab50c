"""Exact distances. Search, evaluation and export all use this one kernel, so they rank alike."""

import numpy as np

from ...arrays import FloatArray, IntArray
from ...errors import ShapescopeError
from ...kernels import kernel

METRICS = ("l1", "l2", "cosine")
HAMMING = "hamming"  # of a space that is stored as bits; no other can choose it


def check_metric(metric: str) -> str:
    if metric.lower() not in METRICS:
        raise ShapescopeError(f"There is no metric '{metric}'; choose {', '.join(METRICS)}.")
    return metric.lower()


def distances(queries: FloatArray, points: FloatArray, metric: str) -> FloatArray:
    """Float32 distances (Q, N). For `cosine`, rows must already have unit length, or be zero."""
    queries, points = frozen(queries), frozen(points)
    return _finish(_sums(queries, points, metric in ("l1", HAMMING)), queries, points, metric)


def pairwise(points: FloatArray, metric: str) -> FloatArray:
    """`distances(points, points, metric)` up to rounding, in a fraction of the time."""
    padded = np.pad(points, ((0, -len(points) % 4), (0, 0)))
    sums = _pairwise_sums(frozen(padded), metric in ("l1", HAMMING))[: len(points), : len(points)]
    return _finish(sums, frozen(points), frozen(points), metric)


def differing_bits(queries: np.ndarray, codes: np.ndarray) -> FloatArray:
    """Hamming distances (Q, N) between rows of packed bits."""
    word = next(size for size in (8, 4, 2, 1) if codes.shape[1] % size == 0)
    queries, codes = (np.ascontiguousarray(each).view(f"u{word}") for each in (queries, codes))
    counts = np.zeros((len(queries), len(codes)), np.float32)
    for ours, theirs in zip(queries.T, codes.T):
        counts += np.bitwise_count(ours[:, None] ^ theirs)
    return counts


def between_integers(queries: np.ndarray, codes: np.ndarray, metric: str) -> FloatArray:
    """L2 or cosine distances (Q, N) to int8 codes, from other codes or from floats.

    Products of small integers are exact, so no kernel is needed.
    """
    ours, theirs = queries.astype(np.float64), codes.astype(np.float64)
    products = ours @ theirs.T
    own, other = np.einsum("ij,ij->i", ours, ours)[:, None], np.einsum("ij,ij->i", theirs, theirs)
    if metric == "l2":
        return np.sqrt(np.maximum(own + other - 2 * products, 0)).astype(np.float32)
    return (1 - products / np.sqrt(np.maximum(own * other, 1))).astype(np.float32)


def _finish(sums: FloatArray, queries: FloatArray, points: FloatArray, metric: str) -> FloatArray:
    if metric == "l2":
        return np.sqrt(sums, out=sums)
    if metric == "cosine":
        sums /= 2
        # A zero vector is at right angles to everything, not halfway to everything.
        sums[:, _zero_rows(points)] = 1
        sums[_zero_rows(queries)] = 1
    return sums


def ranking(values: FloatArray) -> IntArray:
    """Column numbers of each row from the smallest value up; ties go to the earlier column."""
    # A float's bits sort like the float, so one integer sort does the work of a stable argsort.
    bits = (np.asarray(values, np.float32) + np.float32(0)).view(np.int32)
    keys = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64) << 32
    keys |= np.arange(values.shape[-1])
    keys.sort(axis=-1)
    return keys & 0xFFFFFFFF


def smallest(values: FloatArray, count: int) -> IntArray:
    """The first `count` columns of `ranking(values)`, for `values` (Q, N)."""
    count = min(count, values.shape[1])
    if count > 64 or count == 0:
        return ranking(values)[:, :count]
    if len(values) == 1:  # loading the kernel would take longer than a query
        near = np.flatnonzero(~(values[0] > np.partition(values[0], count - 1)[count - 1]))
        return near[ranking(values[:, near])[:, :count]]
    return _smallest(frozen(values), count)


def neighbour_lists(gaps: FloatArray, count: int, *, seed: int) -> IntArray:
    """The nearest other columns of square `gaps`, which this overwrites.

    Ties fall at random. If they went to the earlier row, a constant space would have perfectly
    cohesive neighbourhoods.
    """
    np.fill_diagonal(gaps, np.inf)
    gaps = frozen(gaps)
    count = min(count, len(gaps) - 1)
    lists = np.empty((len(gaps), count), np.int64)
    for start in range(0, len(gaps), 64):  # these keys stay in the processor's cache
        keys = _keys(gaps[start : start + 64], seed + start * len(gaps))
        keys.partition(count - 1, axis=1)
        lists[start : start + 64] = np.sort(keys[:, :count], axis=1) & 0xFFFF
    return lists


def frozen(values: FloatArray) -> FloatArray:
    """A read-only float32 view, so that mapped and fresh arrays share one compiled kernel."""
    view = np.ascontiguousarray(values, np.float32).view()
    view.flags.writeable = False
    return view


@kernel(fastmath={"reassoc", "contract"})
def _sums(queries: FloatArray, points: FloatArray, absolute: bool) -> FloatArray:
    sums = np.empty((len(queries), len(points)), np.float32)
    width = points.shape[1]
    tile = max(1, 8192 // width)  # these rows stay in the first-level cache for all queries
    for first in range(0, len(points), tile):
        for query in range(len(queries)):
            for point in range(first, min(first + tile, len(points))):
                total = np.float32(0)
                if absolute:
                    for i in range(width):
                        total += abs(queries[query, i] - points[point, i])
                else:
                    for i in range(width):
                        gap = queries[query, i] - points[point, i]
                        total += gap * gap
                sums[query, point] = total
    return sums


@kernel(fastmath={"reassoc", "contract"})
def _pairwise_sums(points: FloatArray, absolute: bool) -> FloatArray:
    """One triangle, with each row against four others at once."""
    sums = np.empty((len(points), len(points)), np.float32)
    for first in range(0, len(points), 4):
        for row in range(first + 4):
            a = b = c = d = np.float32(0)
            for i in range(points.shape[1]):
                own = points[row, i]
                p, q = own - points[first, i], own - points[first + 1, i]
                r, s = own - points[first + 2, i], own - points[first + 3, i]
                if absolute:
                    a, b, c, d = a + abs(p), b + abs(q), c + abs(r), d + abs(s)
                else:
                    a, b, c, d = a + p * p, b + q * q, c + r * r, d + s * s
            for step, total in enumerate((a, b, c, d)):
                sums[row, first + step] = sums[first + step, row] = total
    return sums


@kernel()
def _keys(gaps: FloatArray, seed: int) -> IntArray:
    """Integers that sort as the distances do, then by 16 random bits, and end in the column."""
    keys = np.empty(gaps.shape, np.int64)
    for row in range(len(gaps)):
        for column in range(gaps.shape[1]):
            bits = np.int64(np.float32(gaps[row, column] + np.float32(0)).view(np.int32))
            mixed = np.uint32(np.uint32(seed + row * gaps.shape[1] + column) * 0x9E3779B1)
            mixed = np.uint32((mixed ^ (mixed >> 15)) * 0x85EBCA6B)
            order = bits ^ ((bits >> 31) & 0x7FFFFFFF)
            keys[row, column] = order << 32 | np.int64(mixed & 0xFFFF0000) | column
    return keys


@kernel()
def _zero_rows(points: FloatArray) -> IntArray:
    zero = np.ones(len(points), np.bool_)
    for row in range(len(points)):
        for value in points[row]:
            if value != 0:
                zero[row] = False
                break
    return np.flatnonzero(zero)


@kernel()
def _smallest(values: FloatArray, count: int) -> IntArray:
    columns = np.empty((len(values), count), np.int64)
    kept = np.empty(count, np.float32)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            value = values[row, column]
            if column < count or value < kept[count - 1]:
                place = min(column, count - 1)
                while place > 0 and kept[place - 1] > value:
                    kept[place], columns[row, place] = kept[place - 1], columns[row, place - 1]
                    place -= 1
                kept[place], columns[row, place] = value, column
    return columns
