"""Searching by outside queries, and by questions among them.

What helps an item find its class (centring, few axes, diffusion) removes the detail that finds one
answer. So a question gets each space's own similarity, and a fusion that only adds up scores.
"""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import FloatArray, IntArray
from ..errors import ShapescopeError
from ..model.queries import QuerySet
from ..model.recipes import Extracted, Fused
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from .engine import Batch, LazyRows, Results, search
from .queries import encode, out_of_reach, reaches

_DISTANCE_UNIT = 4  # a fused distance falls by 1/e over so many standard deviations of score


def are_questions(study: Study, space: Space, asked: QuerySet) -> bool:
    """True for typed texts, and for a set of vectors from models that were trained for cosine."""
    if not asked.first.is_typed:
        return False
    origins = (each for each in study.origins(space) if reaches(study, each, asked))
    return bool(asked.first.text) or all(each.has_unit_rows for each in origins)


def search_set(
    study: Study, space: Space, asked: QuerySet, k: int | None, progress: Progress = SILENT
) -> Results:
    """The best `k` items that pass the study's filter, for each of the outside queries."""
    searched, batch = as_batch(study, space, asked, progress.part(0, 0.5))
    return search(searched, batch, k, study.collection.mask, progress.part(0.5, 1))


def as_batch(
    study: Study, space: Space, asked: QuerySet, progress: Progress = SILENT
) -> tuple[Space, Batch]:
    """The space as it measures for those queries, and the queries as it takes them."""
    questions = are_questions(study, space, asked)
    if isinstance(space.recipe, Fused) and (questions or space.recipe.request.tuned):
        return space, Batch(distances=_fused_distances(study, space, asked, progress))
    if space.index and asked.first.text:
        scores = _scores(study, space, asked, progress)

        def distances(which: IntArray) -> FloatArray:
            with np.errstate(divide="ignore"):  # a text without any of the words is no result
                return np.reciprocal(found := scores[which], out=found)

        return space, Batch(distances=LazyRows(distances, len(asked)))
    vectors = encode(study, space, asked, progress)
    return space.uncentred if questions else space, Batch(vectors=vectors)


def _scores(study: Study, space: Space, asked: QuerySet, progress: Progress) -> LazyRows:
    """Similarities (Q, N) in an unfused space: higher is better."""
    if (index := space.index) and asked.first.text:
        texts = [query.text for query in asked.queries.values()]
        return LazyRows(lambda which: index.scores([texts[i] for i in which]), len(asked))
    searched, batch = as_batch(study, space, asked, progress)
    vectors = batch.vectors
    assert vectors is not None
    return LazyRows(lambda which: searched.similarities_to(vectors[which]), len(asked))


def standard_scores(
    study: Study,
    spaces: Sequence[Space],
    asked: QuerySet,
    rows: IntArray,
    progress: Progress = SILENT,
) -> LazyRows:
    """Scores (Q, S, R) of `rows`, in standard deviations from each query's mean in each space.

    An item that a space lacks is average there.
    """
    each_space = [_scores(study, space, asked, part) for space, part in progress.split(spaces)]
    places = [space.places(rows) for space in spaces]

    def compute(which: IntArray) -> FloatArray:
        standard = np.empty((len(which), len(spaces), len(rows)), np.float32)
        for number, (scores, own) in enumerate(zip(each_space, places)):
            found = np.clip(scores[which], -1e15, 1e15)
            found -= found.mean(axis=1, keepdims=True)
            found /= found.std(axis=1, keepdims=True) + np.float32(1e-12)
            whole = len(own) == found.shape[1] and own.min() >= 0
            standard[:, number] = found if whole else found[:, own] * (own >= 0)
        return standard

    return LazyRows(compute, len(asked))


def query_key(asked: QuerySet, place: int) -> str:
    """A key by which a query is known again in any set: by its text, its file or its vector."""
    query = asked.queries[asked.ids[place]]
    content = (" ".join(query.text.casefold().split()) or str(query.file or "")).encode(
        errors="replace"
    )
    if not content:
        content = next(iter(asked.vectors.values()))[place].astype(np.float32).tobytes()
    return hashlib.sha256(content).hexdigest()[:16]


def members_for(study: Study, fused: Space, asked: QuerySet) -> list[Space]:
    """The spaces that a fusion may use for those queries. It need not use them for like items."""
    assert isinstance(fused.recipe, Fused)
    request = fused.recipe.request
    wanted = [name for name in request.weights or request.candidates if name in study.names]
    spaces = study.chosen(wanted) if wanted else study.originals
    if not (members := [space for space in spaces if reaches(study, space, asked)]):
        raise ShapescopeError(out_of_reach(study, fused, asked))
    return members


def usual_weights(study: Study, spaces: Sequence[Space]) -> FloatArray:
    """Weights for questions that read no answer."""
    priors = {"bm25": 1.0, "characters": 0.25, "lsa": 0.15, "words": 0.1, "contexts": 0.02}
    ids = [s.recipe.extractor if isinstance(s.recipe, Extracted) else "" for s in spaces]
    return np.array([priors.get(name, 1.0) for name in ids])


def _fused_distances(study: Study, fused: Space, asked: QuerySet, progress: Progress) -> LazyRows:
    """A query whose answer helped to tune the weights gets those that were fitted without it."""
    assert isinstance(fused.recipe, Fused)
    request, members = fused.recipe.request, members_for(study, fused, asked)
    names = [space.name for space in members]
    chosen: list[Mapping[str, float]]
    if request.tuned and set(names) <= set(request.tuned[""]):
        keys = (query_key(asked, place) for place in range(len(asked)))
        chosen = [request.tuned.get(key, request.tuned[""]) for key in keys]
    else:
        chosen = [request.weights or dict(zip(names, usual_weights(study, members)))] * len(asked)
    weights = np.array([[each[name] for name in names] for each in chosen], np.float32)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    scores = standard_scores(study, members, asked, fused.rows, progress)

    def compute(which: IntArray) -> FloatArray:
        return np.exp(np.einsum("qs,qsn->qn", weights[which], scores[which]) / -_DISTANCE_UNIT)

    return LazyRows(compute, len(asked))
