"""A running score of two spaces over the queries of a demonstration."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..model.collection import Collection
from ..model.queries.query import Query


@dataclass
class Duel:
    """Counts hits: results in the query's class or, if it has none, results marked as good.

    Only results shown before any feedback count, since marked items come first in both spaces.
    """

    names: tuple[str, str]
    _shown: dict[object, list[Sequence[int]]] = field(default_factory=dict)
    _hits: dict[object, list[int]] = field(default_factory=dict)

    def note(self, collection: Collection, query: Query, results: list[Sequence[int]]) -> None:
        asked, wanted = (query.example, query.text), query.label(collection)
        if not (query.good or query.bad):
            self._shown[asked] = results
        good = collection.rows(query.good)
        if asked in self._shown:
            self._hits[asked] = [
                sum(collection.label(row) == wanted if wanted else row in good for row in rows)
                for rows in self._shown[asked]
            ]

    @property
    def queries(self) -> int:
        return len(self._hits)

    @property
    def scores(self) -> list[int]:
        return [sum(hits[side] for hits in self._hits.values()) for side in range(2)]
