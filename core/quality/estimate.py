"""The label-free estimate of retrieval quality: consensus times cohesion.

Consensus is how well a space's neighbours match those of a jury of the other spaces. Cohesion is
how well its neighbourhoods hold together. Both see only neighbour lists, so width earns nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import BoolArray, FloatArray, IntArray, unit_rows
from ..parallel import spread
from ..progress import SILENT, Progress
from ..retrieval.neighbours import shared_share
from .survey import FEWEST_ROWS, Survey, neighbour_count, neighbour_lists, region_count

_RESAMPLES = 200


@dataclass(frozen=True, eq=False)
class Estimate:
    """`draws` are the estimate on bootstrap resamples of the items, the same for every space.

    `consensus` is None where no independent space could judge. A space that is not `credible`
    could not be told from noise, and scores 0. `copies` are the other spaces that repeat it.
    """

    value: float
    consensus: float | None
    cohesion: float
    draws: FloatArray
    credible: bool
    copies: tuple[int, ...]
    jurors: int

    @cached_property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.draws, [0.025, 0.975])
        return min(float(low), self.value), max(float(high), self.value)

    def clearly_above(self, other: "Estimate") -> bool:
        """With one juror each, two spaces only judge each other, which cannot tell them apart."""
        if not other.credible:
            return self.credible
        return max(self.jurors, other.jurors) > 1 and bool(
            np.quantile(self.draws - other.draws, 0.025) > 0
        )


def agreement_matrix(surveys: Sequence[Survey]) -> FloatArray:
    """The mean share of nearest neighbours that each pair of spaces has in common."""
    matrix = np.eye(len(surveys))
    for a, b in combinations(range(len(surveys)), 2):
        matrix[a, b] = matrix[b, a] = shared_share(surveys[a].near, surveys[b].near).mean()
    return matrix


def estimate(
    surveys: Sequence[Survey], origins: Sequence[set[int]], progress: Progress = SILENT
) -> list[Estimate]:
    """`origins[i]` are the original spaces that space i was made from: just i, for an original.

    Only originals vote, copies share one vote, and neither a space nor its copies judge it or what
    was made from it. A space of several origins gets the mean of their juries' verdicts.
    """
    originals = [i for i, origin in enumerate(origins) if origin == {i}]
    related = np.eye(len(surveys), dtype=bool)
    for a, b in progress.part(0, 0.4).over(list(combinations(originals, 2))):
        related[a, b] = related[b, a] = surveys[a].copies(surveys[b])
    credible = _credible(surveys, originals, related)
    votes = credible / related.sum(axis=1)
    jurors = ~related @ votes
    everyone = _ballot(surveys, votes)

    def judge_family(own: int) -> dict[tuple[int, int], FloatArray]:
        # A space that contains all the others has no stranger to judge it, so they must.
        barred = related[own] if jurors[own] else np.arange(len(surveys)) == own
        jury = _jury(everyone - _ballot(surveys, votes * barred))
        return {
            (i, own): _verdict(surveys[i], jury)
            for i, origin in enumerate(origins)
            if own in origin
        }

    families = spread(
        judge_family, originals if jurors[credible].any() else [], progress.part(0.4, 1)
    )
    verdicts = {pair: verdict for family in families for pair, verdict in family.items()}
    rows = len(surveys[0].wide)
    resamples = np.random.default_rng(0).multinomial(rows, np.full(rows, 1 / rows), _RESAMPLES)
    weights = np.vstack([np.ones(rows), resamples]) / rows
    results = []
    for index, origin in enumerate(origins):
        cohesion, consensus = weights @ surveys[index].cohesion, None
        if verdicts:
            consensus = np.maximum(
                weights @ np.mean([verdicts[index, i] for i in origin], axis=0), 0
            )
        believed = bool(credible[[*origin]].any())
        # The floor lets a credible space that nobody agrees with still rank above noise.
        values = believed * cohesion * (1 if consensus is None else np.maximum(consensus, 0.05))
        results.append(
            Estimate(
                value=float(values[0]),
                consensus=None if consensus is None else float(consensus[0]),
                cohesion=float(cohesion[0]),
                draws=values[1:],
                credible=believed,
                copies=tuple(i for i in originals if i != index and related[index, i]),
                jurors=round(float(jurors[[*origin]].min())),
            )
        )
    return results


def _credible(surveys: Sequence[Survey], originals: list[int], related: BoolArray) -> BoolArray:
    """Originals that an unrelated one agrees with beyond chance, or that have structure."""
    rows, count = surveys[0].near.shape
    chance = count / max(rows - 1, 1)
    enough = chance + 0.01 + 6 * np.sqrt(chance * (1 - chance) / (rows * count))
    credible = np.zeros(len(surveys), bool)
    for i in originals:
        others = (surveys[j].near for j in originals if not related[i, j])
        agreed = any(shared_share(surveys[i].near, near).mean() > enough for near in others)
        credible[i] = rows < FEWEST_ROWS or agreed or surveys[i].has_structure
    return credible


def _ballot(surveys: Sequence[Survey], votes: FloatArray) -> FloatArray:
    """Symmetric affinities in which each space lends its vote to its neighbours, nearest most."""
    rows = len(surveys[0].wide)
    ballot, items = np.zeros((rows, rows), np.float32), np.arange(rows)[:, None]
    for survey, vote in zip(surveys, votes):
        if vote:
            chosen = survey.wide[:, : 2 * neighbour_count(rows)]
            ballot[items, chosen] += vote / (np.arange(chosen.shape[1]) + 3)
            ballot[chosen, items] += vote / (np.arange(chosen.shape[1]) + 3)
    return ballot


def _jury(ballot: FloatArray) -> IntArray:
    """Each item's place (N, N) in the jury's list for each row, which ranks by shared
    neighbours."""
    profiles, rows = unit_rows(ballot), len(ballot)
    lists = neighbour_lists(-(profiles @ profiles.T), 2 * region_count(rows), seed=0)
    places = np.full((rows, rows), rows, np.int16)
    np.put_along_axis(places, lists, np.arange(lists.shape[1], dtype=np.int16), axis=1)
    return places


def _verdict(survey: Survey, jury: IntArray) -> FloatArray:
    """For each row, the share of its k neighbours among the jury's 2k, beyond chance.

    Near neighbours count one third and the wider region two thirds: first tier needs both.
    """
    rows, shares = len(jury), []
    for count in (neighbour_count(rows), region_count(rows)):
        found = np.take_along_axis(jury, survey.wide[:, :count], axis=1) < 2 * count
        chance = min(2 * count / (rows - 1), 0.9)
        shares.append((found.mean(axis=1) - chance) / (1 - chance))
    return np.average(shares, axis=0, weights=[1, 2])
