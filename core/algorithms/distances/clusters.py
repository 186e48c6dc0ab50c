"""Sums over clusters, for k-means and for maps."""

import numpy as np

from ...arrays import FloatArray, IntArray
from ...kernels import kernel


@kernel(fastmath=True)
def cluster_sums(points: FloatArray, clusters: IntArray, count: int) -> FloatArray:
    sums = np.zeros((count, points.shape[1]), np.float32)
    for row in range(len(points)):
        total, point = sums[clusters[row]], points[row]
        for column in range(len(point)):
            total[column] += point[column]
    return sums
