"""What each space costs, and whether a cheaper one is as good as the best."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..arrays import FloatArray
from ..evaluation.verdict.ranking import Ranking
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..search.encoding import can_encode
from ..search.passages import passage_space
from ..search.questions import are_questions, members_for
from ..wording import in_bytes, in_seconds

SMALL_LOSS = 0.02  # of the best score: more names a cheaper space sooner, and a worse one too
_RISK = 0.025  # that any space which is called as good loses more than that
_FASTER = 3  # times: a busy machine alone can double a time
_SMALLER = 2
_DEARER = 1.5  # times: a space that costs this much more in any way is not cheaper
_NOTICEABLE = 0.0005  # seconds: smaller differences are lost in the reading of an item


@dataclass(frozen=True)
class SpaceCost:
    """The `bytes` that a search keeps for an item, and the seconds to describe an `item` and a
    `query`. Those are None unless all the space's extractors were timed."""

    bytes: int
    item: float | None = None
    query: float | None = None


def cost_of(study: Study, space: Space, asked: QuerySet | None) -> SpaceCost:
    """Return the cost of searching `space` by the queries `asked`, or else by like items."""
    questions = bool(
        asked and can_encode(study, space, asked) and are_questions(study, space, asked)
    )
    searched = members_for(study, space, asked) if asked and questions and space.fusion else [space]
    size = sum(_question_bytes(study, s) if questions else s.bytes_an_item for s in searched)
    origins = {origin for each in searched for origin in study.origins(each)}
    costs = [recipe.cost for recipe in study.extractors(*searched) if recipe.cost]
    if len(costs) < len(origins):
        return SpaceCost(size)
    return SpaceCost(size, sum(each.item for each in costs), sum(each.query for each in costs))


def _question_bytes(study: Study, space: Space) -> int:
    """Return an item's share of what questions search: an index, passages, or the vectors."""
    if index := space.index:
        total = sum(a.nbytes for a in (index.terms, index.starts, index.places, index.weights))
    else:
        total = (passage_space(study, space) or space).vectors.nbytes
    return max(1, round(total / len(space.rows)))


def frontier(scores: Mapping[str, float], costs: Mapping[str, float]) -> list[str]:
    """Return the spaces in `costs` that score higher than every cheaper one, cheapest first."""
    found: list[str] = []
    for name in sorted(costs, key=lambda name: (costs[name], -scores[name])):
        if not found or scores[name] > scores[found[-1]]:
            found.append(name)
    return found


def cheaper_advice(study: Study, ranking: Ranking, costs: Mapping[str, SpaceCost]) -> str:
    """Return a sentence on a cheaper space that labels or answers show to be as good, if any."""
    scores = ranking.per_query
    if not scores:
        return ""
    singles = [name for name in scores if name not in ranking.fusions]
    # A narrow leader may itself be the cheaper one.
    trials = [(ranking.best, singles), *((n, [ranking.best]) for n in ranking.contenders[1:2])]
    for dear, rivals in trials:
        # The scores say nothing of the items that a space lacks.
        rows = study.space(dear).rows
        whole = [name for name in rivals if (study.space(name).places(rows) >= 0).all()]
        if name := cheaper_equal(dear, whole, scores, costs):
            saved = ", and ".join(_savings(costs[name], costs[dear]))
            return f"{name} is as good as {dear}, to within {SMALL_LOSS:.0%}, and takes {saved}."
    return ""


def cheaper_equal(
    best: str,
    rivals: Iterable[str],
    scores: Mapping[str, FloatArray],
    costs: Mapping[str, SpaceCost],
) -> str | None:
    """Return the cheapest of the `rivals` that is clearly cheaper than `best`, and as good.

    `scores` has each space's score for the same queries.
    """
    cheaper = [name for name in rivals if _is_cheaper(costs[name], costs[best])]
    equal = [name for name in cheaper if _is_as_good(scores[name], scores[best], len(cheaper))]

    def relative_cost(name: str) -> float:
        ours, theirs = costs[name], costs[best]
        time = ours.item / theirs.item if ours.item and theirs.item else 1
        return time * ours.bytes / theirs.bytes

    return min(equal, key=relative_cost, default=None)


def _is_as_good(scores: FloatArray, best: FloatArray, tests: int) -> bool:
    """Return whether a paired test of non-inferiority, one of so many `tests`, rules out a loss.

    One query that loses everything is added. Without it, a few ties would have no variance, and
    pass for proof; with it, n ties bound the loss near 3/n, as the rule of three does.
    """
    losses = np.append(best - scores, best.max())
    error = losses.std(ddof=1) / np.sqrt(len(losses))
    bound = losses.mean() + NormalDist().inv_cdf(1 - _RISK / tests) * error
    return bool(bound < SMALL_LOSS * best.mean())


def _is_cheaper(ours: SpaceCost, theirs: SpaceCost) -> bool:
    dearer = (
        ours.bytes > _DEARER * theirs.bytes
        or _is_faster(theirs.item, ours.item, _DEARER)
        or _is_faster(theirs.query, ours.query, _DEARER)
    )
    return not dearer and bool(_savings(ours, theirs))


def _is_faster(ours: float | None, theirs: float | None, factor: float) -> bool:
    if ours is None or theirs is None:
        return False
    return theirs >= factor * ours and theirs - ours >= _NOTICEABLE


def _savings(ours: SpaceCost, theirs: SpaceCost) -> list[str]:
    """Return a phrase for each way in which `ours` is clearly less than `theirs`."""
    found = []
    if ours.item and theirs.item and _is_faster(ours.item, theirs.item, _FASTER):
        found.append(f"{in_seconds(ours.item)} an item against {in_seconds(theirs.item)}")
    elif ours.query and theirs.query and _is_faster(ours.query, theirs.query, _FASTER):
        found.append(f"{in_seconds(ours.query)} a query against {in_seconds(theirs.query)}")
    if _SMALLER * ours.bytes <= theirs.bytes:
        found.append(f"{in_bytes(ours.bytes)} against {in_bytes(theirs.bytes)}")
    return found
