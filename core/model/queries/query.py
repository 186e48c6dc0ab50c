"""What the engine needs to know of a query. The kinds themselves are in `core/search/queries`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ...arrays import FloatArray
from ...media.medium import Medium, Source
from ...progress import Progress
from ..collection import Collection

if TYPE_CHECKING:
    from ..space import Space
    from ..study import Study
    from .answer import Answer, Passage
    from .query_set import QuerySet

NewIds = Callable[[str], str | None]  # gives an item's present id, or None if it has left


@dataclass(frozen=True, kw_only=True)
class Query(ABC):
    """Something to search by, with the user's feedback. A step of a talk saves one.

    `good` and `bad` are the ids of marked results, and `words` qualify the example. With
    `same_size`, only meshes of about its size are wanted. A subclass is a frozen dataclass, which
    is saved by its annotations under the tag `kind`.
    """

    kind: ClassVar[str]
    noun: ClassVar[str] = "query"
    tuned_as: ClassVar[str] = ""  # a fusion's weights that were tuned to such queries have this key
    is_question: ClassVar[bool] = False  # it wants its answer, and not its like
    is_live: ClassVar[bool] = False  # it is made anew as a slider moves, so views keep still
    searches_spaces: ClassVar[bool] = True  # or else it has an index of its own, and takes no marks

    text = ""  # what was typed, if that is the whole example
    space = ""  # the space that it belongs to, if it belongs to one

    good: frozenset[str] = frozenset()
    bad: frozenset[str] = frozenset()
    words: str = ""
    same_size: bool = False

    # Searching

    @abstractmethod
    def search(
        self,
        study: "Study",
        space: "Space",
        top: int | None,
        stored: "QuerySet | None",
        progress: Progress,
    ) -> "Answer":
        """Rank the items that pass the filter. A set may have `stored` the query's vectors."""

    def prepare(self, study: "Study", progress: Progress) -> None:  # noqa: B027
        """Read and load what a search needs, so that it is quick; or raise the reason why not."""

    def renaming(self, old: str, new: str) -> Self:
        """Return the query for a study in which the space `old` is called `new`."""
        changes: dict[str, Any] = {"space": new}
        return replace(self, **changes) if self.space == old else self

    def can_search(self, study: "Study", space: "Space") -> bool:
        return True

    def preferred_space(self, study: "Study", spaces: "list[Space]") -> "Space | None":
        """Return the one of those unfused `spaces` that suits this kind of query, if any does."""
        return None

    def distinct_spaces(self, study: "Study", spaces: "list[Space]") -> "list[Space]":
        """Return those of the `spaces` whose answers are worth showing side by side."""
        return spaces

    def passage(self, study: "Study", space: "Space", row: int) -> "Passage | None":
        """Return the place in that item's text which answers the query best."""
        return None

    @property
    def wants_like_items(self) -> bool:
        """Whether it asks only for like items, which is what labels and judgements speak of."""
        return False

    # The example

    def row(self, collection: Collection) -> int | None:
        """Return the row of the stored item that the query is."""
        return None

    def original(self, collection: Collection) -> int | None:
        """Return the row of the item of which the query is a changed copy."""
        return None

    @property
    def source(self) -> Source | None:
        """The outside file or text that extractors describe."""
        return None

    def medium(self, collection: Collection) -> Medium | None:
        """Return the medium of the `source`."""
        return None

    def content(self, collection: Collection) -> Any:
        """Return the example as its medium reads it; None unless it is like the items."""
        return None

    @property
    def vectors(self) -> Mapping[str, FloatArray]:
        """The vectors (1, D) that it brings along, by the names of their spaces."""
        return {}

    def why_not_encoded(self, collection: Collection, space: "Space") -> str:
        return f"A {self.noun} has no vector in '{space.name}'; it can only be a single query."

    def has_real_size(self, collection: Collection) -> bool:
        """Whether `same_size` can be asked for. This reads no file."""
        return False

    @property
    def may_be_a_copy(self) -> bool:
        """Whether the user would want to hear that the study holds the example already."""
        return False

    # Names

    @abstractmethod
    def title(self, collection: Collection) -> str:
        """Return a short name of the example."""

    def heading(self, collection: Collection) -> str:
        """Return the title with any words, to stand above the `caption`."""
        title = self.title(collection)
        return f"{title}, but “{self.words}”" if self.words else title

    def caption(self, study: "Study") -> str:
        return "not in the study"

    def name(self, collection: Collection) -> str:
        """Return a name that stands on its own."""
        return self.heading(collection)

    @property
    def typed(self) -> str | None:
        """What the search box holds for it; None if it leaves the box alone."""
        return ""

    def label(self, collection: Collection) -> str:
        """Return the class that its results should have, if that is known."""
        rows = (self.row(collection), self.original(collection))
        return next((collection.label(row) for row in rows if row is not None), "")

    # Feedback and bookmarks

    @property
    def example(self) -> Self:
        """The query without the user's feedback."""
        return replace(self, good=frozenset(), bad=frozenset(), words="", same_size=False)

    def qualified(self, words: str) -> "Query | None":
        """Return the query with those `words`; None if it takes none."""
        return replace(self, words=words)

    def mark(self, item: str) -> str:
        """Return how `item` is marked: "good", "bad" or empty."""
        return "good" if item in self.good else "bad" if item in self.bad else ""

    def marking(self, item: str, good: bool) -> Self:
        """Return the query with `item` marked, or unmarked if it had that mark already."""
        if good:
            return replace(self, good=self.good ^ {item}, bad=self.bad - {item})
        return replace(self, good=self.good - {item}, bad=self.bad ^ {item})

    def recording_mark(self, study: "Study", item: str) -> "Study | None":
        """Return the study with what the mark on `item` says, if that outlasts the query."""
        return None

    def remap(self, new_ids: NewIds) -> Self | None:
        """Return the query with its items' present ids; None if it means nothing without one."""
        good, bad = (frozenset(filter(None, map(new_ids, ids))) for ids in (self.good, self.bad))
        return replace(self, good=good, bad=bad)

    def among(self, collection: Collection) -> Self:
        """Return a bookmark as it can be asked now, without marks on items that have left."""
        self.row(collection)  # which says so if the example itself has left
        return self.remap(collection.whole_id) or self

    @property
    def reads_a_file(self) -> bool:
        return False

    def as_bookmark(self, notes: list[str]) -> Self:
        """Return the query with whatever it needs to be asked again on another day."""
        return self
