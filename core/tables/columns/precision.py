"""Keeping numbers as float32, unless that would lose what tells the rows apart."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import DTypeLike

from ...arrays import HUGE_VALUES, FloatArray, blocks, mapping_of, stack_rows
from ...parallel import spread
from ...progress import SILENT

_BLOCK_ROWS = 512  # so many stay in the processor's cache while they are transposed
_FLOAT32_SPREAD = 1e-4  # of a column's magnitude: below it, float32 keeps too few digits of it


def narrowed(values: np.ndarray) -> FloatArray:
    """Return `values` as float32 if safe. A huge matrix is mapped from a temporary copy."""

    def gather(rows: slice, kind: DTypeLike) -> FloatArray:
        chosen = values[rows]
        is_ours = (mapping := mapping_of(values)) is not None and not mapping.filename
        ready = is_ours and values.dtype == kind and values.flags.c_contiguous
        if ready or chosen.size < HUGE_VALUES:
            return np.ascontiguousarray(chosen, kind)
        return stack_rows((chosen[block] for block in blocks(*chosen.shape)), chosen.shape, kind)

    return _narrowed(gather, len(values))


def narrowed_columns(columns: Sequence[np.ndarray]) -> FloatArray:
    """Return the matrix that has these columns, as float32 if that is safe."""

    def gather(rows: slice, kind: DTypeLike) -> FloatArray:
        parts = [column[rows] for column in columns]
        shape = len(parts[0]), len(parts)
        if shape[0] * shape[1] >= HUGE_VALUES:
            return stack_rows((gather(block, kind) for block in blocks(*shape)), shape, kind)
        matrix = np.empty(shape, kind)

        def fill(start: int) -> None:
            block = slice(start, start + step)
            with np.errstate(over="raise"):
                transposed = np.array([part[block] for part in parts], kind)
            for row in range(0, transposed.shape[1], _BLOCK_ROWS):
                matrix[block][row : row + _BLOCK_ROWS] = transposed[:, row : row + _BLOCK_ROWS].T

        step = max(_BLOCK_ROWS, 2_000_000 // len(parts))
        spread(fill, range(0, len(matrix), step), SILENT)
        return matrix

    return _narrowed(gather, len(columns[0]))


def _narrowed(gather: Callable[[slice, DTypeLike], FloatArray], count: int) -> FloatArray:
    sample = gather(slice(None, None, max(1, count // 200)), np.float64)
    sample = np.sort(np.nan_to_num(sample, nan=0, posinf=0, neginf=0), axis=0)
    low, high = sample[len(sample) // 4], sample[3 * len(sample) // 4]
    spans = np.where(low < high, high - low, sample[-1] - sample[0])
    crowded = (spans > 0) & (spans < _FLOAT32_SPREAD * np.maximum(np.abs(low), np.abs(high)))
    if not crowded.any() and not 0 < np.abs(sample).max() < 1e-30:
        with suppress(FloatingPointError), np.errstate(over="raise"):
            return gather(slice(None), np.float32)
    return gather(slice(None), np.float64)
