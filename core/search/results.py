"""Queries: by stored items, by outside examples, and with feedback."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import BoolArray, FloatArray, IntArray
from ..errors import ShapescopeError
from ..media.mesh.size import Size
from ..metrics.distances import smallest
from ..model.collection import Collection
from ..model.space import Space
from ..model.study import Study
from .evaluation import measure
from .feedback import combine, with_surroundings, with_words
from .queries import ContentQuery, OutsideQuery
from .words import WordsQuery

ABOUT = 1.25  # the factor within which spans are about one size
_SEEDS = 3  # the best fits of words, whose surroundings count too
_WORDS_WITH_EXAMPLE, _WORDS_WITH_MARKS = 0.7, 0.25


@dataclass(frozen=True)
class Query:
    """The `example` is an item's row or lies outside; `good` and `bad` are marked rows.

    `words` say how the results should differ from the example. A `sized` query asks only for
    meshes of about the example's size.
    """

    example: int | OutsideQuery
    good: frozenset[int] = frozenset()
    bad: frozenset[int] = frozenset()
    words: WordsQuery | None = None
    sized: bool = False

    def marking(self, row: int, good: bool) -> "Query":
        """With `row` marked, or unmarked if it had that mark already."""
        if row == self.example:
            return self
        if good:
            return replace(self, good=self.good ^ {row}, bad=self.bad - {row})
        return replace(self, good=self.good - {row}, bad=self.bad ^ {row})

    def name(self, collection: Collection) -> str:
        example = self.example
        name = example.name if isinstance(example, OutsideQuery) else collection.name(example)
        return f"{name}, but {self.words.name}" if self.words else name

    def is_answered_by(self, study: Study, space: Space) -> bool:
        """Words alone reach only some spaces, until a result is marked good."""
        words = self.example
        if not isinstance(words, WordsQuery) or self.good or space.fusion or not words.listener:
            return True
        return words.reaches(study, space)

    def label(self, collection: Collection) -> str:
        return "" if isinstance(self.example, OutsideQuery) else collection.label(self.example)


@dataclass(frozen=True, eq=False)
class Results:
    """The collection's `rows`, nearest first, without a stored example itself."""

    rows: IntArray
    distances: FloatArray


def search(study: Study, space: Space, query: Query, top: int | None = None) -> Results:
    """The `top` nearest items that pass the filter, or all of them. Search is always exact."""
    if top is not None and top < 1:
        raise ShapescopeError("Ask for at least one result.")

    example = query.example
    if isinstance(example, WordsQuery):
        gaps = _from_words(study, space, query, example.for_study(study))
    else:
        gaps = _from_example(study, space, query)
    if query.words:
        misfits = query.words.for_study(study).gaps(study, space.rows)
        gaps = _marked_first(space, query, with_words(gaps, misfits, _WORDS_WITH_EXAMPLE))
    mask = study.collection.mask
    places = np.arange(len(space.rows)) if mask is None else np.flatnonzero(mask[space.rows])
    if query.sized:
        places = places[_of_its_size(study.collection, example)[space.rows[places]]]
    if query.words or isinstance(example, WordsQuery):
        places = places[np.isfinite(gaps[places])]
    offered = gaps if len(places) == len(gaps) else gaps[places]
    order = places[smallest(offered[None], len(places) if top is None else top + 1)[0]]
    if not isinstance(example, OutsideQuery):
        order = order[space.rows[order] != example]
    return Results(space.rows[order[:top]], gaps[order[:top]])


def _of_its_size(collection: Collection, example: int | OutsideQuery) -> BoolArray:
    size: Size | None
    if isinstance(example, ContentQuery) and example.medium.measure:
        size = example.medium.measure(example.content)
    else:
        size = None if isinstance(example, OutsideQuery) else collection.size(example)
    if not (size and collection.size_columns):
        raise ShapescopeError(
            "Only meshes have a real size; query by one, and build an older study again."
        )
    ratios = collection.size_columns[Size._fields.index("span")].values / size.span
    return (ratios >= 1 / ABOUT) & (ratios <= ABOUT)


def _from_rows(space: Space, rows: Iterable[int]) -> FloatArray:
    places = space.places(np.array(sorted(rows), np.int64))
    if not (places >= 0).any():
        return np.empty((0, len(space.rows)), np.float32)
    return space.distances_once(places[places >= 0])


def _from_example(study: Study, space: Space, query: Query) -> FloatArray:
    if isinstance(query.example, OutsideQuery):
        own = space.distances_to(query.example.vector(study, space))
    elif not len(own := _from_rows(space, [query.example])):
        raise ShapescopeError(f"'{space.name}' has no vector for {query.name(study.collection)}.")
    return combine(np.vstack([own, _from_rows(space, query.good)]), _from_rows(space, query.bad))


def _from_words(study: Study, space: Space, query: Query, words: WordsQuery) -> FloatArray:
    if not query.is_answered_by(study, space):
        words.vector(study, space)  # which says why not
    gaps, good = words.gaps(study, space.rows), _from_rows(space, query.good)
    if len(good):
        near = combine(good, _from_rows(space, query.bad))
        gaps = with_words(near, gaps if words.listener else np.minimum(gaps, 1), _WORDS_WITH_MARKS)
    elif words.listener and (query.bad or space is not words.listener.space):
        offered = np.setdiff1d(study.collection.kept(space.rows), list(query.bad))
        best = offered[smallest(gaps[None, space.places(offered)], _SEEDS)[0]]
        bad = _from_rows(space, query.bad)
        seeds = [combine(each[None], bad) for each in _from_rows(space, best.tolist())]
        gaps = with_surroundings(gaps, np.array(seeds)) if seeds else gaps
    return _marked_first(space, query, gaps)


def _marked_first(space: Space, query: Query, gaps: FloatArray) -> FloatArray:
    """And those that were marked bad last."""
    last = gaps[np.isfinite(gaps)].max(initial=0) + 1
    gaps = np.where(np.isin(space.rows, list(query.bad)), last, gaps)
    return np.where(np.isin(space.rows, list(query.good)), -1e-6, gaps).astype(np.float32)


def precision_curve(collection: Collection, query: Query, results: Results) -> FloatArray | None:
    """Of a whole ranking, without the items that the user marked; None if it has no hit."""
    unmarked = results.rows[~np.isin(results.rows, [*query.good, *query.bad])]
    if isinstance(query.example, OutsideQuery) or not query.label(collection):
        return None
    hits = collection.classes[unmarked] == collection.classes[query.example]
    return measure(hits[None])[1][0] if hits.any() else None
