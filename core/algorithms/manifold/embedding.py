"""Embeddings of the training samples: LLE (Roweis and Saul) and a diffusion map."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import FloatArray, IntArray, blocks
from ...errors import ShapescopeError
from ...progress import SILENT, Progress
from ..distances.graph import affinities, normalised_graph
from ..distances.neighbours import nearest

REGULARISATION = 0.02  # of a Gram matrix's trace: more gives stabler but less exact LLE weights


@dataclass(frozen=True, eq=False)
class Embedding:
    """Orthonormal eigenvectors (L, m), their ascending eigenvalues `costs`, and the number of
    connected components (`pieces`) of the neighbour graph."""

    vectors: FloatArray
    costs: FloatArray
    pieces: int


def reconstruction_weights(
    samples: FloatArray, neighbours: IntArray, regularisation: float, progress: Progress = SILENT
) -> FloatArray:
    """Return the weights, summing to 1, that best rebuild each sample from its neighbours."""
    count = neighbours.shape[1]
    weights = np.empty(neighbours.shape)
    for block in blocks(len(samples), count * max(count, samples.shape[1]), progress):
        offsets = samples[neighbours[block]] - samples[block, None]
        grams = (offsets @ offsets.transpose(0, 2, 1)).astype(np.float64)
        traces = np.trace(grams, axis1=1, axis2=2)[:, None, None]
        grams += np.eye(count) * np.where(traces > 0, regularisation * traces, 1)
        weights[block] = np.linalg.solve(grams, np.ones((len(grams), count, 1)))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True)


def lle(
    samples: FloatArray,
    neighbours: int,
    dimensions: int,
    *,
    regularisation: float = REGULARISATION,
    progress: Progress = SILENT,
) -> Embedding:
    """Return the locally linear embedding of distinct `samples`."""
    from scipy import sparse

    near = _neighbours(samples, neighbours, dimensions, progress)
    size = len(samples)
    weights = reconstruction_weights(samples, near, regularisation, progress.part(0.15, 0.3))
    graph = sparse.csr_array(
        (weights.ravel(), near.ravel(), np.arange(size + 1) * neighbours), (size, size)
    )
    residual = sparse.eye_array(size) - graph
    return _smoothest(residual.T @ residual, np.ones(size), dimensions, progress)


def diffusion_map(
    samples: FloatArray, neighbours: int, dimensions: int, *, progress: Progress = SILENT
) -> Embedding:
    """Return eigenvectors of the normalised Laplacian of distinct `samples`' neighbour graph."""
    from scipy import sparse

    near = _neighbours(samples, neighbours, dimensions, progress)
    distances = neighbour_distances(samples, near)
    radii = distances.mean(axis=1)
    weights = affinities(distances / np.sqrt(radii[:, None] * radii[near]), 1.0)
    graph, degrees = normalised_graph(near, weights)
    laplacian = sparse.eye_array(len(samples)) - graph
    return _smoothest(laplacian, np.sqrt(degrees), dimensions, progress)


def neighbour_distances(points: FloatArray, near: IntArray) -> FloatArray:
    return np.stack([np.linalg.norm(points - points[column], axis=1) for column in near.T], axis=1)


def _neighbours(
    samples: FloatArray, neighbours: int, dimensions: int, progress: Progress
) -> IntArray:
    for count, what in ((neighbours, "neighbours"), (dimensions, "dimensions")):
        if count >= len(samples):
            raise ShapescopeError(
                f"{count} {what} need more than the {len(samples)} distinct samples there are; "
                f"ask for fewer {what} or more samples."
            )
    return nearest(samples, neighbours, progress.part(0, 0.15))


def _smoothest(cost: Any, trivial: FloatArray, dimensions: int, progress: Progress) -> Embedding:
    """Return the lowest eigenvectors of the sparse `cost`, other than its `trivial` null vector.

    A graph with p components has p null vectors, and a solver returns any mix of them. So the
    trivial one's eigenvalue is raised, which leaves p - 1 that tell the components apart.
    """
    from scipy.sparse.csgraph import connected_components

    pieces = connected_components(cost, directed=False)[0]
    if pieces > dimensions:
        raise ShapescopeError(
            f"The neighbour graph is disconnected: its {pieces} pieces do not fit in {dimensions} "
            "dimensions; ask for more neighbours or more dimensions."
        )
    progress.report(0.35)
    lift = 2 * abs(cost).sum(axis=1).max() / (trivial @ trivial)
    # NumPy's solver, because SciPy's holds the interpreter lock and would freeze the window.
    costs, vectors = progress.wait_for(
        np.linalg.eigh, cost.toarray() + np.outer(trivial, lift * trivial)
    )
    return Embedding(vectors[:, :dimensions].copy(), np.maximum(costs[:dimensions], 0), pieces)
