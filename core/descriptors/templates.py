"""Max filtering: invariance to a group of symmetries at little cost in discrimination.

Each component is the best response of one fixed random template over all the symmetric versions
of a shape, so that it no longer matters which version the pose normalisation happened to choose.
"""

import numpy as np

from ..arrays import FloatArray, unit_rows


def random_templates(count: int, grid: tuple[int, ...], seed: int) -> FloatArray:
    """Zero-mean unit templates (size of `grid`, count) that favour fine detail."""
    # RandomState's stream is frozen, so saved vectors stay comparable across NumPy versions.
    noise = np.random.RandomState(seed).standard_normal((count, *grid))
    smooth = noise
    for axis in (1, 2, 3):
        smooth = 0.4 * smooth + 0.3 * (np.roll(smooth, 1, axis) + np.roll(smooth, -1, axis))
    detail = (noise - 0.8 * smooth).reshape(count, -1)
    return unit_rows(detail - detail.mean(axis=1, keepdims=True)).T.astype(np.float32, order="C")


def best_responses(versions: FloatArray, templates: FloatArray) -> FloatArray:
    return (versions @ templates).max(axis=0)
