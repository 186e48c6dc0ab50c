"""The label-free estimate of retrieval quality.

A space's merit is its own structure times its breadth: the number of its principal axes that other
spaces confirm. Original spaces vote by merit, and consensus is agreement with them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import FloatArray
from .evidence import Evidence

_RESAMPLES = 200
_BREADTH_FLOOR = 0.15  # higher protects narrow spaces, but makes breadth count less
_CONSENSUS_FLOOR = 0.05  # higher protects a space that no other agrees with, right or wrong


@dataclass(frozen=True)
class Weighting:
    """The estimate's constants. `benchmarks/verdict.py` chooses them with each collection left out.

    Merit is (structure + `structure_floor`) times a term in breadth, which is half saturated at
    `half_breadth` and raised to `breadth_power`. Votes go by merit to the power `sharpness`. The
    estimate is a geometric mean of merit and consensus, in which merit weighs `merit_share`.
    """

    structure_floor: float = 0.05
    half_breadth: float = 15.0
    breadth_power: float = 1.5
    sharpness: float = 8.0
    merit_share: float = 0.3


@dataclass(frozen=True, eq=False)
class Estimate:
    """The label-free estimate of one space's retrieval quality.

    `value` is the estimate, which combines `merit` and `consensus`; higher is better. `cohesion` is
    the density of triangles among mutual neighbours, and `structure` its excess over null models.
    `breadth` counts the axes that other spaces confirm, and `merit` combines it with structure.
    `consensus` is the share of neighbours that the spaces of most merit confirm; it and breadth are
    None without an independent space. `draws` and `merit_draws` hold the value and merit on
    bootstrap resamples, the same for every space. A space that is not `credible` looks like noise
    and scores 0. An `isolated` one has structure, but agrees with no other. `copies` lists the
    spaces that duplicate it.
    """

    value: float
    merit: float
    structure: float
    breadth: float | None
    consensus: float | None
    cohesion: float
    draws: FloatArray
    merit_draws: FloatArray
    credible: bool
    isolated: bool
    copies: tuple[int, ...]

    @cached_property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.draws, [0.025, 0.975])
        return min(float(low), self.value), max(float(high), self.value)


def estimate(
    evidence: Evidence,
    weighting: Weighting = Weighting(),
    *,
    resamples: int = _RESAMPLES,
) -> list[Estimate]:
    """Return each space's estimate. Only originals vote, and copies share one vote."""
    voters, related = evidence.originals, evidence.related
    rows = evidence.excess.shape[1]
    counts = np.random.default_rng(0).multinomial(rows, np.full(rows, 1 / rows), resamples)
    # Row 0 weighs the real sample, and the other rows its bootstrap resamples.
    weights = (np.vstack([np.ones(rows), counts]) / rows).astype(np.float32)
    structure = np.maximum(weights @ evidence.excess.T, 0)
    strength = structure + weighting.structure_floor
    vote_shares = evidence.credible[voters] / related[voters].sum(axis=1)
    has_independent = (~related @ vote_shares) > 0
    # A fusion of all the spaces has no independent voter, so its own members confirm its breadth.
    breadth_weights = (
        np.where(has_independent[:, None], ~related, True) * vote_shares * strength[0, voters] ** 2
    )
    breadth_weights /= np.maximum(breadth_weights.sum(axis=1, keepdims=True), 1e-30)
    saturated = evidence.dimensions / (evidence.dimensions + weighting.half_breadth)
    comparable = bool(has_independent[voters[vote_shares > 0]].any())
    merit = strength
    if comparable:
        breadth_term = (breadth_weights * saturated).sum(axis=1) + _BREADTH_FLOOR
        merit = strength * breadth_term**weighting.breadth_power
    votes = vote_shares * (merit[:, voters] / merit.max()).astype(float) ** weighting.sharpness
    votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
    confirmed = np.maximum(evidence.confirmed @ weights.T, 0)
    consensus = np.einsum("ajd,dj->da", confirmed, votes)
    share = weighting.merit_share
    values = evidence.credible * merit**share * (consensus + _CONSENSUS_FLOOR) ** (1 - share)
    breadth = (breadth_weights * evidence.dimensions).sum(axis=1)
    return [
        Estimate(
            value=float(values[0, space]),
            merit=float(merit[0, space] * evidence.credible[space]),
            structure=float(structure[0, space]),
            breadth=float(breadth[space]) if comparable else None,
            consensus=float(consensus[0, space]) if comparable else None,
            cohesion=float(evidence.cohesion[space]),
            draws=values[1:, space],
            merit_draws=merit[1:, space],
            credible=bool(evidence.credible[space]),
            isolated=bool(evidence.isolated[space]),
            copies=tuple(int(j) for j in voters[related[space]] if j != space and space in voters),
        )
        for space in range(len(related))
    ]
