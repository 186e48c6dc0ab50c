"""Whether another value of a setting, or another version of a plug-in, is clearly better."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray, IntArray
from ..evaluation.intervals import student_margin
from ..evaluation.scoring import quick_score
from ..evaluation.verdict.pseudo_labels import varies
from ..evaluation.verdict.ranking import Ranking
from ..model.study import Study
from .costs import SpaceCost, cost_of

VERSION = "Version"  # the axis along which a plug-in's versions lie
_FOLDS = 5
_ERROR_RATE = 0.025  # of calling a value better by chance, over all the values together
_LEAST_GAIN = 0.005  # a smaller one is lost in the rounding of the scores


class HeldOut(NamedTuple):
    """The `score` and the `gain` of choosing a variant on some queries, and using it on others.

    The gain is sure to within the `margin`.
    """

    score: float
    gain: float
    margin: float

    @property
    def is_clear(self) -> bool:
        return self.gain > max(self.margin, _LEAST_GAIN)


@dataclass(frozen=True, eq=False)
class Variation:
    """Spaces of one descriptor, each with its label along an `axis`, and how they score.

    The others are held against the `baseline`. `best` scores highest in the `ranking`, and
    `is_clear` says whether it beats the baseline beyond chance. Where labels or answers decide,
    that is judged on the queries that were `held_out` of the choice.
    """

    axis: str
    labels: dict[str, str]
    baseline: str
    best: str
    is_clear: bool
    held_out: HeldOut | None
    ranking: Ranking
    costs: dict[str, SpaceCost]


def held_out(scores: FloatArray, baseline: int, groups: IntArray) -> HeldOut:
    """Score each fold of the `groups` (Q,) by the row of `scores` (S, Q) that wins on the rest.

    The queries of one class rise and fall together, so the margin counts classes, not queries.
    """
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    folds = np.random.default_rng(0).permutation(len(sizes))[codes] % _FOLDS
    chosen = scores[baseline].astype(float)
    for fold in np.unique(folds) if len(sizes) > 1 else ():
        winner = scores[:, folds != fold].mean(axis=1).argmax()
        chosen[folds == fold] = scores[winner, folds == fold]
    gains = chosen - scores[baseline]
    residuals = np.bincount(codes, gains - gains.mean()) / sizes.mean()
    # The folds' choices share most of their classes, so luck is allowed for once for each rival.
    margin = student_margin(residuals, tail=_ERROR_RATE / max(len(scores) - 1, 1))
    return HeldOut(float(chosen.mean()), float(gains.mean()), margin)


def variation(
    study: Study, ranking: Ranking, axis: str, labels: Mapping[str, str], baseline: str
) -> Variation | None:
    """Return how the spaces named in `labels` compare; None if the ranking scores none of them."""
    if not (names := [name for name in labels if name in ranking.scores]):
        return None
    baseline = baseline if baseline in names else names[0]
    scores = ranking.scores
    best = max(names, key=lambda name: (scores[name][0], name == baseline))
    found = None
    if ranking.per_query:
        # Equal vectors tie, and so always find the first class, which would win by that alone.
        rivals = [n for n in names if n == baseline or varies(study.space(n).vectors)]
        by_query = np.array([ranking.per_query[name] for name in rivals])
        groups: IntArray = np.arange(by_query.shape[1])
        if ranking.tiers:
            rows = study.shared_rows(study.chosen(ranking.estimates))
            groups = study.collection.classes[quick_score(study, study.space(best), rows).queries]
        found = held_out(by_query, rivals.index(baseline), groups)
        is_clear = found.is_clear
    elif ranking.judged:
        is_clear = scores[best][1] > scores[baseline][2]
    else:
        is_clear = ranking.clearly_above(best, baseline)
    return Variation(
        axis=axis,
        labels={name: labels[name] for name in names},
        baseline=baseline,
        best=best,
        is_clear=is_clear and best != baseline,
        held_out=found,
        ranking=ranking,
        costs={name: cost_of(study, study.space(name), ranking.asked) for name in names},
    )
