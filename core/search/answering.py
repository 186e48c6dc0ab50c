"""Answering one query, with relevance feedback, qualifying words and a filter on real size."""

from collections.abc import Iterable

import numpy as np

from ..algorithms.metrics.distances import smallest
from ..arrays import BoolArray, FloatArray
from ..errors import ShapescopeError
from ..media.mesh.size import Size
from ..model.collection import Collection
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from .encoding import outside_content, outside_medium
from .engine import Batch, Results, distances_of, search
from .feedback import combine, with_marks, with_neighbours, with_surroundings, with_words
from .picture_search import picture_distances
from .questions import as_batch
from .word_search import find_text_encoder, word_distances

MAX_SIZE_RATIO = 1.25  # the factor within which spans are about one size
_SEEDS = 3  # so many of the best matches of words pull their neighbours up too
# How far words reorder the results of an example or of marks. More follows the words, and less
# keeps the likeness of shape.
_WORDS_WITH_EXAMPLE, _WORDS_WITH_MARKS = 0.7, 0.25
# So many of a picture's best matches are rescored by so many neighbours, which are sought among a
# pool of the best. A larger pool finds truer neighbours, and slows each stroke.
_RESCORED, _NEIGHBOURS, _POOL = 200, 6, 1000


def retrieve(study: Study, space: Space, query: Query, top: int | None = None) -> Results:
    """The `top` nearest items that pass the study's filter, or all of them."""
    collection, row = study.collection, query.row(study.collection)
    rows = None if row is None else np.array([row])
    if rows is not None and space.places(rows)[0] < 0:
        raise ShapescopeError(f"'{space.name}' has no vector for {query.name(collection)}.")
    if query.is_description(collection):
        batch = Batch(distances=_from_description(study, space, query)[None])
    elif query.good or query.bad or query.words(collection):
        batch = Batch(rows, distances=_refined(study, space, query)[None])
    elif query.item:
        batch = Batch(rows)
    else:
        space, batch = as_batch(study, space, QuerySet.of(query))
    mask = collection.mask
    if query.same_size:
        mask = _of_its_size(collection, query) & (True if mask is None else mask)
    return search(space, batch, top, mask).of(0)


def can_answer(study: Study, space: Space, query: Query) -> bool:
    """Whether the space can rank the query. A description needs the network's space, or a mark."""
    if not query.is_description(study.collection) or query.good or space.fusion:
        return True
    encoder = find_text_encoder(study)
    return encoder is None or encoder.space in study.origins(space)


def _of_its_size(collection: Collection, query: Query) -> BoolArray:
    row, medium = query.row(collection), outside_medium(collection, query)
    size = None if row is None else collection.size(row)
    if medium and medium.measure:
        size = medium.measure(outside_content(collection, query))
    if not (size and collection.size_columns):
        raise ShapescopeError(
            "Only meshes have a real size; query by one, and build an older study again."
        )
    ratios = collection.size_columns[Size._fields.index("span")].values / size.span
    return (ratios >= 1 / MAX_SIZE_RATIO) & (ratios <= MAX_SIZE_RATIO)


def _from_items(collection: Collection, space: Space, ids: Iterable[str]) -> FloatArray:
    """The distances (I, N) from those of the items that the space has."""
    places = space.places(np.sort(collection.rows(ids)))
    if not (places >= 0).any():
        return np.empty((0, len(space.rows)), np.float32)
    return space.distances_from(places[places >= 0])


def _refined(study: Study, space: Space, query: Query) -> FloatArray:
    """The distances (N,) from an example, moved by the query's marks and words."""
    collection = study.collection
    if query.item:
        own = _from_items(collection, space, [query.item])
    else:
        searched, batch = as_batch(study, space, QuerySet.of(query))
        own = distances_of(searched, batch, np.arange(1))
    good, bad = (_from_items(collection, space, ids) for ids in (query.good, query.bad))
    if query.is_typed:
        return _marked_first(collection, space, query, with_marks(own[0], good, bad))
    distances = combine(np.vstack([own, good]), bad)
    if not query.words(collection):
        return distances
    misfits = word_distances(study, query.text, space.rows)
    distances = with_words(distances, misfits, _WORDS_WITH_EXAMPLE)
    return _marked_first(collection, space, query, distances)


def _from_description(study: Study, space: Space, query: Query) -> FloatArray:
    """The distances (N,) from words or a picture. Good marks bring in the space's own."""
    collection, encoder = study.collection, find_text_encoder(study)
    is_picture = query.is_picture(collection)
    if not can_answer(study, space, query):
        raise ShapescopeError(
            f"This space cannot be searched by {'a picture' if is_picture else 'text'}. "
            "Mark a good result to bring it in."
        )
    if is_picture:
        distances = picture_distances(study, query, space.rows)
    else:
        distances = word_distances(study, query.text, space.rows)
    good, bad = (_from_items(collection, space, ids) for ids in (query.good, query.bad))
    if len(good):
        misfits = distances if encoder else np.minimum(distances, 1)
        distances = with_words(combine(good, bad), misfits, _WORDS_WITH_MARKS)
    elif is_picture and not query.bad:
        if space.fusion:
            distances = _shared_with_neighbours(space, distances)
    elif encoder and (query.bad or space is not encoder.space):
        offered = np.setdiff1d(collection.kept(space.rows), collection.rows(query.bad))
        best = offered[smallest(distances[None, space.places(offered)], _SEEDS)[0]]
        seeds = _from_items(collection, space, (collection.ids[row] for row in best))
        if len(seeds):
            distances = with_surroundings(
                distances, np.array([combine(s[None], bad) for s in seeds])
            )
    if is_picture and query.text:
        misfits = word_distances(study, query.text, space.rows)
        distances = with_words(distances, misfits, _WORDS_WITH_EXAMPLE)
    return _marked_first(collection, space, query, distances)


def _shared_with_neighbours(space: Space, misfits: FloatArray) -> FloatArray:
    """A picture's misfits, evened out among like items: one view of a mesh can mislead."""
    count = min(_POOL, int(np.isfinite(misfits).sum()))
    if count < 10 * _NEIGHBOURS:  # among so few, the nearest are not alike
        return misfits
    pool = smallest(misfits[None], count)[0]
    best, among = pool[:_RESCORED], np.sort(pool)
    nearest = smallest(space.distances_from(best, among), _NEIGHBOURS + 1)
    return with_neighbours(misfits, best, among[nearest[:, 1:]])


def _marked_first(
    collection: Collection, space: Space, query: Query, distances: FloatArray
) -> FloatArray:
    """The distances with the items that were marked good first, and those marked bad last."""
    good, bad = (np.isin(space.rows, collection.rows(ids)) for ids in (query.good, query.bad))
    last = distances[np.isfinite(distances)].max(initial=0) + 1
    return np.select([good, bad], [-1e-6, last], distances).astype(np.float32)
