"""The items of a study: their ids, their files and their columns."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from ..arrays import BoolArray, IntArray
from ..errors import ItemError, ShapescopeError, may_be_there
from ..lazy import cached_property
from ..media.intensity import IntensityWindows, ValueRange
from ..media.medium import Medium, file_source, same_as_read
from ..media.mesh.mesh import Direction
from ..media.mesh.size import Size
from ..media.registry import TEXT
from ..results import digest
from ..wording import as_list, counted, listed
from .columns import MISSING, PICTURES, Column, Kind
from .identity import IdIndex
from .table_options import TableOptions
from .ups import Ups, up_at

UNLABELLED = MISSING


def usable_queries(classes: IntArray) -> IntArray:
    """Rows that count in the averages: labelled, in a class of three or more."""
    sizes = np.bincount(classes + 1)[classes + 1]
    return np.flatnonzero((classes != UNLABELLED) & (sizes >= 3))


class ItemFile(NamedTuple):
    """What the file at an item's id held when it was read, and the medium's `stamp` of it then.
    A mesh also has its real `size`, and a deep picture the `span` of its values. `up` is the
    user's up with which a mesh was last described.

    An item whose file is `gone` keeps the `digest`, by which it is known if the file comes back.
    """

    digest: str
    stamp: str = ""
    gone: bool = False
    size: Size | None = None
    span: ValueRange | None = None
    up: Direction | None = None


class Skipped(NamedTuple):
    id: str
    cause: str


@dataclass(frozen=True)
class LabelSource:
    """Where builds get the values of a `column` for new items: a file, or else by its `kind`
    their folders, the starts of their names, or the folder's metadata files.

    `digest` is the file's when it was read. It `selects` the items if a build was given it for
    that. Folders that were only `guessed` to be classes count while they still look like it.
    """

    column: str
    path: Path | None = None
    digest: str = ""
    selects: bool = False
    guessed: bool = False
    kind: str = "folders"


@dataclass(frozen=True)
class ItemTable:
    """The table that was read with `options`, and whose `column` holds the texts or the images.

    If its rows are only `numbered`, their ids say nothing of which item is which.
    """

    path: Path
    column: str
    options: TableOptions = TableOptions()
    numbered: bool = False


def _named(columns: Sequence[Column], name: str | None) -> Column | None:
    """By its name, or else by that name in any letter case."""
    exact = (column for column in columns if column.name == name)
    loose = (c for c in columns if name and c.name.casefold() == name.casefold())
    return next(exact, None) or next(loose, None)


@dataclass(frozen=True, eq=False)
class Collection:
    """Items with `files` lie below `folder`, at their ids, or else in a column of the `table`.
    `labels` names the label set in use, and `ups` are the up directions that the user has set.

    `former_ids` leads from an id that an item once had to its present one. Until the user has
    chosen labels, a build `guesses_labels` from the folders. A `mask` limits analyses to some rows,
    `stand_ins` leads from a copy that is not counted to the row that is, and `captions` names the
    column that cards show. These three belong to a view, and are not saved.
    """

    ids: list[str] = field(default_factory=list)
    columns: tuple[Column, ...] = ()
    labels: str | None = None
    medium: Medium | None = None
    folder: Path | None = None
    table: ItemTable | None = None
    encoding: str | None = None  # of the folder's texts that are not in Unicode
    files: Mapping[str, ItemFile] = field(default_factory=dict)
    former_ids: Mapping[str, str] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()
    label_sources: tuple[LabelSource, ...] = ()
    guesses_labels: bool = True
    synthetic: bool = False
    ups: Ups = field(default_factory=dict)
    mask: BoolArray | None = None
    stand_ins: Mapping[int, int] = field(default_factory=dict)
    captions: str | None = None

    def __post_init__(self) -> None:
        if any(len(column.values) != len(self.ids) for column in self.columns):
            raise ValueError("a column does not fit the items")

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> IdIndex:
        return IdIndex(self.ids, self.former_ids)

    def row(self, name: str) -> int:
        """The item that `name` stands for, in any unambiguous spelling of its id or name."""
        rows = self.index.find(str(name), longer=False) or self.rows_named(str(name).strip())
        if len(rows) > 1:
            some = ", ".join(self.ids[row] for row in rows[:3])
            raise ShapescopeError(f"'{name}' could be any of {some}; give the whole id.")
        if not rows:
            example = f" such as '{self.ids[0]}'" if self.ids else ""
            raise ShapescopeError(f"There is no item '{name}'; give an id{example}.")
        return rows[0]

    @cached_property
    def _named_rows(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row in range(len(self)):
            found.setdefault(self.name(row), []).append(row)
        return found

    def rows_named(self, name: str) -> list[int]:
        """The items whose cards show that name."""
        return self._named_rows.get(name, [])

    def whole_id(self, name: str) -> str | None:
        """The id that `name` stands for; None unless it stands for exactly one."""
        rows = self.index.find(name, longer=False)
        return self.ids[rows[0]] if len(rows) == 1 else None

    def name_of(self, item: str) -> str:
        """The short name of the item with that id, or the id itself if the item has left."""
        return self.name(self.row(item)) if self.whole_id(item) else item

    def rows(self, names: str | Iterable[str]) -> IntArray:
        """The rows of several items, or of one."""
        return np.array([self.row(name) for name in as_list(names)], np.int64)

    def kept(self, rows: IntArray) -> IntArray:
        """Those of `rows` that pass the mask."""
        return rows if self.mask is None else rows[self.mask[rows]]

    def matching(self, text: str) -> IntArray:
        """The rows that pass the mask, and whose id, name or texts hold every word of `text`."""
        words = text.casefold().split()
        columns = [column.values for column in self.columns if column.kind == "text"]
        if "#" in text:  # which is all that a name has beyond its id
            columns.append(np.array([self.name(row) for row in range(len(self))], object))
        texts = (" ".join(parts).casefold() for parts in zip(self.ids, *columns))
        return self.kept(np.flatnonzero([all(word in each for word in words) for each in texts]))

    def find_column(self, name: str | None) -> Column | None:
        """Among those that the user brought."""
        return _named(self.columns, name)

    @cached_property
    def size_columns(self) -> list[Column]:
        """The meshes' sizes. One whose name the user has given to another starts with `mesh_`."""
        if not any(file.size for file in self.files.values()):
            return []
        blank = (*[np.nan] * (len(Size._fields) - 1), "")
        sizes = [self.size(row) or blank for row in range(len(self))]
        kinds: dict[str, Kind] = {"faces": "integer", "unit": "text"}
        columns = (
            Column.of(f"mesh_{n}" if self.find_column(n) else n, kinds.get(n, "number"), values)
            for n, values in zip(Size._fields, zip(*sizes))
        )
        return list(columns)

    def size(self, row: int) -> Size | None:
        file = self.file(row)
        return file.size if file else None

    def column(self, name: str) -> Column:
        if column := self.find_column(name) or _named(self.size_columns, name):
            return column
        known = listed(["id", *(each.name for each in (*self.columns, *self.size_columns))], 12)
        raise ShapescopeError(f"There is no column '{name}'; the study has {known}.")

    def with_column(self, column: Column) -> "Collection":
        """With `column` added, or in the place of the one of its name."""
        columns = {each.name: each for each in self.columns} | {column.name: column}
        return replace(self, columns=tuple(columns.values()))

    def without_columns(self, names: Sequence[str]) -> "Collection":
        """If the labels were among those, any that come later may be taken in their place."""
        kept = replace(self, columns=tuple(c for c in self.columns if c.name not in names))
        return replace(kept, labels=None, guesses_labels=True) if self.labels in names else kept

    def free_column_name(self, wishes: Iterable[str]) -> str:
        """The first of `wishes` that no column has, or else the last with a number."""
        names = list(wishes)
        names += [f"{names[-1]}-{number}" for number in range(2, len(self.columns) + 3)]
        return next(name for name in names if not self.find_column(name))

    @cached_property
    def label_column(self) -> Column | None:
        return self.find_column(self.labels)

    @cached_property
    def caption_column(self) -> Column | None:
        shown = (c for c in self.columns if c.kind not in PICTURES)
        others = (column for column in shown if column is not self.content_column)
        return _named(self.metadata, self.captions) or self.label_column or next(others, None)

    @cached_property
    def content_column(self) -> Column | None:
        """What holds the items themselves. Beside imported vectors, that is the longest prose."""
        if self.table:
            return self.find_column(self.table.column)
        if self.medium or self.has_pictures:
            return None
        prose = [c for c in self.columns if c.name != self.labels and c.prose_length]
        return max(prose, key=lambda column: column.prose_length, default=None)

    @property
    def takes_texts(self) -> bool:
        """Whether a typed text is an example like the items, and not words about them."""
        return bool(self.medium and self.medium.display.form == "text")

    @cached_property
    def shows_texts(self) -> bool:
        return self.takes_texts if self.medium else self.content_column is not None

    @property
    def origin(self) -> Path | None:
        """The folder or the table from which a build takes the items."""
        return self.table.path if self.table else self.folder

    @cached_property
    def label_sets(self) -> list[str]:
        others = (c for c in self.columns if not self.table or c is not self.content_column)
        return [c.name for c in others if c.name == self.labels or c.groups_items]

    @cached_property
    def classes(self) -> IntArray:
        """Each item's place among the `class_names`, or `UNLABELLED`."""
        column = self.label_column
        return column.categories[1] if column else np.full(len(self), UNLABELLED)

    @property
    def class_names(self) -> list[str]:
        return self.label_column.categories[0] if self.label_column else []

    def can_score(self, rows: IntArray) -> bool:
        return len(usable_queries(self.classes[self.kept(rows)])) > 0

    def label(self, row: int) -> str:
        return self.label_column.text(row) if self.label_column else ""

    def name(self, row: int) -> str:
        """The id in short."""
        name = self.ids[row]
        if name in self.files and self.folder:
            name = PurePosixPath(name).stem
        return f"#{name}" if name.isdecimal() else name

    @property
    def metadata(self) -> list[Column]:
        """The columns that can be shown as text."""
        brought = [column for column in self.columns if column.kind not in PICTURES]
        return brought + [column for column in self.size_columns if column.present.any()]

    def file(self, row: int) -> ItemFile | None:
        found = self.files.get(self.ids[row])
        return None if found is None or found.gone else found

    @cached_property
    def levels(self) -> IntensityWindows:
        return IntensityWindows.of(file.span for file in self.files.values())

    def up(self, row: int) -> Direction | None:
        """Return the up that the user has set for a mesh, or for a folder that holds it."""
        return up_at(self.ups, self.ids[row])

    def load(self, row: int) -> Any:
        """The content of the item's file as it was when its vectors were made, with its `up`."""
        name, file = self.ids[row], self.file(row)
        content: Any
        if file and self.medium and self.folder:
            content = self.medium.load(file_source(self.folder / name, self.encoding))
        elif file and self.medium and self.content_column:
            content = self.medium.load(self.content_column.source_of(row))
        elif not self.medium and self.content_column:
            return TEXT.load(self.content_column.source_of(row))
        else:
            raise ItemError(f"{name} has no file.")
        if not same_as_read(content.digest, file.digest):
            raise ItemError(f"{name} has changed; build the study again.")
        if up := self.up(row):
            content = replace(content, up=up)
        return self.medium.with_levels(content, self.levels)

    def is_as_built(self, row: int) -> bool:
        """Whether the item can be read, and is the one from which its vectors were made."""
        file, medium, folder = self.file(row), self.medium, self.folder
        stamp = medium and folder and medium.stamp(folder / self.ids[row])
        if file and stamp and file.stamp == stamp:
            return True
        try:
            self.load(row)
        except ItemError:
            return False
        return True

    @property
    def has_documents(self) -> bool:
        """Whether the items are files of text, which are parsed in processes of their own."""
        return self.shows_texts and self.folder is not None

    @cached_property
    def ids_key(self) -> str:
        return digest(json.dumps(self.ids))

    @cached_property
    def files_key(self) -> int:
        """Equal for collections whose rows hold the same files."""
        return hash(
            tuple(file and (file.digest, file.size) for file in map(self.file, range(len(self))))
        )

    def is_in(self, folder: Path) -> bool:
        """Whether `folder` holds most of the items' files, judged by a few names."""
        names = [name for name, file in self.files.items() if not file.gone]
        tried = names[:: max(1, len(names) // 16)]
        return 2 * sum(may_be_there(folder / name) for name in tried) > len(tried)

    @cached_property
    def has_pictures(self) -> bool:
        return bool(self.medium and self.medium.preview) or any(
            c.kind in PICTURES for c in self.columns
        )

    def summary(self) -> str:
        parts = [counted(len(self), "synthetic item" if self.synthetic else "item")]
        if self.mask is not None:
            parts[0] = f"{np.count_nonzero(self.mask):,} of {parts[0]}"
        parts.append(counted(len(self.class_names), "class") if self.class_names else "no labels")
        if self.skipped:
            parts.append(f"{len(self.skipped):,} skipped")
        return ", ".join(parts)
