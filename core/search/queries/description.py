"""Queries that describe what to find, and are not like the items: words and pictures."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ...algorithms.distances.pairwise import smallest
from ...arrays import FloatArray, IntArray
from ...errors import ShapescopeError
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ..engine import Batch
from ..feedback import combine, with_seed_neighbours, with_words
from ..word_search import find_text_encoder
from .example import SpaceQuery, distances_from_items

_SEEDS = 3  # so many of the best matches pull their neighbours up too
_WITH_MARKS = 0.25  # how far the description reorders the results of good marks


@dataclass(frozen=True, kw_only=True)
class Description(SpaceQuery):
    """It is matched by a network that knows captions. Good marks bring in any other space."""

    @abstractmethod
    def misfits(self, study: Study, rows: IntArray) -> FloatArray:
        """Return how badly it fits each of those items; infinity where it cannot mean one."""

    def can_search(self, study: Study, space: Space) -> bool:
        encoder = find_text_encoder(study)
        return bool(
            self.good or space.fusion or not encoder or encoder.space in study.origins(space)
        )

    def distinct_spaces(self, study: Study, spaces: list[Space]) -> list[Space]:
        return [space for space in spaces if self.can_search(study, space)] or spaces

    def preferred_space(self, study: Study, spaces: list[Space]) -> Space:
        encoder = find_text_encoder(study)
        return encoder.space if encoder else max(spaces, key=lambda space: len(space.rows))

    def batch(self, study: Study, space: Space, asked: QuerySet) -> tuple[Space, Batch]:
        if not self.can_search(study, space):
            raise ShapescopeError(
                f"This space cannot be searched by a {self.noun}. "
                "Mark a good result to bring it in."
            )
        distances = self.misfits(study, space.rows)
        good, bad = self.marked_distances(study.collection, space)
        if len(good):
            misfits = distances if find_text_encoder(study) else np.minimum(distances, 1)
            distances = with_words(combine(good, bad), misfits, _WITH_MARKS)
        else:
            distances = self.spread(study, space, distances, bad)
        if self.words:
            distances = self.reordered_by_words(study, space, distances)
        return space, Batch(distances=self.marked_first(study, space, distances)[None])

    def spread(
        self, study: Study, space: Space, misfits: FloatArray, bad: FloatArray
    ) -> FloatArray:
        """Return the `misfits` with the best matches' neighbours in `space` pulled up."""
        collection, encoder = study.collection, find_text_encoder(study)
        if not encoder or (space is encoder.space and not self.bad):
            return misfits
        offered = np.setdiff1d(collection.kept(space.rows), collection.rows(self.bad))
        best = offered[smallest(misfits[None, space.places(offered)], _SEEDS)[0]]
        seeds = distances_from_items(collection, space, (collection.ids[row] for row in best))
        if not len(seeds):
            return misfits
        return with_seed_neighbours(misfits, np.array([combine(seed[None], bad) for seed in seeds]))
