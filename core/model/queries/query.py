"""What a user asks of a space, as a plain value that a study can save."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...media.image.drawings import Stroke
from ...media.registry import IMAGE, MESH, medium_of
from ..collection import Collection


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
