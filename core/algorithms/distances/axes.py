"""Principal axes."""

import numpy as np

from ...arrays import FloatArray
from ...progress import SILENT, Progress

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


def _spectrum(matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the non-zero squared singular values and right singular vectors, largest first."""
    precise = matrix.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    kept = np.flatnonzero(squares > _NULL_VARIANCE * squares.max(initial=0))[::-1]
    return squares[kept], axes[:, kept].astype(np.float32)


def _whitener(matrix: FloatArray) -> FloatArray:
    squares, axes = _spectrum(matrix)
    return (axes / np.sqrt(squares)).astype(np.float32)
