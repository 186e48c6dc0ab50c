"""The queries by which a size is measured, and what each of them should find."""

from typing import NamedTuple

import numpy as np

from ..analysis.judging import assess
from ..arrays import FloatArray, IntArray, sample_rows
from ..metrics.distances import ranking, smallest
from ..model.queries import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress
from ..search.answers import DISCOUNTS, by_answers, ideal_dcg
from ..search.queries import encode
from ..search.questions import are_questions, search_set
from ..search.relevance import Basis, choose_basis, judged_among
from .fidelity import (
    NEAR,
    HeldOut,
    Reference,
    Wanted,
    all_distances,
    part_of,
    reference_for,
    sample_with_neighbours,
    surroundings,
)

_RANK_OFFSET = 8  # as in the preference model
_MOST_JUDGED, _MOST_QUESTIONS = 1000, 500
_ALL_ITEMS, _RIVALS = 5000, 20  # among more items, a question searches its rivals and a sample


class SizeQueries(NamedTuple):
    """The `reference` that searches, and what is `wanted` of it by that `basis`."""

    reference: Reference
    wanted: Wanted
    basis: Basis


def may_be_asked(study: Study, parent: Space) -> bool:
    """Whether questions may come, which search by another similarity than items do."""
    trained = all(origin.has_unit_rows for origin in study.origins(parent))
    return (trained or study.collection.takes_texts) and parent.uncentred is not parent


def without_labels(study: Study, parent: Space) -> SizeQueries:
    held = reference_for(study.collection, parent, like_questions=may_be_asked(study, parent))
    return SizeQueries(held, held.by_surroundings, "estimate")


def by_items(study: Study, parent: Space, use_labels: bool, progress: Progress) -> SizeQueries:
    """Held-out items, which should find their classes."""
    asked = may_be_asked(study, parent)
    held = reference_for(study.collection, parent, like_questions=asked)
    basis = choose_basis(study, parent.rows, use_labels=use_labels)
    if basis == "judgements":
        ends = np.unique([pair[:2] for pair in judged_among(study, parent.rows)])
        rows = np.union1d(held.rows, ends[:_MOST_JUDGED])
        held = HeldOut(parent, rows, study.collection.classes, like_questions=asked)
        return SizeQueries(held, held.wanting(_preferred(study, parent, rows, progress)), basis)
    if basis == "labels" and held.original.first_tier:
        return SizeQueries(held, held.by_labels, basis)
    return without_labels(study, parent)


def _preferred(study: Study, parent: Space, rows: IntArray, progress: Progress) -> np.ndarray:
    """Which pairs (N, N) of `rows` the user would call alike.

    The judged pairs were proposed by the spaces, and are so near that any size finds them. The
    preference that is fitted to them speaks for the other pairs too.
    """
    spaces = [space for space in study.originals if space.places(rows).min() >= 0] or [parent]
    preference = assess(study, spaces, rows, progress=progress).preference
    apart = np.zeros((len(rows), len(rows)), np.float32)
    for space, weight in zip(spaces, preference.weights / preference.weights.sum()):
        ranks = np.argsort(ranking(all_distances(part_of(space, rows)))) + 1
        apart += weight * np.log(ranks + _RANK_OFFSET)
        progress.check()
    apart = np.exp(apart)
    np.fill_diagonal(apart, np.inf)
    alike = surroundings(apart, squared=True)
    for *pair, is_alike in judged_among(study, rows):
        first, second = rows.searchsorted(pair)
        alike[first, second] = alike[second, first] = is_alike
    return alike


def by_set(
    study: Study, parent: Space, asked: QuerySet, use_answers: bool, progress: Progress
) -> SizeQueries:
    """Outside queries, which should find their answers, or else the parent's first result."""
    relevance = by_answers(study, asked, parent.rows).relevance.sample(_MOST_QUESTIONS)
    answered = use_answers and len(relevance) > 0
    asked = asked.take(relevance.queries if answered else sample_rows(len(asked), _MOST_QUESTIONS))
    rows = parent.rows
    if len(rows) > _ALL_ITEMS:
        rivals = search_set(study, parent, asked, _RIVALS, progress.quiet()).rows
        rows = np.union1d(sample_with_neighbours(parent), rivals[rivals >= 0])
        if answered:
            rows = np.union1d(rows, relevance.gains[relevance.topics].indices[:_ALL_ITEMS])
    questions = are_questions(study, parent, asked)
    reference = Reference(
        parent,
        part_of(parent, rows),
        encode(study, parent, asked, progress),
        like_items=not questions,
        like_questions=questions,
    )
    every, depth = np.arange(len(asked)), min(NEAR, len(rows))
    if answered:
        gains: FloatArray = relevance.gains[relevance.topics][:, rows].toarray()
        weights = DISCOUNTS[:depth] / ideal_dcg(relevance)[:, None]
        return SizeQueries(reference, Wanted(every, gains, weights), "answers")
    first = np.arange(len(rows)) == smallest(reference.distances[0], 1)
    return SizeQueries(reference, Wanted(every, first, np.ones((len(asked), depth))), "queries")
