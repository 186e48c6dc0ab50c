"""What the spaces show of themselves and of each other, before any of it is weighed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray, unit_rows
from ...kernels import kernel
from ...parallel import spread
from ...progress import SILENT, Progress
from ..distances.neighbours import shared_share
from ..distances.pairwise import frozen
from .neighbourhoods import FEWEST_ROWS, Neighbourhoods, region_count

_SEPARATED = 0.1  # the least separation that is not put down to noise
_CLEAN_STRUCTURE = 0.2  # what perfectly separated groups count as: the structure of a good network
# How far above chance two spaces must agree, outright and in standard errors. Higher values reject
# more noise, but also more weak spaces. Neighbours in clusters err up to a third more than others.
_AGREEMENT_MARGIN, _AGREEMENT_ERRORS = 0.005, 5


@dataclass(frozen=True, eq=False)
class Evidence:
    """The unweighted measurements of S spaces on N rows. The `originals` are the spaces that vote.

    `excess` (S, N) is each row's structure. `agreement[a, j]` is the share, beyond chance, of the
    neighbours in space a that voter j also finds near, and `dimensions[a, j]` the number of a's
    axes that j confirms.
    `related[a, j]` is set where j is a, a source of a, or a copy of one of those. A space is
    `confirmed` if an unrelated one agrees with it, and `credible` if it is that or `structured`.
    An `isolated` one is structured, but none of the credible spaces confirms it.
    """

    originals: IntArray
    excess: FloatArray
    cohesion: FloatArray
    agreement: FloatArray
    dimensions: FloatArray
    related: BoolArray
    structured: BoolArray
    confirmed: BoolArray
    credible: BoolArray
    isolated: BoolArray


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
    separations = spread(lambda each: each.separation, spaces, progress.part(0.6, 0.8))
    copies: BoolArray = np.eye(len(spaces), dtype=bool)
    for a, b in progress.part(0.8, 0.85).over(list(combinations(originals, 2))):
        copies[a, b] = copies[b, a] = spaces[a].copies(spaces[b])
    related = np.array([copies[list(origin)][:, originals].any(axis=0) for origin in origins])
    confirmations = spread(
        lambda j: _confirmations(spaces[j], spaces), originals, progress.part(0.85, 1)
    )
    shared = np.stack([shares for shares, _ in confirmations], axis=1)
    rows, count = spaces[0].near.shape
    error = np.sqrt(_chance(rows) / (1 - _chance(rows)) / (rows * count))
    by_chance = _AGREEMENT_MARGIN + _AGREEMENT_ERRORS * error
    agreed = ((shared.mean(axis=2) > by_chance) & ~related).any(axis=1)
    separated = np.array(separations) >= _SEPARATED
    structured = separated | [each.beats_chance for each in structures]
    believed = agreed | structured | (rows < FEWEST_ROWS)
    could_agree = (~related & believed[originals]).any(axis=1) & (rows >= FEWEST_ROWS)
    excess = np.array([each.excess for each in structures])
    for space, each in enumerate(spaces):
        # Identical vectors may be failed extractions, and count only if another space agrees.
        if each.coincident.any() and not related[space].all():
            trust = shared[space, ~related[space]][:, each.coincident].mean(axis=1).max()
            excess[space, each.coincident] *= max(trust, 0)
        if separated[space]:
            excess[space] += max(_CLEAN_STRUCTURE * separations[space] - excess[space].mean(), 0)
    return Evidence(
        originals=originals,
        excess=excess,
        cohesion=np.array([each.cohesion.mean() for each in structures]),
        agreement=shared.mean(axis=2),
        dimensions=np.stack([dimensions for _, dimensions in confirmations], axis=1),
        related=related,
        structured=structured,
        confirmed=agreed,
        credible=np.array([believed[list(origin)].any() for origin in origins]),
        isolated=structured & could_agree & ~agreed,
    )


def _chance(rows: int) -> float:
    """Return the probability that a random item lies in another's wide neighbourhood."""
    return min(region_count(rows) / (rows - 1), 0.9)


def _confirmations(
    voter: Neighbourhoods, spaces: Sequence[Neighbourhoods]
) -> tuple[FloatArray, FloatArray]:
    """Return one voter's agreement with each row of each space, and the axes it confirms."""
    rows, count = len(voter.wide), region_count(len(voter.wide))
    region = np.zeros((rows, rows), bool)
    np.put_along_axis(region, voter.wide[:, :count], True, axis=1)
    chance = _chance(rows)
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
