"""Component planes: each component's values over the map (Schreck, Keim and Panse, section 4)."""

import numpy as np

from ...arrays import FloatArray, IntArray, unit_rows

ORDERS = ("index", "variance", "similarity")
_SIMILAR = 0.7  # planes with this correlation share half of their variance
_FLAT = 0.05  # of the RMS deviation; a flatter plane shows noise rather than a pattern
_MAX_LEADERS = 3000


def plane_order(prototypes: FloatArray, order: str) -> IntArray:
    """Return the components by index, by falling variance, or with similar planes adjacent."""
    if order == "index":
        return np.arange(prototypes.shape[1])
    if order == "variance":
        return np.argsort(-prototypes.std(axis=0), kind="stable")
    planes = unit_rows((prototypes - prototypes.mean(axis=0)).T)
    return _seriate(planes, np.arange(len(planes)))


def _seriate(planes: FloatArray, members: IntArray) -> IntArray:
    """Split the planes in two along their main difference, and each half again."""
    if len(members) < 3:
        return members
    centred = planes[members] - planes[members].mean(axis=0)
    scores = centred @ centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    for _ in range(3):
        scores = centred @ unit_rows(scores @ centred)
    ordered = members[np.argsort(scores, kind="stable")]
    if len(members) <= 8:
        return ordered
    cut = int(np.clip((scores < 0).sum(), len(members) // 4, 3 * len(members) // 4))
    return np.concatenate([_seriate(planes, ordered[:cut]), _seriate(planes, ordered[cut:])])


def heterogeneity(prototypes: FloatArray) -> float:
    """Return the effective number of distinct planes: 1 for one pattern, 0 if all are flat.

    It is the participation ratio of the prototypes' covariance, so flat planes add nothing to it,
    and neither does repeating the space's columns.
    """
    centred = (prototypes - prototypes.mean(axis=0)).astype(np.float64)
    gram = centred @ centred.T if len(centred) < centred.shape[1] else centred.T @ centred
    return float(np.trace(gram) ** 2 / np.square(gram).sum()) if gram.any() else 0.0


def plane_groups(prototypes: FloatArray, most: int | None = None) -> list[IntArray]:
    """Return groups of components whose planes correlate, in either sign, the largest first.

    A group starts with its leader, the plane that is similar to most of those still ungrouped.
    Flat planes are in no group. With at `most` so many groups, any other plane joins the nearest.
    """
    deviation = prototypes.std(axis=0)
    varied = np.argsort(-deviation, kind="stable")
    varied = varied[deviation[varied] > _FLAT * np.sqrt(np.mean(deviation**2))]
    planes = unit_rows((prototypes - prototypes.mean(axis=0)).T[varied])
    candidates = planes[:_MAX_LEADERS]
    similar = np.abs(candidates @ candidates.T) >= _SIMILAR
    ungrouped, leaders = np.ones(len(similar), bool), list[int]()
    counts = similar.sum(axis=1)
    while ungrouped.any() and len(leaders) != most:
        leader = int(np.where(ungrouped, counts, -1).argmax())
        leaders.append(leader)
        taken = similar[leader] & ungrouped
        counts -= similar[taken].sum(axis=0)
        ungrouped &= ~taken
    if not leaders:
        return []
    correlations = np.abs(planes @ planes[leaders].T)
    group_of, order = (
        correlations.argmax(axis=1),
        np.argsort(-correlations.max(axis=1), kind="stable"),
    )
    groups = [
        varied[[leader, *order[(group_of[order] == number) & (order != leader)]]]
        for number, leader in enumerate(leaders)
    ]
    return sorted(groups, key=len, reverse=True)
