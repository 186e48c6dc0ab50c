"""Scores of the vectors as they are: what an index gets without our centring, roots or scaling."""

from dataclasses import dataclass, replace

from ..algorithms.distances.metric import Metric
from ..arrays import FloatArray
from ..evaluation.answer_measures import score_set
from ..evaluation.class_measures import MEASURES
from ..evaluation.intervals import half_interval
from ..evaluation.relevance import FEWEST_QUERIES
from ..evaluation.scoring import quick_score
from ..evaluation.verdict.ranking import Ranking
from ..model.space import Space
from ..model.study import Study
from ..parallel import spread
from ..progress import Progress
from ..search.questions import are_questions


@dataclass(frozen=True, eq=False)
class RawScore:
    """The verdict's measure for each of its queries, by the plain `metric` "cosine" or "l2"."""

    metric: str
    values: FloatArray

    @property
    def mean(self) -> float:
        return float(self.values.mean())


def raw_scores(study: Study, ranking: Ranking, progress: Progress) -> dict[str, RawScore]:
    """Return the raw score of each space whose vectors a plain index could search.

    Fusions, codes and indexes of words have none. Nor has any space unless labels or answers
    decide: estimates and forecasts are relative, and could not be set beside ours.
    """
    ours, asked = ranking.per_query, ranking.asked
    rows = study.shared_rows(study.chosen(ranking.estimates))

    def is_plain_vectors(space: Space) -> bool:
        by_index = space.index and asked and asked.first.text
        return not (space.fusion or space.is_coded or by_index)

    def score(space: Space) -> RawScore:
        plain = Metric("cosine" if space.metric.name == "cosine" else "l2")
        used = space.uncentred if asked and are_questions(study, space, asked) else space
        if (used.metric.name, used.metric.scaling) == (plain.name, plain.scaling):
            return RawScore(plain.name, ours[space.name])
        raw = replace(space, metric=plain)
        if asked:
            return RawScore(plain.name, score_set(study, raw, asked, rows, progress.quiet()).ndcg)
        found = quick_score(study, raw, rows, progress.quiet())
        return RawScore(plain.name, found.values[:, MEASURES.index("first_tier")])

    spaces = [space for space in map(study.space, ours) if is_plain_vectors(space)]
    return dict(zip((space.name for space in spaces), spread(score, spaces, progress)))


def reversal(ranking: Ranking, raw: dict[str, RawScore]) -> str:
    """Return a sentence if, as the vectors are, another space leads the best beyond chance."""
    if ranking.best not in raw:
        return ""
    # Codes and indexes of words are deployed just as they were scored.
    scores = {n: each for n, each in ranking.per_query.items() if n not in ranking.fusions}
    scores |= {name: each.values for name, each in raw.items()}
    leader = max(scores, key=lambda name: scores[name].mean())
    lead = scores[leader] - scores[ranking.best]
    if len(lead) < FEWEST_QUERIES or lead.mean() <= half_interval(lead):
        return ""
    return (
        f"As the vectors are, {leader} leads {ranking.best} by {scores[leader].mean():.0%} to "
        f"{scores[ranking.best].mean():.0%}; {ranking.best} needs its preparation and metric."
    )
