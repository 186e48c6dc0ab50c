"""What a comparison's figures mean on this collection, in words for a newcomer."""

import numpy as np

from ..comparison.comparing import Comparison
from ..evaluation.verdict.ranking import Ranking

_FEWEST = 4  # spaces; among fewer, a correlation of ranks says nothing
_FOLLOWS = 0.5  # the correlation of ranks from which uniformity is said to follow the ranking
_MEANINGS = {
    "First tier": "In {1}, {0:.0%} of the closest results are of the right class (“first tier”).",
    "nDCG@10": "In {1}, the first ten results earn {0:.0%} of a perfect score (“nDCG@10”).",
    "Estimate": "{1} leads the “estimate”, which needs no labels: how clearly a space groups the "
    "items, and how far the others confirm it.",
    "Judged": "The results of {1} come closest to what you judged alike.",
    "Forecast": "{1} is forecast to answer these questions best.",
}


def about_the_best(ranking: Ranking) -> str:
    """Return what the leading space's score means."""
    scores = {name: score[0] for name, score in ranking.scores.items()}
    is_measured = ranking.tiers or ranking.answered
    if ranking.camps:
        return "Neither is wrong, and statistics cannot choose. One click on a query's results can."
    if ranking.best not in scores or not (is_measured or len(scores) - len(ranking.fusions) > 1):
        return ""
    return _MEANINGS[ranking.measure].format(scores[ranking.best], ranking.best)


def about_uniformity(comparison: Comparison) -> str:
    """Return whether flatter histograms go with better spaces here."""
    ranking = comparison.ranking
    claim = "Flatter bars, and so a lower figure, are said to mark a better space."
    names = [name for name in ranking.scores if ranking.standing(name) != "left out"]
    if not comparison.has_all_maps or len(names) < _FEWEST:
        return f"{claim} The verdict does not rest on them."
    names.sort(key=lambda name: -ranking.scores[name][0])
    places = np.argsort([comparison.maps[name].uniformities.mean() for name in names]).argsort()
    agreement = np.corrcoef(places, np.arange(len(names)))[0, 1]
    if agreement >= _FOLLOWS:
        return f"{claim} Here they tend to."
    if agreement <= -_FOLLOWS:
        return f"{claim} Here they tend to mark a worse one."
    return f"{claim} Here they do not."


def about_the_fusion(ranking: Ranking) -> str:
    """Return whether combining spaces was measured to do better than the best, or clearly worse."""
    if ranking.rival:
        return ranking.rival.sentence
    scores = {name: score[0] for name, score in ranking.scores.items()}
    fusion = max(
        (name for name in ranking.fusions if name in scores), key=scores.__getitem__, default=""
    )
    if not (fusion and ranking.per_query and scores[fusion] > scores[ranking.best]):
        return ""
    return f"The combination “{fusion}” reaches {ranking.figure(scores[fusion])}."
