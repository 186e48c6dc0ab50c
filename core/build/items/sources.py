"""What a build is to describe: the files of a folder, or a column of a table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from ...decoding import checked_encoding
from ...errors import ShapescopeError, file_problem
from ...media.files import Listing, file_type, find_files
from ...media.medium import EncodedFile, Medium, Source
from ...media.recognition import is_note, item_files, untyped_texts
from ...media.registry import TEXT, medium_of
from ...model.collection import Collection, ItemTable
from ...model.table_options import TableOptions
from ...progress import SILENT, Progress
from ...tables.contents import content_columns, read_item_table
from ...tables.reading import is_table_file
from ...tables.table import FeatureTable
from ...wording import counted, one, plural
from ..query_sets.beir import (
    CORPUS,
    ITEM_COLUMN,
    corpus_file,
    corpus_size,
    folder_of_corpus,
    is_beir,
    read_corpus,
)
from .folder_metadata import is_metadata_file
from .unsupported_files import (
    conversion_advice,
    counts_by_type,
    main_table,
    media_of_items,
    unsupported_notes,
)

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")


class Offer(NamedTuple):
    """A set of items that a folder or a table contains, and that a study could be built from."""

    medium: Medium
    size: int
    column: str | None = None

    def __str__(self) -> str:
        items = counted(self.size, self.medium.name)
        return f"{items} in '{self.column}'" if self.column else items


@dataclass(frozen=True, eq=False)
class Items:
    """The `sources` by their ids, as they are at `path`. A `table` has the same ids.

    Ids that are only `numbered` rows say nothing of which item is which.
    """

    medium: Medium
    path: Path
    sources: Mapping[str, Source]
    unreadable: Mapping[str, str] = field(default_factory=dict)
    table: FeatureTable | None = None
    item_table: ItemTable | None = None
    notes: list[str] = field(default_factory=list)
    numbered: bool = False
    encoding: str | None = None
    metadata_files: list[str] = field(default_factory=list)

    def prepared(self, name: str) -> Any:
        """Read an item, and return it as the extractors take it. This may raise `ItemError`."""
        return self.medium.prepare(self.medium.load(self.sources[name]))

    @property
    def beir_folder(self) -> Path | None:
        is_corpus = self.item_table and self.item_table.column == ITEM_COLUMN
        return folder_of_corpus(self.path) if is_corpus else None


def offers(folder: Path, progress: Progress = SILENT) -> list[Offer]:
    """Return the kinds of item in `folder`; several if the user has to choose."""
    if is_beir(folder):
        return [Offer(TEXT, corpus_size(folder, progress))]
    listing = _listing(folder, progress)
    return _folder_offers(folder, listing, progress) or _refuse_empty(folder, None, listing)


def find_items(
    path: Path,
    old: Collection,
    medium: Medium | None = None,
    text_column: str | None = None,
    options: TableOptions | None = None,
    progress: Progress = SILENT,
) -> Items:
    """Return the items at `path`. An argument of None is taken from `old`, or else detected."""
    if text_column and medium not in (None, TEXT):
        raise ShapescopeError("A column of text can only be built as texts.")
    medium = TEXT if text_column else medium or old.medium
    if old.medium and medium is not old.medium:
        raise ShapescopeError(
            f"The study holds {counted(len(old), old.medium.name)}; start a new one for others."
        )
    if medium in (None, TEXT) and is_beir(path):
        path = corpus_file(path) or path
    if path.is_dir() and not text_column:
        encoding = (options and options.encoding) or old.encoding
        return _with_encoding(_in_folder(path, medium, progress), encoding)
    if not path.is_file() or not is_table_file(path):
        _refuse_path(path, text_column)
    options = options or TableOptions()
    column = text_column
    if old.table:
        options = options.over(old.table.options)
        column = column or old.table.column
    if not column and medium in (None, TEXT) and folder_of_corpus(path):
        column = ITEM_COLUMN
    return _in_table(path, medium, column, options, progress)


def _only(found: list[Offer], path: Path, option: str) -> Offer:
    if len(found) > 1:
        raise ShapescopeError(
            f"{path} holds {' and '.join(map(str, found))}; say which are the items.", option=option
        )
    return found[0]


def _listing(folder: Path, progress: Progress) -> Listing:
    listing = find_files(folder, lambda _: True, progress)
    if "." in listing.unreadable:
        raise ShapescopeError(f"{folder}: {listing.unreadable['.']}; check its permissions.")
    return listing


def _folder_offers(folder: Path, listing: Listing, progress: Progress) -> list[Offer]:
    found = media_of_items(folder, listing.files, untyped_texts(folder, listing.files, progress))
    return [Offer(medium, count) for medium, count in found.items()]


def _refuse_path(path: Path, text_column: str | None) -> NoReturn:
    wanted = "a table" if text_column else "a folder or a table"
    try:
        path.stat()
    except OSError as error:
        raise ShapescopeError(f"{path} is not {wanted}: {file_problem(error)}.") from error
    remedy = "give the one that holds the items"
    if file_type(path.name) in _ARCHIVES:
        remedy = "it is an archive, so unpack it first"
    elif path.is_file() and (medium := medium_of(path)):
        remedy = f"it is {one(medium.name)}, so give the folder that holds it"
    raise ShapescopeError(f"{path} is not {wanted}; {remedy}.")


def _refuse_empty(folder: Path, medium: Medium | None, listing: Listing) -> NoReturn:
    wanted = "mesh, image, sound or text that can be read"
    if medium:
        wanted = f"{medium.name} file ({', '.join(medium.suffixes)})"
    others = f", only {counts_by_type(listing.files)}" if listing.files else ""
    raise ShapescopeError(f"{folder} holds no {wanted}{others}; {_remedy(folder, listing)}.")


def _remedy(folder: Path, listing: Listing) -> str:
    """Return what to do about a folder that holds no items."""
    if listing.unreadable:
        name, cause = min(listing.unreadable.items())
        return f"{name} could not be read ({cause})"
    if not listing.files:
        return "it is empty, apart from any hidden files"
    files = [name for name in listing.files if not is_note(name)] or listing.files
    by_type = {file_type(name): name for name in reversed(files)}
    commonest = Counter(map(file_type, files)).most_common(1)[0][0]
    if medium := medium_of(by_type[commonest]):
        return f"those can be built as {plural(medium.name)}, in a study of their own"
    if commonest in _ARCHIVES:
        return f"unpack {by_type[commonest]} first"
    if is_table_file(Path(by_type[commonest])):
        table = main_table(folder, files)
        return f"to build from a table or to import it, give the file itself: {table}"
    if not commonest:
        return "add each file's type to its name, as only texts are read without one"
    return conversion_advice(commonest)


def _in_folder(folder: Path, medium: Medium | None, progress: Progress) -> Items:
    listing = _listing(folder, progress)
    if not medium and (found := _folder_offers(folder, listing, progress)):
        medium = _only(found, folder, "medium").medium
    names = item_files(folder, listing.files, medium, progress) if medium else []
    if not medium or not names:
        _refuse_empty(folder, medium, listing)
    notes = unsupported_notes(listing.files, names, medium)
    sources = {name: folder / name for name in names}
    metadata = list(filter(is_metadata_file, listing.files))
    return Items(medium, folder, sources, listing.unreadable, metadata_files=metadata, notes=notes)


def _with_encoding(items: Items, encoding: str | None) -> Items:
    if not encoding or items.medium is not TEXT:
        return items
    encoding = checked_encoding(encoding)
    sources = {name: EncodedFile(items.path / name, encoding) for name in items.sources}
    return replace(items, sources=sources, encoding=encoding)


def table_offers(table: FeatureTable) -> list[Offer]:
    return [
        Offer(column.medium, int(column.present.sum()), column.name)
        for column in content_columns(table)
    ]


def _in_table(
    path: Path, medium: Medium | None, wanted: str | None, options: TableOptions, progress: Progress
) -> Items:
    if wanted == ITEM_COLUMN and (path.stem == CORPUS or folder_of_corpus(path)):
        table = read_corpus(path, options, progress)
    else:
        table = read_item_table(path, options, wanted if medium is TEXT else None, progress)
    found = [offer for offer in table_offers(table) if medium in (None, offer.medium)]
    found = [offer for offer in found if offer.column == wanted] or found
    if not found:
        kinds = f"{medium.name}s" if medium else "texts, images or sounds"
        raise ShapescopeError(
            f"{path} has no column of {kinds}; name "
            "the one with the texts, or import the table if it holds vectors.",
            option="text_column",
        )
    same_medium = len({offer.medium for offer in found}) == 1
    offer = _only(found, path, "text_column" if same_medium else "medium")
    if offer.medium is TEXT and table.roles[offer.column or ""] != "text":
        table = read_item_table(path, options, offer.column, progress)  # where N/A is a text too
    column = next(each for each in table.metadata if each.name == offer.column)
    ids = table.ids or [str(row) for row in range(len(column.values))]
    notes = [f"The {offer.medium.name}s are in the column '{column.name}'.", *table.notes]
    if table.ids is None:
        notes.append("There are no ids, so rows are numbered from 0.")
    present = dict(zip(ids, column.present))
    return Items(
        medium=offer.medium,
        path=path,
        sources={name: column.source_of(row) for row, name in enumerate(ids) if present[name]},
        unreadable={name: f"it has no {offer.medium.name}." for name in ids if not present[name]},
        table=replace(table, ids=ids, ids_count_rows=False),
        item_table=ItemTable(path, column.name, options),
        notes=notes,
        numbered=table.ids is None or table.ids_count_rows,
    )
