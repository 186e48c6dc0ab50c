"""Tuning a fusion to the answers of a query set."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ...algorithms.preference.answer_model import TUNING_DOUBT, fit_weights
from ...arrays import sample_rows
from ...errors import ShapescopeError
from ...evaluation.answer_measures import by_answers, score_set
from ...evaluation.judging.pooling import MOST_QUESTIONS, pool_of
from ...evaluation.relevance import FEWEST_QUERIES, NO_QUERIES, choose_queries
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...search.questions import are_questions, members_for, query_key
from ...wording import counted
from .fusing import fuse

_FOLDS = 5


def fuse_and_tune(
    study: Study,
    spaces: Iterable[str] | None,
    name: str,
    queries: str | None,
    progress: Progress,
    **choices: Any,
) -> Outcome:
    """The study with a new fusion, tuned to the answers of the set `queries` if that is named."""
    asked = choose_queries(study, queries or NO_QUERIES)
    study = fuse(
        study, spaces, name=name, progress=progress.part(0, 0.5 if asked else 1), **choices
    )
    notes = [f"{name}: {study.space(name).summary}"]
    if not asked:
        return Outcome(study, notes)
    study, told = tuned(study, name, asked, progress.part(0.5, 1))
    return Outcome(study, notes + told)


def tuned(study: Study, name: str, asked: QuerySet, progress: Progress = SILENT) -> Outcome:
    """The study with that fusion's weights for outside queries fitted to the answers.

    Each of these queries keeps weights that were fitted without it, so none is scored on its fit.
    """
    fused = study.space(name)
    if not fused.combination or fused.combination.weights:
        raise ShapescopeError("Weights are either given or tuned to answers, but not both.")
    answered = by_answers(study, asked, fused.rows).relevance.queries
    if len(answered) < FEWEST_QUERIES:
        raise ShapescopeError(
            f"Tuning needs {FEWEST_QUERIES} queries with answers; '{asked.name}' has too few."
        )
    used = asked.take(answered[sample_rows(len(answered), MOST_QUESTIONS)])
    members = members_for(study, fused, used)
    pool = pool_of(study, members, members, used, fused.rows, progress.part(0, 0.6, "Tuning"))
    keys = [query_key(used, place) for place in range(len(used))]
    fold = np.array([int(key, 16) % _FOLDS for key in keys])  # so that repeats share a fold

    def weights(without: int) -> dict[str, float]:
        found = np.exp(fit_weights(pool.take(fold != without), TUNING_DOUBT).mean)
        return {space.name: round(float(each), 3) for space, each in zip(members, found)}

    by_fold = [*map(weights, range(_FOLDS))]
    table = {used.first.tuned_as: weights(-1)} | {key: by_fold[f] for key, f in zip(keys, fold)}
    versions = [_with_weights(fused, {}), _with_weights(fused, table)]
    before, after = (
        score_set(study.replacing(each), each, used, None, part).means()["ndcg10"]
        for each, part in progress.part(0.6, 1).split(versions)
    )
    change = f"{after:.3f} tuned, and {before:.3f} untuned"
    note = f"On {counted(len(used), 'query')}, each left out of its own fit, nDCG@10 is {change}."
    # For like items, tuned weights would replace the re-ranking, which may be worth more.
    if after <= before and not are_questions(study, fused, used):
        return Outcome(study.replacing(versions[0]), [f"{note} So it stays untuned."])
    return Outcome(study.replacing(versions[1]), [note])


def _with_weights(fused: Space, table: dict[str, dict[str, float]]) -> Space:
    assert fused.combination
    return replace(fused, recipe=replace(fused.combination, tuned=table))
