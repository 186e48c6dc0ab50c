"""Relevance feedback: one ranking from several good examples, pushed away from bad ones."""

import numpy as np

from ..algorithms.distances.pairwise import ranking
from ..arrays import FloatArray, IntArray

_SHARPNESS = 3  # of the soft minimum: higher follows the nearest example, lower their mean
_PUSH = 0.35  # higher demotes items near bad examples more, even relevant ones
_HEAD = 5  # log ranks are about linear up to this rank
_NEAR = 40  # text distances are standardised over this many nearest results
_SURROUNDINGS = 1.2  # higher trusts the neighbours of the best text matches more than the text
# A picture's misfits spread so many steps among like items (benchmarks/media/sketches.py).
_ROUNDS, _NEIGHBOURS_SHARE = 2, 0.7


def combine(good: FloatArray, bad: FloatArray) -> FloatArray:
    """Return distances (N,) that combine those to `good` (G, N) and `bad` (B, N) examples.

    Being near any good example counts most, and being near several counts more. An item that is
    nearer to a bad example than to the good ones is demoted.
    """
    if len(good) == 1 and not len(bad):
        return good[0]
    near = _soft_minimum(good)
    if len(bad):
        near = near * (near / _soft_minimum(bad)) ** _PUSH
    return np.where(good.min(axis=0) > 0, near, 0).astype(np.float32)


def _soft_minimum(rows: FloatArray) -> FloatArray:
    distances = np.maximum(rows.astype(np.float64), 1e-6 * float(rows.mean()) + 1e-30)
    return np.mean(distances**-_SHARPNESS, axis=0) ** (-1 / _SHARPNESS)


def _log_ranks(distances: FloatArray) -> FloatArray:
    """Return log ranks, which are comparable between spaces and stress the first results."""
    return np.log1p(ranking(ranking(distances).astype(np.float32)) / _HEAD)


def with_seed_neighbours(from_text: FloatArray, from_best: FloatArray) -> FloatArray:
    """Return distances (N,) from a text query, adjusted to favour items near its best matches."""
    return (from_text + _SURROUNDINGS * _log_ranks(from_best).mean(axis=0)).astype(np.float32)


def with_neighbours(misfits: FloatArray, best: IntArray, neighbours: IntArray) -> FloatArray:
    """Return `misfits` (N,), in which each of the `best` (B,) shares that of its `neighbours`.

    The others stay behind those, in their order.
    """
    evened = misfits.copy()
    for _ in range(_ROUNDS):
        evened[best] += _NEIGHBOURS_SHARE * (evened[neighbours].mean(axis=1) - evened[best])
    shared = evened[best]
    blended = misfits + max(shared.max() - misfits[best].max(), 0)
    blended[best] = shared
    return blended.astype(np.float32)


def with_words(distances: FloatArray, from_text: FloatArray, weight: float) -> FloatArray:
    """Return `distances` (N,) from examples, re-ranked by the distances from a text query."""
    ranks = _log_ranks(distances)
    near = from_text[(ranks < np.log1p(_NEAR / _HEAD)) & np.isfinite(from_text)]
    if not len(near) or not near.std():
        return (ranks + from_text - from_text.min(initial=0)).astype(np.float32)
    misfit = np.clip((from_text - near.min()) / near.std(), 0, None)
    return (ranks + weight * misfit).astype(np.float32)


def with_marks(from_question: FloatArray, good: FloatArray, bad: FloatArray) -> FloatArray:
    """Return a question's distances (N,), drawn to `good` (G, N) and from `bad` (B, N) results.

    A question and an item are not measured on one scale, so only their ranks are combined.
    """
    question, *marked = np.expm1(_log_ranks(np.vstack([from_question, good, bad]))) + 1
    near = np.array([question, *marked[: len(good)]])
    return combine(near, np.reshape(marked[len(good) :], bad.shape))
