"""Questions against long texts: each is scored by its best passage."""

from collections.abc import Sequence

import numpy as np

from ..arrays import FloatArray, blocks, map_rows, unit_rows
from ..memo import Memo
from ..model.parts import PartIndex
from ..model.space import Space
from ..model.study import Study

# Of the whole text's BM25 score, beside its best passage's. A question's words may lie far apart.
_CONTEXT = 0.5
_passage_spaces: Memo[Space] = Memo(8)


def parts_of(study: Study, space: Space) -> PartIndex | None:
    """The passages of the space, or of the one that it was reduced from."""
    if space.reduction:
        return parts_of(study, study.parents(space)[0])
    return space.parts


def passage_space(study: Study, space: Space) -> Space | None:
    """The space with a row for each passage; None unless its passages have vectors."""
    parts = parts_of(study, space)
    if not parts or parts.vectors is None:
        return None

    def make() -> Space:
        rows = np.arange(len(parts))
        if not space.reduction:
            assert parts.vectors is not None
            return space.with_vectors(rows, parts.vectors)
        parent = passage_space(study, study.parents(space)[0])
        assert parent
        return space.with_vectors(rows, map_rows(space.reduction.transform, parent.vectors))

    return _passage_spaces.get((space, parts), make)


def passage_scores(passages: Space, questions: FloatArray) -> FloatArray:
    """The similarities (Q, P) of the vectors of `questions` in a `passage_space`."""
    if _is_plain_cosine(passages):
        return unit_rows(questions) @ passages.vectors.T  # which needs no copy of the vectors
    return -passages.uncentred.distances_to(questions)


def as_distances(passages: Space, scores: FloatArray) -> FloatArray:
    """The distances that `passage_scores` stand for."""
    return np.maximum(1 - scores, 0) if _is_plain_cosine(passages) else -scores


def _is_plain_cosine(passages: Space) -> bool:
    metric = passages.metric
    is_cosine = metric.name == "cosine" and not metric.roots
    return is_cosine and not passages.transform and passages.has_unit_rows


def by_best_vector(parts: PartIndex, passages: Space, questions: FloatArray) -> FloatArray:
    """Each text's similarity (Q, N): that of its best passage."""
    each = blocks(len(questions), len(parts) // 8)
    return np.vstack([parts.best(passage_scores(passages, questions[block])) for block in each])


def by_keywords(space: Space, questions: Sequence[str]) -> FloatArray:
    """Each text's BM25 score (Q, N), by its best passage and as a whole."""
    assert space.index
    scores, parts = space.index.scores(questions), space.parts
    if parts and parts.index:
        scores *= _CONTEXT
        for block in blocks(len(questions), len(parts)):
            scores[block] += parts.best(parts.index.scores(questions[block]))
    return scores
