"""A combination that the user is trying out, scored as Compare would score it."""

from ..evaluation.cross_validation import is_fitted
from ..evaluation.verdict.rank_spaces import rank
from ..evaluation.verdict.ranking import Ranking
from ..model.study import Study
from ..progress import Progress


def trial_words(
    study: Study, name: str, rivals: list[str], queries: str, use_labels: bool, progress: Progress
) -> str:
    """Return a sentence on the score of the space `name`, beside those of its `rivals`."""
    ranking = rank(
        study, [name, *rivals], use_labels=use_labels, queries=queries, progress=progress
    )
    if not ranking.per_query or name not in ranking.scores:
        return _without_truth(ranking, name, rivals)
    figures = {each: ranking.figure(score[0]) for each, score in ranking.scores.items()}
    others = " and ".join(f"{figures[each]} for {each}" for each in rivals if each in figures)
    words = f"{ranking.measure} {figures[name]}" + (f", against {others}." if others else ".")
    if ranking.tiers and is_fitted(study, study.space(name)):
        words += " A join is scored on queries that it was not fitted to, which a fusion is not."
    return words


def _without_truth(ranking: Ranking, name: str, rivals: list[str]) -> str:
    """An estimate favours any combination, so it cannot choose between weights."""
    order = list(ranking.estimates)
    shares = (ranking.agreement[order.index(name), order.index(each)] for each in rivals)
    shared = " and ".join(f"{share:.0%} with {each}" for share, each in zip(shares, rivals))
    needs = "Only labels or answers can say which weights are better."
    return f"Of its nearest items it shares {shared}. {needs}" if shared else needs
