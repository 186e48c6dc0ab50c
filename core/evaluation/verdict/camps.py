"""Camps of spaces that group the items in different ways, and a query that shows how.

Leaves group by their outline, and also by their spots. No statistic can say which the user means.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ...algorithms.estimate.estimate import Estimate
from ...algorithms.estimate.neighbourhoods import FEWEST_ROWS, Neighbourhoods, region_count
from ...arrays import FloatArray, IntArray
from .estimating import Estimation

MOST_CAMPS = 4
_DISAGREEING = 0.3  # camps agree less than this on average: higher splits the spaces more often
_SERIOUS = 0.45  # of the best's estimate or merit: lower asks the user about weaker camps too

Camp = tuple[str, ...]


def find_camps(found: Estimation, names: Sequence[str]) -> list[Camp]:
    """Return the camps among the spaces called `names`, or nothing if they form only one.

    Camps and their members come best first. Only extracted and imported spaces take part.
    """
    estimates = found.estimates
    voters = [name for name in names if name in found.voters and estimates[name].credible]
    # Where no two spaces agree, a join in the wrong order looks just like another way to group.
    if any(estimates[name].confirmed for name in voters):
        voters = [name for name in voters if name not in found.shuffled]
    voters.sort(key=lambda name: -estimates[name].value)
    if len(voters) < 2 or len(found.rows) < FEWEST_ROWS:
        return []
    camps = [tuple(voters[place] for place in group) for group in _groups(found.agreement(voters))]
    serious = [camp for camp in camps if _is_serious(estimates[camp[0]], estimates[voters[0]])]
    return serious[:MOST_CAMPS] if len(serious) > 1 else []


def _is_serious(leader: Estimate, best: Estimate) -> bool:
    """Return whether a camp offers another way to group, and not just a weaker one.

    The pseudo-classes may follow one camp alone, so clear groups of its own are enough.
    """
    has_groups = leader.structured and (leader.isolated or leader.merit >= _SERIOUS * best.merit)
    return has_groups or leader.value >= _SERIOUS * best.value


def _groups(agreement: FloatArray) -> list[list[int]]:
    """Return groups by average linkage, in the order of their first members."""
    from scipy.cluster.hierarchy import average, fcluster

    apart = np.maximum(1 - agreement[np.triu_indices(len(agreement), 1)], 0)
    labels = fcluster(average(apart), 1 - _DISAGREEING, "distance")
    return [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels)]


def telling_queries(leaders: Sequence[Neighbourhoods]) -> IntArray:
    """Return all the rows, led by those that each leader puts in a tight group, but another one."""
    rows = len(leaders[0].wide)
    tightness = [each.structure.cohesion.argsort().argsort() / rows for each in leaders]
    regions = np.zeros((len(leaders), rows, rows), bool)
    for region, each in zip(regions, leaders):
        np.put_along_axis(region, each.wide[:, : region_count(rows)], True, axis=1)
    shared = [
        np.take_along_axis(regions[a], leaders[b].near, axis=1).mean(axis=1)
        + np.take_along_axis(regions[b], leaders[a].near, axis=1).mean(axis=1)
        for a, b in combinations(range(len(leaders)), 2)
    ]
    telling = np.min(tightness, axis=0) - np.max(shared, axis=0)
    # Equal vectors may be failed extractions, whose neighbours show nothing.
    telling -= np.any([each.coincident for each in leaders], axis=0)
    return np.argsort(-telling, kind="stable")


def own_results(leaders: Sequence[Neighbourhoods], query: int, count: int) -> list[list[int]]:
    """Return each leader's first `count` results, passing over any that another has too."""
    taken: set[int] = set()
    results = []
    for each in leaders:
        others = {row for other in leaders if other is not each for row in other.near[query]}
        free = [row for row in each.wide[query].tolist() if row not in taken]
        results.append(sorted(free, key=others.__contains__)[:count])
        taken.update(results[-1])
    return results
