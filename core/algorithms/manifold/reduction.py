"""Sample reduction: L training samples that stand for N rows (Endoh et al., section 2.1)."""

import heapq
import warnings

import numpy as np

from ...arrays import FloatArray, IntArray
from ...kernels import kernel
from ...progress import SILENT, Progress
from ..distances.clusters import cluster_sums
from ..distances.pairwise import frozen

REDUCTIONS = ("erc", "kmeans", "qrs", "none")


def van_der_corput(numbers: IntArray) -> FloatArray:
    """Return Niederreiter's sequence in one dimension and base 2: each number's bits, mirrored."""
    return np.sum([((numbers >> bit) & 1) * 0.5 ** (bit + 1) for bit in range(40)], axis=0)


def quasi_random_rows(size: int, count: int, seed: int) -> IntArray:
    """Return `count` distinct rows of `size`, from where the seed starts the sequence."""
    start = int(np.random.default_rng(seed).integers(2**30))
    rows = (van_der_corput(start + np.arange(4 * size)) * size).astype(np.int64)
    return rows[np.sort(np.unique(rows, return_index=True)[1])[:count]]


def cluster_centres(points: FloatArray, clusters: IntArray) -> FloatArray:
    """Return the mean of each cluster that has members."""
    sizes = np.bincount(clusters)
    sums = cluster_sums(frozen(points), clusters, len(sizes))
    sums /= np.maximum(sizes, 1)[:, None].astype(np.float32)
    return sums if sizes.all() else sums[sizes > 0]


def kmeans_clusters(
    points: FloatArray, count: int, seed: int, progress: Progress = SILENT
) -> IntArray:
    """Return each row's cluster after at most 30 rounds of Lloyd's algorithm from random rows."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    lloyd = KMeans(count, init="random", n_init=1, max_iter=30, random_state=seed % 2**32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # rows may repeat
        return progress.wait_for(lloyd.fit_predict, points).astype(np.int64)


def erc_clusters(
    points: FloatArray, seed: int, *, min_size: int = 2, count: int | None = None
) -> IntArray:
    """Return each row's leaf in an extremely randomised clustering tree (Geurts and others).

    Nodes of at least `min_size` rows, the paper's S_min, are cut at a random place on a random
    axis. Cutting the largest node first lets `count` stop the tree at exactly that many leaves,
    which is what the matching S_min would give. Nothing is pruned.
    """
    rng = np.random.default_rng(seed)
    return _grow(frozen(points), max(min_size, 2), count or len(points), rng)


@kernel()
def _grow(points: FloatArray, min_size: int, count: int, rng: np.random.Generator) -> IntArray:
    size, width = points.shape
    rows, axes = np.arange(size), np.arange(width)
    values, leaves = np.empty(size, np.float32), np.zeros(size, np.int64)
    nodes, leaf_count = [(-size, 0)], 1
    while nodes and leaf_count < count and -nodes[0][0] >= min_size:
        minus_size, start = heapq.heappop(nodes)
        end = start - minus_size
        for tried in range(width):  # draw axes without replacement until one still varies
            pick = tried + int(rng.random() * (width - tried))
            axes[tried], axes[pick] = axes[pick], axes[tried]
            for place in range(start, end):
                values[place] = points[rows[place], axes[tried]]
            low, high = np.float64(values[start:end].min()), np.float64(values[start:end].max())
            if low < high:
                cut, middle = low + rng.random() * (high - low), start
                for place in range(start, end):
                    if values[place] <= cut and values[place] < high:
                        rows[place], rows[middle] = rows[middle], rows[place]
                        middle += 1
                leaves[rows[middle:end]] = leaf_count
                leaf_count += 1
                heapq.heappush(nodes, (start - middle, start))
                heapq.heappush(nodes, (middle - end, middle))
                break
    return leaves


def reduce_samples(
    points: FloatArray,
    method: str,
    *,
    count: int,
    min_size: int | None = None,
    tree_axes: int | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> FloatArray:
    """Return `count` samples (fewer if rows repeat), or as many as `min_size` gives for `erc`.

    The tree cuts only the first `tree_axes` columns, if that is given.
    """
    if method == "erc" and (min_size or count < len(points)):
        leaves = erc_clusters(
            points[:, :tree_axes], seed, min_size=min_size or 2, count=None if min_size else count
        )
        return cluster_centres(points, leaves)
    if method == "none" or count >= len(points):
        return points
    if method == "qrs":
        return points[quasi_random_rows(len(points), count, seed)]
    return cluster_centres(points, kmeans_clusters(points, count, seed, progress))
