"""A named set of outside queries, with their vectors and answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...arrays import FloatArray, IntArray
from ...lazy import cached_property
from ...media.medium import Source
from ...results import digest
from .query import Query


@dataclass(frozen=True, eq=False)
class QuerySet:
    """Outside `queries` by their ids, under a `name`, with any graded `answers` by item id.

    An item that a query's answers lack counts as wrong, unless that query was only `marked` on a
    screen. `vectors` has a row for each query, under the name of an imported space or the version
    of an extractor. A row of NaN is missing. No export may overwrite the files in `sources`.
    """

    name: str
    queries: Mapping[str, Query]
    answers: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    marked: frozenset[str] = frozenset()
    vectors: Mapping[str, FloatArray] = field(default_factory=dict)
    sources: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if not self.queries or any(len(each) != len(self) for each in self.vectors.values()):
            raise ValueError("the vectors do not fit the queries")

    def __len__(self) -> int:
        return len(self.queries)

    @classmethod
    def of(cls, query: Query) -> "QuerySet":
        return cls("", {"": query.example}, vectors=query.vectors)

    @cached_property
    def ids(self) -> list[str]:
        return list(self.queries)

    @cached_property
    def key(self) -> str:
        """Equal for sets with the same content."""
        return digest(self)

    @property
    def first(self) -> Query:
        """One that stands for the kind of all: texts, files, or nothing but `vectors`."""
        return next(iter(self.queries.values()))

    @cached_property
    def files(self) -> dict[str, Source]:
        """The files of those queries that are files, by their ids."""
        return {name: q.source for name, q in self.queries.items() if q.source and not q.text}

    def title(self, name: str) -> str:
        """What to call the query with that id."""
        return self.queries[name].text or name

    def take(self, places: Sequence[int] | IntArray) -> "QuerySet":
        """The set with only the queries at those places."""
        queries = {self.ids[place]: self.queries[self.ids[place]] for place in places}
        vectors = {key: each[np.asarray(places)] for key, each in self.vectors.items()}
        return replace(self, queries=queries, vectors=vectors)

    def renaming(self, old: str, new: str) -> "QuerySet":
        """The set for a study in which the space `old` is called `new`."""
        vectors = {new if key == old else key: each for key, each in self.vectors.items()}
        queries = {name: query.renaming(old, new) for name, query in self.queries.items()}
        return replace(self, queries=queries, vectors=vectors)

    def with_query(self, name: str, query: Query) -> "QuerySet":
        if name in self.queries:
            return self
        vectors = {
            key: np.pad(each, ((0, 1), (0, 0)), constant_values=np.nan)
            for key, each in self.vectors.items()
        }
        return replace(self, queries={**self.queries, name: query}, vectors=vectors)

    def with_marks(self, name: str, marks: Mapping[str, float]) -> "QuerySet":
        """The set with `marks` as all that is known of that query's answers."""
        answers = {key: each for key, each in {**self.answers, name: marks}.items() if each}
        marked = frozenset(answers.keys() & {*self.marked, name})
        return replace(self, answers=answers, marked=marked)
