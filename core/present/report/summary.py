"""The report's first page: how good the leading space is, how sure that is, and what it costs."""

from dataclasses import dataclass

from ...comparison.comparing import Comparison
from ...comparison.costs import SpaceCost
from ...evaluation.verdict.ranking import Ranking
from ...model.space import Space
from ...model.study import Study
from ...transforms.shrink.size_curve import TradeOff
from ...wording import counted, in_bytes, in_seconds
from ..newcomer_notes import about_the_best

_MOST_BARS = 6  # more would push the example queries off the first page


@dataclass(frozen=True)
class Fact:
    question: str
    answer: str
    detail: str


@dataclass(frozen=True)
class Bar:
    """A space's `score`. Its `length`, and its interval from `low` to `high`, are percentages."""

    name: str
    standing: str
    score: float
    length: float
    low: float
    high: float
    size: str


def leaders(ranking: Ranking) -> list[str]:
    """Return the spaces that the verdict chose among, best first."""
    others = [name for name in ranking.estimates if ranking.standing(name) != "left out"]
    return list(dict.fromkeys([ranking.best, *others]))


def facts(study: Study, comparison: Comparison, curve: TradeOff | None) -> list[Fact]:
    ranking, found = comparison.ranking, []
    if not ranking.camps and (meaning := about_the_best(ranking)):
        figure = ranking.figure(ranking.scores[ranking.best][0])
        raw = comparison.raw.get(ranking.best)
        if raw and f"{raw.mean:.0%}" != figure:
            meaning += f" As its vectors are, {ranking.best} gives {raw.mean:.0%}."
        rival = ranking.rival.sentence if ranking.rival else ""
        detail = " ".join(filter(None, [meaning, ranking.credit, rival]))
        found.append(Fact("How good", figure, detail))
    if len(leaders(ranking)) > 1:
        found.append(_certainty(ranking))
    return [*found, _cost(study.space(ranking.best), comparison.costs[ranking.best], curve)]


def _certainty(ranking: Ranking) -> Fact:
    answer, reason = "Likely" if ranking.sure else "Not settled", ranking.reason
    if ranking.standing(ranking.best) == "as good":
        answer = "A tie"
    elif ranking.sure and (ranking.tiers or ranking.answered):
        answer, reason = "Settled", f"Query by query, the lead is beyond chance. {reason}"
    return Fact("How sure", answer, reason)


def _cost(space: Space, cost: SpaceCost, curve: TradeOff | None) -> Fact:
    total = in_bytes(cost.bytes * len(space.rows))
    words = f"{space.name} takes {total} for {counted(len(space.rows), 'item')}."
    if cost.item is not None and cost.query is not None:
        words += f" Describing an item took {in_seconds(cost.item)}"
        words += "." if cost.query == cost.item else f", and a query {in_seconds(cost.query)}."
    if curve and (point := curve.lossless):
        words += (
            f" Shrunk to {in_bytes(point.size.bytes)} an item, it keeps {point.share:.0%} of its "
            f"{curve.measure} and {point.neighbours.share:.0%} of its exact neighbours."
        )
    return Fact("What an item costs", in_bytes(cost.bytes), words)


def bars(comparison: Comparison) -> list[Bar]:
    """Return the leading spaces and then the best fusion; nothing if there is only one."""
    ranking = comparison.ranking
    names = [name for name in leaders(ranking) if name in ranking.scores][:_MOST_BARS]
    names += [name for name in ranking.fusions if name in ranking.scores][:1]
    if len(names) < 2:
        return []
    longest = max(max(ranking.scores[name]) for name in names) or 1
    found = []
    for name in names:
        length, low, high = (100 * max(each, 0) / longest for each in ranking.scores[name])
        found.append(
            Bar(
                name=name,
                standing="combined" if name in ranking.fusions else ranking.standing(name),
                score=ranking.scores[name][0],
                length=length,
                low=low,
                high=high,
                size=in_bytes(comparison.costs[name].bytes),
            )
        )
    return found
