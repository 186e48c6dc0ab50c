"""The place in a text that answers a question."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray
from ..errors import ShapescopeError
from ..media.text.passages import DEFAULT_LENGTH, SENTENCE, split
from ..media.text.words import content_words, words
from ..memo import Memo
from ..model.parts import PartIndex
from ..model.queries.answer import Passage
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from .encoding import encode
from .known_answers import look_up
from .passages import parts_of, passage_scores, passage_space
from .questions import members_for


class _Voter(NamedTuple):
    space: Space
    parts: PartIndex
    scores: Callable[[slice], FloatArray]


_voters: Memo[list[_Voter]] = Memo(8)


def best_passage(study: Study, space: Space, query: Query, row: int) -> Passage | None:
    """The passage of that item which answers a typed question best, as `space` sees it.

    In a fusion the members vote. A space that reads texts whole goes by the question's words.
    It is None for a text that cannot be read.
    """
    collection = study.collection
    if not collection.takes_texts:
        return None
    try:
        content = collection.load(row)
    except ShapescopeError:
        return None
    text, wanted = content.text, content_words(query.text)
    voters = _voters.get((space, query), lambda: _voters_for(study, space, query))
    spans = None
    votes: FloatArray = np.zeros(1)
    for voter in voters:
        if (place := voter.space.places(np.array([row]))[0]) < 0:
            continue
        own, scores = voter.parts.spans[voter.parts.of(place)], voter.scores(voter.parts.of(place))
        spans = np.minimum(own, len(text)) if spans is None else spans
        # Members may cut a text differently, so each votes with its passage at the same place.
        at = np.maximum(own[:, 0].searchsorted(spans.mean(axis=1), "right") - 1, 0)
        votes = votes + (scores[at] - scores.min()) / (np.ptp(scores) or 1)
    if spans is None:
        spans = split(text, DEFAULT_LENGTH)
        votes = np.array([len(wanted.intersection(words(text[a:b]))) for a, b in spans.tolist()])
    start, end = spans[np.argmax(votes)].tolist()
    sentences = SENTENCE.finditer(text, start, end)
    best = max(sentences, key=lambda each: len(wanted.intersection(words(each[0]))), default=None)
    focus = best.start() if best else start
    return Passage(text[start:end], start, end, focus, content.page_at(focus), len(spans) == 1)


def _voters_for(study: Study, space: Space, query: Query) -> list[_Voter]:
    asked = look_up(study, query).asked or QuerySet.of(query)
    voters = []
    with suppress(ShapescopeError):  # then the search says why
        for member in members_for(study, space, asked) if space.fusion else [space]:
            if (parts := parts_of(study, member)) and _is_at_hand(study, member, asked):
                voters.append(_Voter(member, parts, _scorer(study, member, parts, asked)))
    return voters


def _is_at_hand(study: Study, space: Space, asked: QuerySet) -> bool:
    """Whether the question can be described without a download."""
    (recipe,), medium = study.extractors(space), study.collection.medium
    return recipe.version in asked.vectors or not (medium and recipe.needs_download(medium))


def _scorer(
    study: Study, space: Space, parts: PartIndex, asked: QuerySet
) -> Callable[[slice], FloatArray]:
    if not (passages := passage_space(study, space)):
        assert parts.index
        return parts.index.scores([asked.first.text])[0].__getitem__
    question = encode(study, space, asked)

    def scores(own: slice) -> FloatArray:
        few = replace(passages, rows=passages.rows[own], vectors=passages.vectors[own])
        return passage_scores(few, question)[0]

    return scores
