"""How far apart a query and one item are in a space, when either has been changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT
from ..search.encoding import encode
from ..search.queries.vector import VectorRow
from ..search.questions import adds_scores, members_for, scores_in, weighted_evidence


@dataclass(frozen=True, eq=False)
class Versions:
    """An item as it is, and then `count - 1` changes of it.

    They have `vectors` under the version of each extractor and, if they are texts, those `texts`.
    """

    count: int
    vectors: Mapping[str, FloatArray]
    texts: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Match:
    """A `query` and the item in `row`, of which a question concerns the passage at `offset`."""

    study: Study
    query: Query
    row: int
    offset: int = 0

    @property
    def _is_stored(self) -> bool:
        return self.query.row(self.study.collection) is not None

    def is_scored(self, space: Space) -> bool:
        """Whether the space ranks this query by a score, and not by a distance of vectors."""
        if self._is_stored:
            return False
        is_keywords = bool(space.index and self.query.text)
        return is_keywords or adds_scores(self.study, space, QuerySet.of(self.query))

    def members(self, space: Space) -> list[Space]:
        """The spaces whose scores a fusion adds up for this query; else the space alone."""
        if not (space.fusion and self.is_scored(space)):
            return [space]
        return members_for(self.study, space, QuerySet.of(self.query))

    def distances(self, space: Space, queries: Versions, items: Versions) -> FloatArray:
        """The distances (Q, I) between the versions of both. A score counts negatively.

        A fusion of like items gives its direct distance, since diffusion depends on other items.
        """
        if self.is_scored(space):
            score = self._fused_scores if space.fusion else self._keyword_scores
            return -score(space, queries, items)
        asked = self._encoded(space, queries, is_stored=self._is_stored)
        found = self._encoded(space, items, is_stored=True)
        if space.fusion:
            return space.fusion.between_versions(space.vectors, asked, found)
        few = space.with_vectors(np.arange(items.count), found)
        return (few.uncentred if self.query.is_question else few).distances_to(asked)

    def _encoded(self, space: Space, versions: Versions, *, is_stored: bool) -> FloatArray:
        """A shrunk space holds its items as codes, but takes an outside query in floats."""
        queries = {str(number): VectorRow() for number in range(versions.count)}
        given = QuerySet("", queries, vectors=versions.vectors)
        if is_stored and space.reduction:
            (parent,) = self.study.parents(space)
            return space.reduction.transform(encode(self.study, parent, given))
        return encode(self.study, space, given)

    def _keyword_scores(self, space: Space, queries: Versions, items: Versions) -> FloatArray:
        index, parts = space.index, space.parts
        place = int(space.places(np.array([self.row]))[0])
        if parts and parts.index:
            own = parts.of(place)
            index = parts.index
            place = own.start + max(parts.spans[own, 0].searchsorted(self.offset, "right") - 1, 0)
        assert index
        return index.scores_within(queries.texts, place, items.texts)

    def _fused_scores(self, fused: Space, queries: Versions, items: Versions) -> FloatArray:
        """A changed score earns the evidence that an item with that score has for the query."""
        asked, first = QuerySet.of(self.query), np.arange(1)
        evidence = weighted_evidence(self.study, fused, asked, SILENT)[first][0]
        total = np.zeros((queries.count, items.count))
        for member, earned in zip(self.members(fused), evidence):
            if (place := member.places(np.array([self.row]))[0]) < 0:
                continue
            scores = scores_in(self.study, member, asked, SILENT)[first][0]
            distances = self.distances(member, queries, items)
            changed = scores[place] - (distances - distances[0, 0])
            places = member.places(fused.rows)
            known = scores[places[places >= 0]]
            order = np.argsort(known)
            total += np.interp(changed, known[order], earned[places >= 0][order])
        return total
