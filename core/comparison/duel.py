"""A running score of two spaces over the queries of a demonstration."""

from dataclasses import dataclass, field

import numpy as np

from ..model.queries.answer import Answer
from ..model.queries.query import Query


@dataclass
class Duel:
    """Counts hits: known answers and results in the query's class, or else those marked as good.

    Its spaces must search without the marks, which would put the marked items first in both.
    """

    names: tuple[str, str]
    _hits: dict[tuple[Query, str], list[int]] = field(default_factory=dict)

    def note(self, answers: list[Answer], count: int) -> None:
        """Take the two spaces' answers to one query, of which so many results are shown."""
        first, query = answers[0], answers[0].query
        if query.is_live:
            return
        right = [*first.known, *first.study.collection.rows(query.good)]
        if classmates := [each.classmates for each in answers if each.classmates is not None]:
            right = list(np.concatenate(classmates))
        hits = [int(np.isin(each.rows[:count], right).sum()) for each in answers]
        self._hits[query.example, query.words] = hits

    @property
    def queries(self) -> int:
        return len(self._hits)

    @property
    def scores(self) -> list[int]:
        return [sum(hits[side] for hits in self._hits.values()) for side in range(2)]
