"""Searching by outside queries, and by questions among them.

What helps an item find its class (centring, few axes, diffusion) removes the detail that finds one
answer. So a question gets each space's own similarity, and a fusion that only adds up scores.
"""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import BoolArray, FloatArray, IntArray
from ..errors import ShapescopeError
from ..media.pretrained.chunking import base_name
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import FUSED, Study
from ..progress import SILENT, Progress
from .encoding import can_encode, encode, out_of_reach
from .engine import NO_RESULT, Batch, LazyRows, Results, search
from .own_items import own_rows, without_own
from .passages import as_distances, by_best_vector, by_keywords, parts_of, passage_space

# benchmarks/quality/questions.py chooses this with each collection left out. More trusts networks
# more.
DENSE_WEIGHT = 0.12
_OUTSIDER = (
    0.03  # the weight of a space that `fused` leaves out; with none, answers could not add it
)
_LEXICAL_SKEW = 0.8  # lower takes networks for lexical spaces, and higher the reverse


def are_questions(study: Study, space: Space, asked: QuerySet) -> bool:
    """True for typed texts, and for a set of vectors from models that were trained for cosine."""
    if not asked.first.is_question:
        return False
    origins = (each for each in study.origins(space) if can_encode(study, each, asked))
    return bool(asked.first.text) or all(each.has_unit_rows for each in origins)


def search_set(
    study: Study, space: Space, asked: QuerySet, k: int | None, progress: Progress = SILENT
) -> Results:
    """The best `k` items that pass the study's filter, for each of the outside queries.

    A query that is one of the items does not find itself.
    """
    searched, batch = as_batch(study, space, asked, progress.part(0, 0.5))
    own = own_rows(study, asked)
    has_own = bool((own != NO_RESULT).any())
    depth = k + 1 if k and has_own else k
    found = search(searched, batch, depth, study.collection.mask, progress.part(0.5, 1))
    return without_own(found, own, k) if has_own else found


def as_batch(
    study: Study, space: Space, asked: QuerySet, progress: Progress = SILENT
) -> tuple[Space, Batch]:
    """The space as it measures for those queries, and the queries as it takes them."""
    questions = are_questions(study, space, asked)
    if adds_scores(study, space, asked):
        return space, Batch(distances=_fused_distances(study, space, asked, progress))
    if space.index and asked.first.text:
        scores = scores_in(study, space, asked, progress)

        def distances(which: IntArray) -> FloatArray:
            with np.errstate(divide="ignore"):  # a text without any of the words is no result
                return np.reciprocal(found := scores[which], out=found)

        return space, Batch(distances=LazyRows(distances, len(asked)))
    if questions and (passages := passage_space(study, space)):
        best = scores_in(study, space, asked, progress)
        rows = LazyRows(lambda which: as_distances(passages, best[which]), len(asked))
        return space, Batch(distances=rows)
    vectors = encode(study, space, asked, progress)
    return space.uncentred if questions else space, Batch(vectors=vectors)


def adds_scores(study: Study, space: Space, asked: QuerySet) -> bool:
    """Whether it is a fusion that ranks those queries by the sum of its members' evidence."""
    if not space.combination:
        return False
    return are_questions(study, space, asked) or asked.first.tuned_as in space.combination.tuned


def scores_in(study: Study, space: Space, asked: QuerySet, progress: Progress) -> LazyRows:
    """Similarities (Q, N) in an unfused space: higher is better."""
    if space.index and asked.first.text:
        texts = [query.text for query in asked.queries.values()]
        return LazyRows(lambda which: by_keywords(space, [texts[i] for i in which]), len(asked))
    parts, passages = parts_of(study, space), passage_space(study, space)
    if parts and passages and are_questions(study, space, asked):
        encoded = encode(study, space, asked, progress)
        return LazyRows(lambda which: by_best_vector(parts, passages, encoded[which]), len(asked))
    searched, batch = as_batch(study, space, asked, progress)
    vectors = batch.vectors
    assert vectors is not None
    return LazyRows(lambda which: searched.similarities_to(vectors[which]), len(asked))


