"""What a user asks of a space, as a plain value that a study can save."""

from dataclasses import dataclass, replace
from pathlib import Path

from .collection import Collection


@dataclass(frozen=True)
class Query:
    """An example to search by, with the user's feedback. A bookmark is a saved query.

    The example is the stored `item` with that id, an outside `file` or its bytes, or a `vector` of
    the named `space`. Among texts a `text` is an example too. Among other items it is words for
    what they show, alone or to qualify an example. `good` and `bad` are the ids of marked results.
    With `same_size`, only meshes of about the example's size are wanted.
    """

    item: str = ""
    file: Path | bytes | None = None
    vector: tuple[float, ...] = ()
    space: str = ""
    text: str = ""
    good: frozenset[str] = frozenset()
    bad: frozenset[str] = frozenset()
    same_size: bool = False

    @property
    def is_typed(self) -> bool:
        """Whether the text is all that there is to search by."""
        return not (self.item or self.file or self.vector)

    @property
    def example(self) -> "Query":
        """The query without its marks, and without words that only qualify it."""
        text = self.text if self.is_typed else ""
        return Query(self.item, self.file, self.vector, self.space, text)

    def row(self, collection: Collection) -> int | None:
        """The row of a stored example; None for an example from outside."""
        return collection.row(self.item) if self.item else None

    def words(self, collection: Collection) -> str:
        """The text, unless the items are texts and it is therefore an example."""
        return "" if collection.takes_texts else self.text

    def is_words(self, collection: Collection) -> bool:
        return self.is_typed and not collection.takes_texts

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
        return replace(self, item=item, good=present(self.good), bad=present(self.bad))

    def name(self, collection: Collection) -> str:
        """A short title."""
        if self.is_typed:
            return "Your text" if collection.takes_texts else f"“{self.text}”"
        if self.item:
            name = collection.name(collection.row(self.item))
        elif isinstance(self.file, Path):
            name = self.file.name
        else:
            name = "Your vector" if self.vector else "Pasted image"
        return f"{name}, but “{self.text}”" if self.text else name

    def label(self, collection: Collection) -> str:
        """The class of a stored example, if it has one."""
        return collection.label(collection.row(self.item)) if self.item else ""
