"""The label-free estimate of retrieval quality.

A space's merit is its own structure times its breadth: the number of its principal axes that other
spaces confirm. The original spaces are fused by merit, and each item's nearest ones there stand in
for its class. A space's consensus is its first tier by those pseudo-classes.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray, IntArray
from ...lazy import cached_property
from .evidence import Evidence

_RESAMPLES = 200
STRUCTURE_FLOOR = 0.05  # higher protects a space without clusters, but makes structure count less
_HALF_BREADTH = 15.0  # higher makes breadth count for longer before it saturates
_BREADTH_FLOOR = 0.15  # higher protects narrow spaces, but makes breadth count less
_BREADTH_POWER = 1.5


@dataclass(frozen=True)
class Weighting:
    """The constants. `benchmarks/quality/verdict.py` chooses them with each collection left out.

    Spaces are fused by merit to the power `sharpness`, and a pseudo-class has `class_size` items.
    The estimate is a mean of consensus and of merit over the highest merit, in which the latter
    weighs `merit_share`.
    """

    sharpness: float = 0.7
    class_size: int = 60
    merit_share: float = 0.05


@dataclass(frozen=True, eq=False)
class Merits:
    """Each space's `structure` and `merit` (1 + R, S): on the sample, and on R resamples of it.

    `counts` (1 + R, N) says how often each of those has each row. `breadth` (S,) is None if no
    credible space has an independent one to confirm it.
    """

    structure: FloatArray
    merit: FloatArray
    breadth: FloatArray | None
    counts: FloatArray


@dataclass(frozen=True, eq=False)
class Estimate:
    """The label-free estimate of one space's retrieval quality.

    `value` is the estimate, which combines `merit` and `consensus`; higher is better. `cohesion` is
    the density of triangles among mutual neighbours, and `structure` its excess over null models.
    `breadth` counts the axes that other spaces confirm, and `merit` combines it with structure.
    `consensus` is the share of its nearest items, beyond chance, that all the spaces together find
    nearest too; it and breadth are None without an independent space. `draws` holds the value on
    bootstrap resamples, the same for every space. A space is `structured` if that is beyond chance,
    and `confirmed` if an independent one agrees with it. One that is neither is not `credible`, and
    scores 0. An `isolated` one is structured, but none of the credible spaces confirms it. `copies`
    lists the spaces that duplicate it. `by_query` has the values whose mean is the estimate.
    """

    value: float
    merit: float
    structure: float
    breadth: float | None
    consensus: float | None
    cohesion: float
    draws: FloatArray
    by_query: FloatArray
    structured: bool
    confirmed: bool
    credible: bool
    isolated: bool
    copies: tuple[int, ...]

    @cached_property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.draws, [0.025, 0.975])
        return min(float(low), self.value), max(float(high), self.value)


def weigh_merits(evidence: Evidence) -> Merits:
    """Return each space's merit. Only originals confirm breadth, and copies share one say."""
    voters, related = evidence.originals, evidence.related
    rows = evidence.excess.shape[1]
    resampled = np.random.default_rng(0).multinomial(rows, np.full(rows, 1 / rows), _RESAMPLES)
    counts = np.vstack([np.ones(rows), resampled]).astype(np.float32)
    structure = np.maximum(counts @ evidence.excess.T / rows, 0)
    strength = structure + STRUCTURE_FLOOR
    vote_shares = evidence.credible[voters] / related[voters].sum(axis=1)
    has_independent = (~related @ vote_shares) > 0
    if not has_independent[voters[vote_shares > 0]].any():
        return Merits(structure, strength * evidence.credible, None, counts)
    # A fusion of all the spaces has no independent voter, so its own members confirm its breadth.
    say = np.where(has_independent[:, None], ~related, True) * vote_shares
    say *= strength[0, voters] ** 2
    say /= say.sum(axis=1, keepdims=True)
    saturated = evidence.dimensions / (evidence.dimensions + _HALF_BREADTH)
    merit = strength * ((say * saturated).sum(axis=1) + _BREADTH_FLOOR) ** _BREADTH_POWER
    breadth = (say * evidence.dimensions).sum(axis=1)
    return Merits(structure, merit * evidence.credible, breadth, counts)


def trusted_voters(evidence: Evidence, merits: Merits) -> IntArray:
    """Return the originals that are worth fusing, from the highest merit down.

    Noise never is. Nor is a space that none confirms, as long as others confirm each other: a hash
    of the items forms perfect groups too.
    """
    trusted = evidence.credible[evidence.originals]
    if (confirmed := evidence.confirmed[evidence.originals]).any():
        trusted = confirmed
    voters = evidence.originals[trusted]
    return voters[np.argsort(-merits.merit[0, voters], kind="stable")]


def pseudo_first_tiers(neighbours: IntArray, classes: IntArray, items: int) -> FloatArray:
    """Return the share, beyond chance, of each query's pseudo-class (Q, K) in its first K results.

    `neighbours` (Q, at least K) are the results, and both are row numbers below `items`.
    """
    size = classes.shape[1]
    is_member = np.zeros((len(classes), items), bool)
    np.put_along_axis(is_member, classes, True, axis=1)
    found = np.take_along_axis(is_member, neighbours[:, :size], axis=1).mean(axis=1)
    chance = min(size / (items - 1), 0.9)
    return (found - chance) / (1 - chance)


def estimate(
    evidence: Evidence,
    merits: Merits,
    tiers: FloatArray,
    queries: IntArray,
    weighting: Weighting = Weighting(),
) -> list[Estimate]:
    """Return each space's estimate, from its pseudo first `tiers` (S, Q) for the rows `queries`."""
    counts = merits.counts[:, queries]
    consensus = np.maximum(counts @ tiers.T / counts.sum(axis=1, keepdims=True), 0)
    voters, related = evidence.originals, evidence.related
    relative = merits.merit / (merits.merit[0, voters].max() or 1)
    share = weighting.merit_share
    values = evidence.credible * (share * relative + (1 - share) * consensus)
    return [
        Estimate(
            value=float(values[0, space]),
            merit=float(merits.merit[0, space]),
            structure=float(merits.structure[0, space]),
            breadth=None if merits.breadth is None else float(merits.breadth[space]),
            consensus=None if merits.breadth is None else float(consensus[0, space]),
            cohesion=float(evidence.cohesion[space]),
            draws=values[1:, space],
            by_query=evidence.credible[space]
            * (share * relative[0, space] + (1 - share) * tiers[space]),
            structured=bool(evidence.structured[space]),
            confirmed=bool(evidence.confirmed[space]),
            credible=bool(evidence.credible[space]),
            isolated=bool(evidence.isolated[space]),
            copies=tuple(int(j) for j in voters[related[space]] if j != space and space in voters),
        )
        for space in range(len(related))
    ]
