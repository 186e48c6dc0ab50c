"""Principal axes."""

from itertools import pairwise
from typing import Any

import numpy as np

from ...arrays import FloatArray
from ...parallel import blas_threads, spread
from ...progress import SILENT, Progress

_SHARES, _SHARE_ENTRIES = 16, 50_000  # a smaller share is done before a thread has started
_NULL_VARIANCE = 1e-10  # relative to the largest: anything less is float32 rounding


def principal_axes(
    centred: FloatArray, count: int, *, passes: int = 3, progress: Progress = SILENT
) -> tuple[FloatArray, FloatArray]:
    """Return at most `count` axes (D, K) of the rows, and the standard deviation along each.

    Exact for narrow input, and by seeded subspace iteration otherwise.
    """
    rows, width = centred.shape
    sketch = count + 16
    if width <= 2 * sketch:
        basis: FloatArray = np.eye(width, dtype=np.float32)
    else:
        basis = np.random.default_rng(0).standard_normal((width, min(sketch, rows)), np.float32)
        for _ in progress.over(range(passes)):
            reached = centred @ basis
            progress.check()
            basis = centred.T @ (reached @ _whitener(reached))
            basis = basis @ _whitener(basis)
    squares, axes = _spectrum(centred @ basis)
    return basis @ axes[:, :count], np.sqrt(squares[:count] / rows)


@blas_threads(1)  # whose idle threads would spin on the cores that the products need
def sparse_svd(matrix: Any, count: int) -> tuple[FloatArray, FloatArray]:
    """Return at most `count` right singular vectors (D, K) of sparse rows, and their values.

    Halko, Martinsson and Tropp's randomised method. It gives scikit-learn's result for seed 0 and
    four iterations, but on all cores.
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall, flat = _in_shares(matrix.tocsr()), _in_shares(matrix.T.tocsr())
    if is_wide:
        tall, flat = flat, tall
    shape = min(matrix.shape), min(count, *matrix.shape) + 10
    short = np.random.RandomState(0).normal(size=shape).astype(np.float32)
    for _ in range(5):
        long = _orthonormal(_product(tall, _orthonormal(short)))
        short = _product(flat, long)
    squares, turn = _spectrum(short)
    values, turn = np.sqrt(squares[:count]).astype(np.float32), turn[:, :count]
    left, right = long @ turn, short @ turn / values
    if is_wide:
        left, right = right, left
    return right * np.sign(left[np.abs(left).argmax(axis=0), np.arange(len(values))]), values


def _in_shares(rows: Any) -> list[Any]:
    """Cut a CSR matrix into runs of rows with about as many entries, one for a thread."""
    count = min(_SHARES, 1 + rows.nnz // _SHARE_ENTRIES)
    starts = rows.indptr.searchsorted(np.arange(count) * (rows.nnz / count))
    return [rows[start:end] for start, end in pairwise([*starts, rows.shape[0]])]


def _product(shares: list[Any], dense: FloatArray) -> FloatArray:
    return np.vstack(spread(lambda rows: rows @ dense, shares, SILENT), dtype=np.float32)


def _spectrum(matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the non-zero squared singular values and right singular vectors, largest first."""
    return _eigenpairs(_gram(matrix))


def _gram(matrix: FloatArray) -> FloatArray:
    precise = matrix.astype(np.float64)
    return precise.T @ precise


def _eigenpairs(gram: Any) -> tuple[FloatArray, FloatArray]:
    squares, axes = np.linalg.eigh(gram)
    kept = np.flatnonzero(squares > _NULL_VARIANCE * squares.max(initial=0))[::-1]
    return squares[kept], axes[:, kept].astype(np.float32)


def _orthonormal(matrix: FloatArray) -> FloatArray:
    """Return orthonormal columns with the same span."""
    parts = np.array_split(matrix, min(_SHARES, 1 + matrix.size // (4 * _SHARE_ENTRIES)))
    squares, axes = _eigenpairs(sum(spread(_gram, parts, SILENT)))
    return _product(parts, (axes / np.sqrt(squares)).astype(np.float32))


def _whitener(matrix: FloatArray) -> FloatArray:
    squares, axes = _spectrum(matrix)
    return (axes / np.sqrt(squares)).astype(np.float32)
