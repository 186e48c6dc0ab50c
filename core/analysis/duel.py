"""A running score of two spaces over the queries of a demonstration."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..model.collection import Collection
from ..model.queries import Query


@dataclass
class Duel:
    """A result scores if it is in the query's class or, without one, if the user marks it good.

    Only what a space showed before any mark counts, since marked items come first in both.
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
