"""Whether the items fall into a few groups with empty space between them.

Cohesion misses such groups. Inside one of them the neighbours may be random, while random data with
the same few dominant axes coheres easily.
"""

from itertools import combinations

import numpy as np

from ...arrays import FloatArray, sample_rows

_MOST_GROUPS = 6  # more groups are small enough for cohesion to see
_ROWS = 600
_LEAST_SHARE = 0.05  # a smaller group is taken for outliers
_ERRORS = 2.5  # standard errors of the counts: more rejects more noise, but needs larger groups


def separation(scores: FloatArray) -> float:
    """Return, from 0 to 1, how cleanly the items fall into a few large groups.

    That is the depth of the shallowest valley between two groups, times the share of the variance
    that lies between them all. `scores` are coordinates on principal axes, and the groups are
    Ward's, in the number that does best. Data with one peak, however skewed, gets 0.
    """
    from scipy.cluster.hierarchy import fcluster, ward

    sample = scores[sample_rows(len(scores), _ROWS)].astype(float)
    if len(sample) <= _MOST_GROUPS or not sample.size:
        return 0.0
    points = sample[:, : _MOST_GROUPS - 1]
    tree, best = ward(points), 0.0
    for count in range(2, _MOST_GROUPS + 1):
        labels = fcluster(tree, count, "maxclust")
        members = [labels == label for label in np.unique(labels)]
        large = [each for each in members if each.mean() >= _LEAST_SHARE]
        depths = [_valley_depth(points[a], points[b]) for a, b in combinations(large, 2)]
        if depth := min(depths, default=0.0):
            within = sum(each.sum() * sample[each].var(axis=0).sum() for each in large)
            grouped = sample[np.any(large, axis=0)]
            best = max(best, depth * (1 - within / len(grouped) / grouped.var(axis=0).sum()))
    return float(best)


def _valley_depth(first: FloatArray, second: FloatArray) -> float:
    """Return how much emptier it is midway between two groups than at the emptier centre.

    It is 0 unless that is beyond chance.
    """
    start, line = first.mean(axis=0), second.mean(axis=0) - first.mean(axis=0)
    along = (np.vstack([first, second]) - start) @ line / (line @ line + 1e-300)
    at_first, middle, at_second = (np.sum(np.abs(along - at) < 1 / 6) for at in (0, 0.5, 1))
    peak = min(at_first, at_second)
    return float(1 - middle / peak) if peak - middle > _ERRORS * np.sqrt(peak + middle) else 0.0
