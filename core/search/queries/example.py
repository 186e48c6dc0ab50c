"""Queries that a space ranks its items for, and among them those that are like the items."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, FloatArray
from ...errors import ShapescopeError
from ...media.mesh.size import Size
from ...model.collection import Collection
from ...model.queries.answer import Answer
from ...model.queries.query import Query
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ..encoding import can_encode
from ..engine import Batch, distances_of, search
from ..feedback import combine, with_words
from ..questions import as_batch, search_set
from ..word_search import word_distances

MAX_SIZE_RATIO = 1.25  # the factor within which spans are about one size
# How far words reorder an example's results. More follows the words, and less the likeness.
_WORDS_WITH_EXAMPLE = 0.7


@dataclass(frozen=True, kw_only=True)
class SpaceQuery(Query):
    """A query that gives the engine a `batch` of one."""

    @abstractmethod
    def batch(self, study: Study, space: Space, asked: QuerySet) -> tuple[Space, Batch]:
        """Return the space as it measures for this query, and the query with its feedback.

        `asked` is the query as a set of one, with any vectors that are known of it.
        """

    def search(
        self,
        study: Study,
        space: Space,
        top: int | None,
        stored: QuerySet | None,
        progress: Progress,
    ) -> Answer:
        if stored and self == self.example:
            return Answer(study, self, space, *search_set(study, space, stored, top).of(0))
        searched, batch = self.batch(study, space, stored or QuerySet.of(self))
        mask = study.collection.mask
        if self.same_size:
            mask = self._of_its_size(study.collection) & (True if mask is None else mask)
        return Answer(study, self, space, *search(searched, batch, top, mask).of(0))

    def size(self, collection: Collection) -> Size | None:
        return None

    def _of_its_size(self, collection: Collection) -> BoolArray:
        if not ((size := self.size(collection)) and collection.size_columns):
            raise ShapescopeError(
                "Only meshes have a real size; query by one, and build an older study again."
            )
        ratios = collection.size_columns[Size._fields.index("span")].values / size.span
        return (ratios >= 1 / MAX_SIZE_RATIO) & (ratios <= MAX_SIZE_RATIO)

    def marked_distances(self, collection: Collection, space: Space) -> list[FloatArray]:
        """Return the distances (M, N) from the items that are marked good, and from the bad."""
        return [distances_from_items(collection, space, ids) for ids in (self.good, self.bad)]

    def reordered_by_words(self, study: Study, space: Space, distances: FloatArray) -> FloatArray:
        misfits = word_distances(study, self.words, space.rows)
        return with_words(distances, misfits, _WORDS_WITH_EXAMPLE)

    def marked_first(self, study: Study, space: Space, distances: FloatArray) -> FloatArray:
        """Return the distances with the items that were marked good first, and the bad last."""
        good, bad = (
            np.isin(space.rows, study.collection.rows(ids)) for ids in (self.good, self.bad)
        )
        last = distances[np.isfinite(distances)].max(initial=0) + 1
        return np.select([good, bad], [-1e-6, last], distances).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class Example(SpaceQuery):
    """A query that has a vector in the spaces, as the items do."""

    def plain_batch(self, study: Study, space: Space, asked: QuerySet) -> tuple[Space, Batch]:
        """Return what `batch` does, without the feedback."""
        return as_batch(study, space, asked)

    def batch(self, study: Study, space: Space, asked: QuerySet) -> tuple[Space, Batch]:
        searched, plain = self.plain_batch(study, space, asked)
        if not (self.good or self.bad or self.words):
            return searched, plain
        own = distances_of(searched, plain, np.arange(1))
        return space, Batch(plain.rows, distances=self.with_feedback(study, space, own)[None])

    def with_feedback(self, study: Study, space: Space, own: FloatArray) -> FloatArray:
        """Return the distances (N,) that the marks and words make of the example's `own` (1, N)."""
        good, bad = self.marked_distances(study.collection, space)
        distances = combine(np.vstack([own, good]), bad)
        if not self.words:
            return distances
        return self.marked_first(study, space, self.reordered_by_words(study, space, distances))

    def can_search(self, study: Study, space: Space) -> bool:
        return can_encode(study, space, self)

    @property
    def wants_like_items(self) -> bool:
        return not (self.is_question or self.words)


def distances_from_items(collection: Collection, space: Space, ids: Iterable[str]) -> FloatArray:
    """Return the distances (I, N) from those of the items that the space has."""
    places = space.places(np.sort(collection.rows(ids)))
    if not (places >= 0).any():
        return np.empty((0, len(space.rows)), np.float32)
    return space.distances_from(places[places >= 0])
