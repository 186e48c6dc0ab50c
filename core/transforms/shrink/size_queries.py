"""The queries by which a size is measured, and what each of them should find."""

from typing import Any, NamedTuple

import numpy as np

from ...algorithms.distances.pairwise import ranking, smallest
from ...arrays import FloatArray, IntArray, sample_rows
from ...evaluation.answer_measures import DISCOUNTS, by_answers, ideal_dcg
from ...evaluation.judging.item_judging import assess
from ...evaluation.relevance import Basis, choose_basis, judged_among
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...search.encoding import encode
from ...search.passages import parts_of, passage_scores, passage_space
from ...search.questions import are_questions, search_set
from .fidelity import (
    NEAR,
    HeldOut,
    Reference,
    Wanted,
    all_distances,
    diffusion_classes,
    reference_for,
    sample_with_neighbours,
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


def _held_out(study: Study, parent: Space) -> HeldOut:
    """Items that ask; or passages, since those are what a space of long texts stores."""
    classes, parts = study.collection.classes, parts_of(study, parent)
    if parts and (passages := passage_space(study, parent)):
        classes = np.repeat(classes[parent.rows], np.diff(parts.starts))
        return reference_for(classes, passages, like_questions=True)
    return reference_for(classes, parent, like_questions=may_be_asked(study, parent))


def without_labels(study: Study, parent: Space) -> SizeQueries:
    held = _held_out(study, parent)
    return SizeQueries(held, held.by_diffusion, "estimate")


def by_items(study: Study, parent: Space, use_labels: bool, progress: Progress) -> SizeQueries:
    """Held-out items, which should find their classes."""
    asked = may_be_asked(study, parent)
    held = _held_out(study, parent)
    basis = choose_basis(study, parent.rows, use_labels=use_labels)
    if basis == "judgements" and not passage_space(study, parent):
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
        ranks = np.argsort(ranking(all_distances(space.take(rows)))) + 1
        apart += weight * np.log(ranks + _RANK_OFFSET)
        progress.check()
    apart = np.exp(apart)
    np.fill_diagonal(apart, np.inf)
    alike = diffusion_classes(apart, squared=True)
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
    answers = relevance.gains[relevance.topics] if answered else None
    if passage_space(study, parent) and are_questions(study, parent, asked):
        rows, reference = _among_passages(study, parent, asked, answers, progress)
    else:
        rows, reference = _among_items(study, parent, asked, answers, progress)
    every, depth = np.arange(len(asked)), min(NEAR, len(rows))
    if answered:
        gains: FloatArray = relevance.gains[relevance.topics][:, rows].toarray()
        weights = DISCOUNTS[:depth] / ideal_dcg(relevance)[:, None]
        return SizeQueries(reference, Wanted(every, gains, weights), "answers")
    first = np.arange(len(rows)) == smallest(reference.distances[0], 1)
    return SizeQueries(reference, Wanted(every, first, np.ones((len(asked), depth))), "queries")


def _among_items(
    study: Study, parent: Space, asked: QuerySet, answers: Any, progress: Progress
) -> tuple[IntArray, Reference]:
    """The rows that the queries search, with any sparse `answers` (Q, N) among them."""
    rows = parent.rows
    if len(rows) > _ALL_ITEMS:
        rivals = search_set(study, parent, asked, _RIVALS, progress.quiet()).rows
        rows = np.union1d(sample_with_neighbours(parent), rivals[rivals >= 0])
        if answers is not None:
            rows = np.union1d(rows, np.intersect1d(answers.indices[:_ALL_ITEMS], parent.rows))
    questions = are_questions(study, parent, asked)
    return rows, Reference(
        passage_space(study, parent) or parent,
        parent.take(rows),
        encode(study, parent, asked, progress),
        like_items=not questions,
        like_questions=questions,
    )


def _among_passages(
    study: Study, parent: Space, asked: QuerySet, answers: Any, progress: Progress
) -> tuple[IntArray, Reference]:
    """The same for long texts: of many passages, the rivals, each answer's best and a sample."""
    parts, passages = parts_of(study, parent), passage_space(study, parent)
    assert parts and passages
    questions = encode(study, parent, asked, progress)
    chosen = passages.rows
    if len(chosen) > _ALL_ITEMS:
        found = [sample_rows(len(chosen), _ALL_ITEMS // 2)]
        for number, question in enumerate(progress.quiet().over(questions)):
            scores = passage_scores(passages, question[None])
            found.append(smallest(-scores, 2 * _RIVALS)[0])
            own = np.intersect1d(() if answers is None else answers[[number]].indices, parent.rows)
            for place in parent.places(own):
                found.append(parts.starts[[place]] + scores[0, parts.of(place)].argmax())
        chosen = np.unique(np.concatenate(found))
    places, starts = np.unique(parts.starts.searchsorted(chosen, "right") - 1, return_index=True)
    stored = passages.take(chosen)
    reference = Reference(
        passages, stored, questions, like_items=False, like_questions=True, starts=starts
    )
    return parent.rows[places], reference
