"""What a fusion owes to each of its steps: whitening, re-ranking, and combining spaces."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..arrays import FloatArray
from ..evaluation.class_measures import MEASURES
from ..evaluation.intervals import half_interval
from ..evaluation.scoring import quick_score
from ..evaluation.verdict.pseudo_labels import varies
from ..evaluation.verdict.ranking import Ranking
from ..memo import rows_key
from ..model.recipes import one_of_each
from ..model.space import Space, with_reranking
from ..model.study import Study
from ..parallel import spread
from ..progress import Progress
from ..results import KeptMemo
from ..transforms.fuse.transform import Fuse
from ..wording import counted

NEEDS_LABELS = "Only labels can score the steps of a fusion; the estimate flatters re-ranking."
_SCORED_UNASKED = 5000  # items; among more, even one space's steps take seconds


@dataclass(frozen=True, eq=False)
class StepScores:
    """One space's first tier for each query: `whitened`, and then `reranked` too."""

    whitened: FloatArray
    reranked: FloatArray


_scores = KeptMemo(64, StepScores)


def step_scores(
    study: Study, ranking: Ranking, progress: Progress, *, every: bool
) -> dict[str, StepScores]:
    """Return the scores of `every` extracted or imported space, or else of just the best.

    There are none unless labels decide. The best has them only beside a fusion, to explain that.
    """
    rows = study.shared_rows(study.chosen(ranking.estimates))
    names = list(ranking.tiers)
    if not every:
        is_explained = (
            ranking.tiers and ranking.fusions and len(study.collection) <= _SCORED_UNASKED
        )
        names = [ranking.best] if is_explained else []
    spaces = [s for s in study.originals if s.name in names and varies(s.vectors)]

    def compute(space: Space) -> StepScores:
        alone = Fuse().combine(space.name, {space: 1.0}, progress.quiet())
        whitened, reranked = (
            quick_score(study, with_reranking(alone, rerank), rows, progress.quiet())
            for rerank in (False, True)
        )
        column = MEASURES.index("first_tier")
        return StepScores(whitened.values[:, column], reranked.values[:, column])

    def scored(space: Space) -> StepScores:
        key = (space.key, rows_key(rows), rows_key(study.collection.classes[rows]))
        return _scores.get(key, lambda: compute(space), study.revisions)

    return dict(zip((space.name for space in spaces), spread(scored, spaces, progress)))


def combined_share(study: Study, fusion: Space) -> str:
    """Return how many spaces a fusion has, such as "4 of 18 spaces"."""
    members = set(fusion.parents)
    offered = members | {space.name for space in one_of_each(study.originals)}
    spaces = counted(len(offered), "space")
    return spaces if members == offered else f"{len(members)} of {spaces}"


def credit(study: Study, ranking: Ranking, steps: Mapping[str, StepScores]) -> str:
    """Return a sentence on what the best fusion scores, and on the steps that lead there."""
    scores = {name: values.mean() for name, values in ranking.per_query.items()}
    fusions = [name for name in ranking.fusions if name in scores]
    if not fusions:
        return ""
    fused = study.space(max(fusions, key=scores.__getitem__))
    if ranking.asked:
        return f"For these queries, {fused.name} gives {scores[fused.name]:.0%}."
    assert fused.fusion
    combined, score = combined_share(study, fused), f"{scores[fused.name]:.0%}"
    if ranking.best not in steps:
        how = "whitens, combines and re-ranks" if fused.fusion.rerank else "whitens and combines"
        return f"{fused.name}, which {how} {combined}, gives {score}."
    whitened, reranked = steps[ranking.best].whitened.mean(), steps[ranking.best].reranked.mean()
    alone = f"Whitened, {ranking.best} gives {whitened:.0%}"
    if fused.fusion.rerank:
        alone += f", and re-ranked too, {reranked:.0%}"
    return f"{alone}. {fused.name} does that to {combined} together, and gives {score}."


def winner_with_steps(ranking: Ranking, steps: Mapping[str, StepScores]) -> str:
    """Return a sentence on which space leads once all are whitened and re-ranked."""
    if len(steps) < 2:
        return ""
    leader = max(steps, key=lambda name: steps[name].reranked.mean())
    top = steps[leader].reranked
    if leader == ranking.best:
        return f"With all whitened and re-ranked, {leader} still leads."
    if ranking.best not in steps:
        return f"Whitened and re-ranked, {leader} leads the original spaces with {top.mean():.0%}."
    lead = top - steps[ranking.best].reranked
    doubt = "" if lead.mean() > half_interval(lead) else ", which is too close to call"
    return f"With all whitened and re-ranked, {leader} leads with {top.mean():.0%}{doubt}."
