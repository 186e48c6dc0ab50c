"""Rows that would spoil a fit: error codes such as -9999, overflows, and vectors of zeros."""

import numpy as np

from ...arrays import FloatArray, IntArray, blocks, read_only, sample_rows
from ...kernels import kernel

_FEWEST_ROWS = 8
_SAMPLE_VALUES = 200_000
_FENCE = 12  # in widths of a column's middle 90%: lower catches more faults, but cuts long tails
_MOST_OUTLIERS = 0.1  # a larger share of the rows is a real heavy tail, and is kept
_SPARSE_MEDIAN = 0.2  # a column is sparse if its median lies in this lowest part of its range


def outlier_rows(vectors: FloatArray) -> IntArray:
    """Return the rows with a value far outside the range that holds nearly all of its column."""
    count, width = vectors.shape
    if count < _FEWEST_ROWS:
        return np.empty(0, np.int64)
    sample = vectors[sample_rows(count, max(200, _SAMPLE_VALUES // width))]
    trimmed = max(1, len(sample) // 20)
    places = [trimmed, len(sample) // 2, -1 - trimmed]
    low, middle, high = np.sort(sample, axis=0)[places].astype(np.float64)
    spans = high - low
    if spans.any():
        spans = np.maximum(spans, np.median(spans[spans > 0]))
    # A sparse column is near its floor but for a few peaks, which other rows have in other columns.
    sparse = middle - low <= _SPARSE_MEDIAN * (high - low)
    peaks = np.abs(sample[:, sparse] - middle[sparse]).max(axis=1, initial=0)
    if np.count_nonzero(peaks) > trimmed:
        spans[sparse] = np.maximum(spans[sparse], np.median(peaks[peaks > 0]))
    margin = _FENCE * np.where(spans > 0, spans, np.inf)
    with np.errstate(over="ignore"):
        floor = (low - margin).astype(vectors.dtype)
        ceiling = (high + margin).astype(vectors.dtype)
    rows = _outside(read_only(np.ascontiguousarray(vectors).view()), floor, ceiling)
    return rows if len(rows) <= max(1, _MOST_OUTLIERS * count) else rows[:0]


@kernel()
def _outside(vectors: FloatArray, floor: FloatArray, ceiling: FloatArray) -> IntArray:
    found = np.zeros(len(vectors), np.int32)
    for row in range(len(vectors)):
        count = np.int32(0)
        for column in range(vectors.shape[1]):
            value = vectors[row, column]
            count += (value < floor[column]) | (value > ceiling[column])
        found[row] = count
    return np.flatnonzero(found)


def ordinary_range(vectors: FloatArray) -> FloatArray | None:
    """Return each column's range (2, D) without the outliers, or None if there are no outliers."""
    outliers = outlier_rows(vectors)
    if not len(outliers):
        return None
    ordinary = np.ones((len(vectors), 1), bool)
    ordinary[outliers] = False
    low = vectors.min(axis=0, where=ordinary, initial=np.inf)
    high = vectors.max(axis=0, where=ordinary, initial=-np.inf)
    return np.stack([low, high])


def zero_rows(vectors: FloatArray) -> IntArray:
    """Return the rows of all zeros, which an extractor may give for an item that it fails on."""
    suspects = np.flatnonzero(vectors[:, 0] == 0)
    found = [
        suspects[block][~vectors[suspects[block]].any(axis=1)]
        for block in blocks(len(suspects), vectors.shape[1])
    ]
    return np.concatenate([suspects[:0], *found])
