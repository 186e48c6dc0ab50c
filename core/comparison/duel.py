"""A running score of two spaces over the queries of a demonstration."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import IntArray
from ..model.queries.answer import Answer
from ..model.queries.query import Query

_NONE: frozenset[str] = frozenset()


@dataclass
class Duel:
    """Counts hits: known answers and results in the query's class, or else those marked as good.

    Here a mark is a verdict and no feedback, which would put the marked item first in both spaces.
    """

    names: tuple[str, str]
    _shown: dict[tuple[Query, str], list[IntArray]] = field(default_factory=dict)
    _hits: dict[tuple[Query, str], list[int]] = field(default_factory=dict)
    unmarked: list[Answer] = field(default_factory=list)

    def judged(self, answers: list[Answer]) -> list[Answer]:
        """Return the answers to show: those from before the marks, unless the query came marked."""
        query = answers[0].query
        if not (query.good or query.bad):
            self.unmarked = answers
        elif self.unmarked and self.unmarked[0].query == replace(query, good=_NONE, bad=_NONE):
            return [replace(each, query=query) for each in self.unmarked]
        else:
            self.unmarked = []
        return answers

    def note(self, answers: list[Answer], count: int) -> None:
        """Take the two spaces' answers to one query, of which so many results are shown."""
        first, query = answers[0], answers[0].query
        if query.is_live:
            return
        asked = query.example, query.words
        if not (query.good or query.bad):
            self._shown[asked] = [each.rows[:count] for each in answers]
        right = [*first.known, *first.study.collection.rows(query.good)]
        if classmates := [each.classmates for each in answers if each.classmates is not None]:
            right = list(np.concatenate(classmates))
        if asked in self._shown:
            self._hits[asked] = [int(np.isin(rows, right).sum()) for rows in self._shown[asked]]

    @property
    def queries(self) -> int:
        return len(self._hits)

    @property
    def scores(self) -> list[int]:
        return [sum(hits[side] for hits in self._hits.values()) for side in range(2)]