def evidence(
    study: Study,
    spaces: Sequence[Space],
    asked: QuerySet,
    rows: IntArray,
    progress: Progress = SILENT,
    *,
    plain: bool = False,
) -> LazyRows:
    """What each space says (Q, S, R) for each of `rows`; the sum over spaces ranks them.

    Scores are standardised for each query. Lexical ones have a long tail, and count as they are.
    Those of a network are nearly normal, so only its outliers count much. Each of the two families
    has one vote, however many members it has. If `plain`, the standardised scores are given.
    """
    each_space = [scores_in(study, space, asked, part) for space, part in progress.split(spaces)]
    places, known = (
        [space.places(rows) for space in spaces],
        [_family(study, s, asked) for s in spaces],
    )
    priors = np.array([prior for _, prior in known], np.float32)
    if are_questions(study, spaces[0], asked):
        priors *= _sharpness(study, spaces)

    def compute(which: IntArray) -> FloatArray:
        found = np.empty((len(which), len(spaces), len(rows)), np.float32)
        lexical = np.empty(found.shape[:2], bool)
        for number, (scores, own) in enumerate(zip(each_space, places)):
            standard = _standardised(np.clip(scores[which], -1e15, 1e15))
            family = known[number][0]
            lexical[:, number] = _has_long_tail(standard) if family is None else family
            if not plain:
                dense = standard[~lexical[:, number]]
                outlying = np.maximum(dense, 0)
                standard[~lexical[:, number]] = DENSE_WEIGHT * (
                    outlying * outlying * outlying + 0.1 * dense
                )
            whole = len(own) == standard.shape[1] and own.min() >= 0
            found[:, number] = standard if whole else standard[:, own] * (own >= 0)
        if not plain:
            votes = np.where(lexical, (lexical @ priors)[:, None], (~lexical @ priors)[:, None])
            found *= (priors / votes)[..., None]
        return found

    return LazyRows(compute, len(asked))


def _sharpness(study: Study, spaces: Sequence[Space]) -> FloatArray:
    """Beside passages, a space that reads texts whole counts the less, the longer they are."""
    parts = [parts_of(study, space) for space in spaces]
    counts = [len(each) / (len(each.starts) - 1) for each in parts if each]
    return np.where([bool(each) for each in parts], 1, min(counts, default=1) ** -0.5)


def _standardised(scores: FloatArray) -> FloatArray:
    scores -= scores[:, :1].copy()  # equal scores become zeros, which no mean can round
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= scores.std(axis=1, keepdims=True) + np.float32(1e-12)
    return scores


def _has_long_tail(standard: FloatArray) -> BoolArray:
    """Whether each row is skewed even without its few best scores, which may be the answers."""
    bulk = _standardised(np.minimum(standard, 3))
    return (bulk * bulk * bulk).mean(axis=1) > _LEXICAL_SKEW


def _family(study: Study, space: Space, asked: QuerySet) -> tuple[bool | None, float]:
    """Whether the space is lexical, or None if only its scores can tell; and its weight there.

    Queries that are like the items have one family, weighted as it is for finding like items.
    """
    if not are_questions(study, space, asked):
        weights = study.space(FUSED).weights if FUSED in study.names else {}
        return True, weights.get(space.name, _OUTSIDER)
    medium, recipe = study.collection.medium, space.extracted
    if medium and study.collection.takes_texts and recipe:
        if (name := base_name(medium, recipe.extractor)) in medium.question_priors:
            return True, medium.question_priors[name]
        if medium.model_of(recipe.extractor):
            return False, 1.0
    return None, 1.0


def query_key(asked: QuerySet, place: int) -> str:
    """A key by which a query is known again in any set: by its text, its file or its vector."""
    query = asked.queries[asked.ids[place]]
    content = (" ".join(query.text.casefold().split()) or str(query.source or "")).encode(
        errors="replace"
    )
    if not content:
        content = next(iter(asked.vectors.values()))[place].astype(np.float32).tobytes()
    return hashlib.sha256(content).hexdigest()[:16]


def members_for(study: Study, fused: Space, asked: QuerySet) -> list[Space]:
    """The spaces that a fusion may use for those queries. It need not use them for like items."""
    spaces = fused.transform.inputs(study) if fused.transform else []
    if not (members := [space for space in spaces if can_encode(study, space, asked)]):
        raise ShapescopeError(out_of_reach(study, fused, asked))
    return members


def weighted_evidence(study: Study, fused: Space, asked: QuerySet, progress: Progress) -> LazyRows:
    """What each of a fusion's members adds (Q, S, N) to the score of each item.

    A query whose answer helped to tune the weights gets those that were fitted without it.
    """
    request, members = fused.combination, members_for(study, fused, asked)
    assert request
    names = [space.name for space in members]
    chosen: list[Mapping[str, float]] = [request.weights or dict.fromkeys(names, 1.0)] * len(asked)
    if set(names) <= set(overall := request.tuned.get(asked.first.tuned_as, {})):
        keys = (query_key(asked, place) for place in range(len(asked)))
        chosen = [request.tuned.get(key, overall) for key in keys]
    weights = np.array([[each[name] for name in names] for each in chosen], np.float32)
    weights /= max(request.weights.values(), default=1)
    found = evidence(study, members, asked, fused.rows, progress, plain=bool(request.weights))

    def compute(which: IntArray) -> FloatArray:
        weighted = found[which]
        weighted *= weights[which, :, None]
        return weighted

    return LazyRows(compute, len(asked))


def _fused_distances(study: Study, fused: Space, asked: QuerySet, progress: Progress) -> LazyRows:
    found = weighted_evidence(study, fused, asked, progress)

    def compute(which: IntArray) -> FloatArray:
        total = found[which].sum(axis=1)
        return 1 / (np.maximum(total, 0) + 1) - np.minimum(total, 0)  # positive, and falling

    return LazyRows(compute, len(asked))
