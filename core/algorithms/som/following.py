"""A map of new vectors that keeps the arrangement of an earlier map of the same items."""

import numpy as np

from ...arrays import FloatArray, sample_rows
from ...progress import SILENT, Progress
from ..distances.clusters import cluster_sums
from ..distances.pairwise import frozen
from .training import FINAL_RADIUS, TRAINING_ROWS, Som, place, smoothed, winners

# In cells. From a narrower start the items move less, but the map keeps more folds.
_RADII = np.geomspace(1.5, FINAL_RADIUS, 8)


def follow(earlier: Som, points: FloatArray, progress: Progress = SILENT) -> Som:
    """Return the batch map of `points` (N, D) that starts with each in its `earlier` cell.

    Two maps that are trained apart put most items in unrelated places, however they are flipped.
    """
    grid, sample = earlier.grid, sample_rows(len(points), TRAINING_ROWS)
    mean = points[sample].mean(axis=0)
    rows, cells = frozen(points[sample] - mean), earlier.cells[sample]
    for radius in progress.part(0, 0.5).over(_RADII.tolist()):
        hits = np.bincount(cells, minlength=grid.size).astype(np.float32)[:, None]
        sums = cluster_sums(rows, cells, grid.size)
        prototypes = smoothed(sums, grid, radius) / smoothed(hits, grid, radius)
        cells = winners(rows, prototypes)
    return place(points, grid, prototypes + mean, progress.part(0.5, 1))
