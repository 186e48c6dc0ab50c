"""What a query found. The commands, the API, Retrieve, the stage and figures all read this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray
from ...lazy import cached_property
from ...media.mesh.pieces.matches import PieceMatches
from ..space import Space
from ..study import Study
from .query import Query

PIECE_INDEX = "piece index"  # it stands where a space's name would
Grade = Literal["original", "hit", "miss", ""]


class Passage(NamedTuple):
    """A passage of a document: its `text`, which runs from the character `start` to `end`.

    `focus` is where, in the document, its sentence with most of the question's words starts, and
    `page` is the page of that place. `is_whole` says that the document has no other passage.
    """

    text: str
    start: int
    end: int
    focus: int
    page: int | None
    is_whole: bool


@dataclass(frozen=True, eq=False)
class Answer:
    """The `rows` of the `study` that a `query` found in a `space`, by ascending `distances`.

    A piece searches no space, and has its `places` on each mesh. `known` are the rows that are
    known to be right, and `notes` tell the user what the search left out.
    """

    study: Study
    query: Query
    space: Space | None
    rows: IntArray
    distances: FloatArray
    places: PieceMatches | None = None
    known: frozenset[int] = frozenset()
    notes: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.space.name if self.space else PIECE_INDEX

    def first(self, count: int) -> "Answer":
        return replace(self, rows=self.rows[:count], distances=self.distances[:count])

    def passage(self, row: int) -> Passage | None:
        """Return the place in that item's text which answers the query best."""
        return self.query.passage(self.study, self.space, row) if self.space else None

    @cached_property
    def passages(self) -> dict[int, Passage]:
        """The best passage of each result that has several, or pages. This reads their files."""
        found = {row: self.passage(row) for row in self.rows.tolist()}
        return {
            row: each for row, each in found.items() if each and (each.page or not each.is_whole)
        }

    @cached_property
    def classmates(self) -> IntArray | None:
        """The other items of the query's class that could be found; None if it has no class."""
        collection = self.study.collection
        if not (self.space and self.query.label(collection)):
            return None
        own = self.query.row(collection)
        wanted = collection.classes[self.query.original(collection) if own is None else own]
        offered = collection.kept(self.space.rows)
        return offered[(collection.classes[offered] == wanted) & (offered != own)]

    @cached_property
    def hits(self) -> BoolArray:
        """Whether each result is a known answer, or in the query's class."""
        classmates = () if self.classmates is None else self.classmates
        return np.isin(self.rows, [*self.known, *classmates])

    def grade(self, place: int) -> Grade:
        """Return how the result at `place` stands. It is no miss once the whole class was found."""
        if self.rows[place] == self.query.original(self.study.collection):
            return "original"
        if self.hits[place]:
            return "hit"
        return "miss" if place < self.class_complete_at else ""

    @cached_property
    def class_complete_at(self) -> int:
        """How many results it takes to find the whole class; more than all, if some are missing."""
        if self.classmates is None:
            return 0
        places = np.flatnonzero(np.isin(self.rows, self.classmates))
        is_whole = len(places) == len(self.classmates)
        return int(places.max(initial=-1)) + 1 if is_whole else len(self.rows) + 1
