"""The label-free estimate of retrieval quality.

A space's merit is its own structure times its breadth: the number of its principal axes that other
spaces confirm. Original spaces vote by merit, and consensus is agreement with them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import BoolArray, FloatArray, IntArray, unit_rows
from ..kernels import kernel
from ..metrics.distances import frozen
from ..metrics.neighbours import shared_share
from ..parallel import spread
from ..progress import SILENT, Progress
from .neighbourhoods import FEWEST_ROWS, Neighbourhoods, region_count

_RESAMPLES = 200
_AGREEMENT_MARGIN = 0.01  # above chance: higher rejects more noise, but also more weak spaces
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
class Evidence:
    """The unweighted measurements of S spaces on N rows. The `originals` are the spaces that vote.

    `confirmed[a, j]` (N,) is the share, beyond chance, of each row's neighbours in space a that
    voter j also finds near, and `dimensions[a, j]` the number of a's axes that j confirms.
    `related[a, j]` is set where j is a, a source of a, or a copy of one of those.
    """

    originals: IntArray
    excess: FloatArray
    cohesion: FloatArray
    confirmed: FloatArray
    dimensions: FloatArray
    related: BoolArray
    credible: BoolArray
    isolated: BoolArray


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


def agreement_matrix(spaces: Sequence[Neighbourhoods]) -> FloatArray:
    """Return the mean share of nearest neighbours that each pair of spaces has in common."""
    matrix = np.eye(len(spaces))
    for a, b in combinations(range(len(spaces)), 2):
        matrix[a, b] = matrix[b, a] = shared_share(spaces[a].near, spaces[b].near).mean()
    return matrix


def gather_evidence(
    spaces: Sequence[Neighbourhoods], origins: Sequence[set[int]], progress: Progress = SILENT
) -> Evidence:
    """Measure `spaces`. `origins[i]` are the originals that space i derives from, or just i."""
    originals = np.array([i for i, origin in enumerate(origins) if origin == {i}])
    structures = spread(lambda each: each.structure, spaces, progress.part(0, 0.6))
    spread(lambda each: each.scores, spaces, progress.part(0.6, 0.8))
    copies: BoolArray = np.eye(len(spaces), dtype=bool)
    for a, b in progress.part(0.8, 0.85).over(list(combinations(originals, 2))):
        copies[a, b] = copies[b, a] = spaces[a].copies(spaces[b])
    related = np.array([copies[list(origin)][:, originals].any(axis=0) for origin in origins])
    confirmations = spread(
        lambda j: _confirmations(spaces[j], spaces), originals, progress.part(0.85, 1)
    )
    confirmed = np.stack([shares for shares, _ in confirmations], axis=1)
    rows, count = spaces[0].near.shape
    by_chance = _AGREEMENT_MARGIN + 3 / np.sqrt(rows * count)
    agreed = ((confirmed.mean(axis=2) > by_chance) & ~related).any(axis=1)
    structured = np.array([each.beats_chance for each in structures])
    believed = agreed | structured | (rows < FEWEST_ROWS)
    could_agree = (~related & believed[originals]).any(axis=1) & (rows >= FEWEST_ROWS)
    excess = np.array([each.excess for each in structures])
    for space, each in enumerate(spaces):
        # Identical vectors may be failed extractions, and count only if another space agrees.
        if each.coincident.any() and not related[space].all():
            trust = confirmed[space, ~related[space]][:, each.coincident].mean(axis=1).max()
            excess[space, each.coincident] *= max(trust, 0)
    return Evidence(
        originals=originals,
        excess=excess,
        cohesion=np.array([each.cohesion.mean() for each in structures]),
        confirmed=confirmed,
        dimensions=np.stack([dimensions for _, dimensions in confirmations], axis=1),
        related=related,
        credible=np.array([believed[list(origin)].any() for origin in origins]),
        isolated=structured & could_agree & ~agreed,
    )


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


def _confirmations(
    voter: Neighbourhoods, spaces: Sequence[Neighbourhoods]
) -> tuple[FloatArray, FloatArray]:
    """Return one voter's column of `Evidence.confirmed` and of `Evidence.dimensions`."""
    rows, count = len(voter.wide), region_count(len(voter.wide))
    region = np.zeros((rows, rows), bool)
    np.put_along_axis(region, voter.wide[:, :count], True, axis=1)
    chance = min(count / (rows - 1), 0.9)
    found = [np.take_along_axis(region, each.near, axis=1).mean(axis=1) for each in spaces]
    shares = (np.array(found, np.float32) - chance) / (1 - chance)
    return shares, np.array([_confirmed_dimensions(each.scores, voter.near) for each in spaces])


def _confirmed_dimensions(scores: FloatArray, neighbours: IntArray) -> float:
    """Return the effective rank of the axes along which another space's `neighbours` are alike.

    Noise varies freely between those neighbours, so padding with it adds nothing.
    """
    correlations = _autocorrelations(
        frozen(unit_rows(scores.T).T), np.ascontiguousarray(neighbours)
    )
    by_chance = 2 * np.sqrt(2 / neighbours.size)
    weights = np.linalg.norm(scores, axis=0) * np.sqrt(np.maximum(correlations - by_chance, 0))
    if not weights.any():
        return 0.0
    shares = weights[weights > 0] / weights.sum()
    return float(np.exp(-(shares * np.log(shares)).sum()))


@kernel(fastmath={"reassoc", "contract"})
def _autocorrelations(columns: FloatArray, neighbours: IntArray) -> FloatArray:
    totals = np.zeros(columns.shape[1], np.float32)
    for row in range(len(columns)):
        for other in neighbours[row]:
            for axis in range(columns.shape[1]):
                totals[axis] += columns[row, axis] * columns[other, axis]
    return totals / neighbours.shape[1]
