"""What a user asks of a space, as a plain value that a study can save."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..arrays import FloatArray, IntArray
from ..media.image.drawings import Stroke
from ..media.registry import IMAGE, MESH, medium_of
from .collection import Collection


@dataclass(frozen=True)
class Query:
    """An example to search by, with the user's feedback. A bookmark is a saved query.

    The example is the stored `item` with that id, an outside `file` or its bytes, or a `vector` of
    the named `space`. Among texts a `text` is an example too. Among other items it is words for
    what they show, alone or to qualify an example. `good` and `bad` are the ids of marked results.
    With `same_size`, only meshes of about the example's size are wanted.

    A file or text that was made by a `change`, which is given in words, may name its `origin` item.
    A file that is a `part` is a piece of surface to look for, at its true or at `any_scale`.
    A sketch is its `strokes` on the pad. A bookmark has a `copy` of its file, in case that moves.
    """

    item: str = ""
    file: Path | bytes | None = None
    vector: tuple[float, ...] = ()
    space: str = ""
    text: str = ""
    good: frozenset[str] = frozenset()
    bad: frozenset[str] = frozenset()
    same_size: bool = False
    origin: str = ""
    change: str = ""
    part: bool = False
    any_scale: bool = False
    strokes: tuple[Stroke, ...] = ()
    copy: bytes = field(default=b"", compare=False, repr=False)

    @property
    def is_typed(self) -> bool:
        """Whether the text is all that there is to search by."""
        return not (self.item or self.file or self.vector or self.strokes)

    @property
    def example(self) -> "Query":
        """The query without its marks, and without words that only qualify it."""
        text = self.text if self.is_typed else ""
        return replace(self, text=text, good=frozenset(), bad=frozenset(), same_size=False)

    def row(self, collection: Collection) -> int | None:
        """The row of a stored example; None for an example from outside."""
        return collection.row(self.item) if self.item else None

    def words(self, collection: Collection) -> str:
        """The text, unless the items are texts and it is therefore an example."""
        return "" if collection.takes_texts else self.text

    def is_words(self, collection: Collection) -> bool:
        return self.is_typed and not collection.takes_texts

    def is_picture(self, collection: Collection) -> bool:
        """Whether it depicts what to find: a sketch from the pad, or an image among meshes."""
        if not self.file or collection.medium is not MESH:
            return bool(self.strokes)
        if isinstance(self.file, Path):
            return medium_of(self.file) is IMAGE
        return IMAGE.recognises(self.file)

    def is_description(self, collection: Collection) -> bool:
        """Whether it is words or a picture, which are not like the items and have no vectors."""
        return self.is_words(collection) or self.is_picture(collection)

    def marking(self, item: str, good: bool) -> "Query":
        """The query with `item` marked, or unmarked if it had that mark already."""
        if item == self.item:
            return self
        if good:
            return replace(self, good=self.good ^ {item}, bad=self.bad - {item})
        return replace(self, good=self.good - {item}, bad=self.bad ^ {item})

    def mark(self, item: str) -> str:
        """How `item` is marked: "good", "bad" or empty."""
        return "good" if item in self.good else "bad" if item in self.bad else ""

    def renamed(self, collection: Collection) -> "Query":
        """The query with its items' present ids, and without marks on items that have left."""

        def present(names: frozenset[str]) -> frozenset[str]:
            found = (collection.index.find(name, longer=False) for name in names)
            return frozenset(collection.ids[rows[0]] for rows in found if len(rows) == 1)

        item = self.item and collection.ids[collection.row(self.item)]
        origin = next(iter(present(frozenset([self.origin]))), "") if self.origin else ""
        return replace(
            self, item=item, origin=origin, good=present(self.good), bad=present(self.bad)
        )

    def name(self, collection: Collection) -> str:
        """A short title."""
        if self.part and not isinstance(self.file, Path):
            origin = collection.name(collection.row(self.origin)) if self.origin else "your query"
            return f"A piece of {origin}"
        if self.change:
            origin = collection.name(collection.row(self.origin)) if self.origin else "Your query"
            return f"{origin}, {self.change}"
        if self.is_typed:
            return "Your text" if collection.takes_texts else f"“{self.text}”"
        if self.item:
            name = collection.name(collection.row(self.item))
        elif isinstance(self.file, Path):
            name = self.file.name
        elif self.strokes:
            name = "Your sketch"
        else:
            name = "Your vector" if self.vector else "Pasted image"
        return f"{name}, but “{self.text}”" if self.text else name

    def label(self, collection: Collection) -> str:
        """The class of a stored example, or of the item that it was made from, if it has one."""
        item = self.item or self.origin
        return collection.label(collection.row(item)) if item and not self.part else ""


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
        vectors = {query.space: np.array([query.vector])} if query.vector else {}
        return cls("", {"": query.example}, vectors=vectors)

    @cached_property
    def ids(self) -> list[str]:
        return list(self.queries)

    @property
    def first(self) -> Query:
        """One that stands for the kind of all: texts, files, or nothing but `vectors`."""
        return next(iter(self.queries.values()))

    def title(self, name: str) -> str:
        """What to call the query with that id."""
        return self.queries[name].text or name

    def take(self, places: Sequence[int] | IntArray) -> "QuerySet":
        """The set with only the queries at those places."""
        queries = {self.ids[place]: self.queries[self.ids[place]] for place in places}
        vectors = {key: each[np.asarray(places)] for key, each in self.vectors.items()}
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
