"""The weighted graph of nearest neighbours."""

from typing import Any

import numpy as np

from ...arrays import FloatArray, IntArray

_FALLOFF = 4  # higher trusts only the nearest neighbours; lower lets far ones join classes
_MUTUAL, _ONE_SIDED = 0.8, 0.2  # one-sided edges keep the graph connected, but favour hubs


def affinities(distances: FloatArray, typical: float) -> FloatArray:
    """Return a Gaussian of the distances to neighbours; never 0, so that no item is cut off."""
    return np.exp(-np.minimum(_FALLOFF * (distances / typical) ** 2, 20))


def normalised_graph(neighbours: IntArray, weights: FloatArray) -> tuple[Any, FloatArray]:
    """Return the sparse matrix D^-1/2 W D^-1/2, and the degrees D. One-sided edges count less."""
    from scipy import sparse

    size, count = neighbours.shape
    chosen = sparse.csr_array(
        (weights.ravel().astype(float), neighbours.flatten(), np.arange(size + 1) * count),
        shape=(size, size),
    )
    graph = _MUTUAL * chosen.minimum(chosen.T) + _ONE_SIDED * chosen.maximum(chosen.T)
    degrees = graph.sum(axis=1)
    scale = sparse.diags_array(degrees**-0.5)
    return (scale @ graph @ scale).tocsr(), degrees
