"""Relevance feedback: one ranking from several good examples, pushed away from bad ones."""

import numpy as np

from ..arrays import FloatArray

_SHARPNESS, _PUSH = 3, 0.35


def combine(good: FloatArray, bad: FloatArray) -> FloatArray:
    """Distances (N,) from the rows of distances to `good` (G, N) and `bad` (B, N) examples.

    Being near any good example counts most, and being near several counts more. An item that is
    nearer to a bad example than to the good ones falls back.
    """
    if len(good) == 1 and not len(bad):
        return good[0]
    near = _soft_minimum(good)
    if len(bad):
        near = near * (near / _soft_minimum(bad)) ** _PUSH
    return np.where(good.min(axis=0) > 0, near, 0).astype(np.float32)


def _soft_minimum(rows: FloatArray) -> FloatArray:
    gaps = np.maximum(rows.astype(np.float64), 1e-6 * float(rows.mean()) + 1e-30)
    return np.mean(gaps**-_SHARPNESS, axis=0) ** (-1 / _SHARPNESS)
