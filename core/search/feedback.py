"""Relevance feedback: one ranking from several good examples, pushed away from bad ones."""

import numpy as np

from ..arrays import FloatArray
from ..metrics.distances import ranking

_SHARPNESS, _PUSH = 3, 0.35
_HEAD, _NEAR, _SURROUNDINGS = 5, 40, 1.2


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


def _log_ranks(distances: FloatArray) -> FloatArray:
    """A scale that every space shares, on which the first few results count most."""
    return np.log1p(ranking(ranking(distances).astype(np.float32)) / _HEAD)


def with_surroundings(gaps: FloatArray, from_best: FloatArray) -> FloatArray:
    """The `gaps` (N,) of words, drawn towards what lies near the items that fit them best."""
    return (gaps + _SURROUNDINGS * _log_ranks(from_best).mean(axis=0)).astype(np.float32)


def with_words(distances: FloatArray, gaps: FloatArray, weight: float) -> FloatArray:
    """Distances (N,) from examples, reordered by how well words fit among the nearest of them."""
    ranks = _log_ranks(distances)
    near = gaps[(ranks < np.log1p(_NEAR / _HEAD)) & np.isfinite(gaps)]
    if not len(near) or not near.std():
        return (ranks + gaps - gaps.min(initial=0)).astype(np.float32)
    misfit = np.clip((gaps - near.min()) / near.std(), 0, None)
    return (ranks + weight * misfit).astype(np.float32)
