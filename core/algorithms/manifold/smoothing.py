"""A learned linear step onto the axes along which neighbouring items are most alike.

This is a locality preserving projection (He and Niyogi), with axes weighted by that likeness.
"""

from dataclasses import replace

import numpy as np

from ...arrays import FloatArray, sample_rows
from ...progress import SILENT, Progress
from ..distances.graph import affinities, normalised_graph
from ..distances.metric import Metric
from ..distances.neighbours import nearest
from .embedding import neighbour_distances
from .linear import Linear, fit_linear

AXES = 128
_ROWS = 8000
_NEIGHBOURS = 10
# benchmarks/quality/shrinking.py compares other values of these two.
RIDGE = 0.3  # more keeps the axes nearer to the principal ones
POWER = 0.75  # more favours the smoothest axes
_WHITENING = 0.4  # more gives minor axes more weight, and their noise with it


def fit_smooth_axes(
    vectors: FloatArray,
    metric: Metric,
    *,
    ridge: float = RIDGE,
    power: float = POWER,
    progress: Progress = SILENT,
) -> Linear:
    """Return up to `AXES` axes, the smoothest first, so that any leading ones can be kept."""
    linear = fit_linear(vectors, metric, dimensions=AXES, whitening=_WHITENING, even_axes=25)
    assert linear.axes is not None
    points = linear.directions(vectors[sample_rows(len(vectors), _ROWS)])
    if len(points) <= 3 * _NEIGHBOURS or not linear.axes.size:
        return linear
    points -= points.mean(axis=0)
    near = nearest(points, _NEIGHBOURS, progress)
    distances = neighbour_distances(points, near)
    radii = distances.mean(axis=1) + 1e-6 * distances.max() + 1e-20
    weights = affinities(distances / np.sqrt(radii[:, None] * radii[near]), 1.5)
    graph, degrees = normalised_graph(near, weights)
    weighted = points * np.sqrt(degrees / degrees.sum())[:, None]
    shared = weighted.T @ (graph @ weighted)
    total = weighted.T @ weighted
    residual = total - shared
    floor = ridge * np.trace(residual) + 1e-6 * np.trace(total) + 1e-30
    spreads, axes = np.linalg.eigh(residual + np.eye(len(total)) * floor / len(total))
    whitener = axes / np.sqrt(spreads)
    ratios, axes = np.linalg.eigh(whitener.T @ shared @ whitener)
    ratios = np.maximum(ratios[::-1], 1e-3)
    rotation = whitener @ axes[:, ::-1] * (ratios / (1 + ratios)) ** power
    return replace(
        linear, axes=(linear.axes @ rotation / np.abs(rotation).max()).astype(np.float32)
    )


def mixed_for_bits(linear: Linear, sample: FloatArray, count: int) -> Linear:
    """Return `count` mixtures of the axes to binarise, by iterative quantisation (Gong and
    Lazebnik). Unmixed, the sign of a minor axis would count as much as that of the first."""
    assert linear.axes is not None
    points = linear.directions(sample)
    mixing = np.random.default_rng(0).standard_normal((points.shape[1], count), np.float32)
    for step in range(8):
        target = points.T @ np.sign(points @ mixing) if step else mixing
        left, _, right = np.linalg.svd(target, full_matrices=False)
        mixing = left @ right
    return replace(linear, axes=linear.axes @ mixing)
