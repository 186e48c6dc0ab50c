"""The columns and labels that a folder's `metadata.csv` or `.jsonl` gives its files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import TableError, explain
from ...model.collection import Collection, LabelSource
from ...model.columns import MISSING, Column
from ...model.identity import IdIndex
from ...model.table_options import TableOptions
from ...progress import SILENT, Progress
from ...tables.columns.names import id_rank, is_counter_name, is_label_name, plain
from ...tables.columns.values import as_metadata, as_names, content_of, find_decimal_mark
from ...tables.formats.recognition import read_frame
from ...tables.frame import Field
from ...tables.labels.spelling import tidy_labels
from ...wording import Note, counted, listed

_NAMES = ("metadata.csv", "metadata.tsv", "metadata.jsonl", "metadata.parquet")
_TRIED_ROWS = 200  # of each column, to find the one that names the files


def is_metadata_file(name: str) -> bool:
    return name.rpartition("/")[2].lower() in _NAMES


def with_metadata(
    collection: Collection, names: Sequence[str], notes: list[str], progress: Progress = SILENT
) -> Collection:
    """Return the collection with just what the metadata files `names`, below its folder, now say.

    Each file describes the items below its own folder, and a deeper one overrides the others.
    """
    if not (folder := collection.folder):
        return collection
    # One that was given as a label file is read as that.
    label_files = {source.path for source in collection.label_sources}
    earlier = [each.name for each in _own_columns(collection) if each.source not in label_files]
    columns: dict[str, Column] = {}
    file_notes: list[str] = []
    for name in progress.over(sorted(names, key=lambda name: name.count("/"))):
        if folder / name in label_files:
            continue
        try:
            found = _read(folder, name, collection, file_notes, progress.quiet())
        except (TableError, OSError) as error:
            notes.append(f"{name} could not be read: {explain(error).rstrip('.')}.")
            if earlier:
                notes.append(f"So the columns {listed(earlier)} stay as they were.")
                return collection
            continue
        for column in found:
            before = columns.get(column.name)
            columns[column.name] = column.over(before) if before else column
    notes += file_notes
    return _replaced(collection, earlier, list(columns.values()), notes)


def _own_columns(collection: Collection) -> list[Column]:
    """Return those from metadata files, unless another table has taken them over."""
    names = {source.column for source in collection.label_sources if source.kind == "metadata"}
    columns = (column for column in collection.columns if column.name in names)
    return [each for each in columns if each.source and is_metadata_file(each.source.name)]


def _replaced(
    collection: Collection, earlier: list[str], columns: list[Column], notes: list[str]
) -> Collection:
    """Return the collection with `columns` in the place of the `earlier` ones."""
    in_use = collection.labels
    sources = [source for source in collection.label_sources if source.kind != "metadata"]
    others = tuple(column for column in collection.columns if column.name not in earlier)
    collection = replace(collection, columns=others)
    names = []
    label = None
    for column in columns:
        name = collection.free_column_name([column.name, f"metadata_{column.name}"])
        collection = collection.with_column(replace(column, name=name))
        sources.append(LabelSource(name, kind="metadata", guessed=True))
        names.append(name)
        if label is None and is_label_name(column.name):
            label = name
    if added := [name for name in names if name not in earlier]:
        notes.append(f"The folder's metadata gives the columns {listed(added, 12)}.")
    if gone := [name for name in earlier if name not in names]:
        notes.append(f"No longer in the folder's metadata, and so dropped: {listed(gone, 12)}.")
    if in_use in gone:
        in_use = None
    is_guess = in_use is None or any(s.column == in_use and s.kind == "folders" for s in sources)
    if label and collection.guesses_labels and is_guess:
        notes.append(Note(f"Took '{label}' as the classes; this can be turned off.", "no_labels"))
        in_use = label
    return replace(collection, labels=in_use, label_sources=tuple(sources))


def _read(
    folder: Path, name: str, collection: Collection, notes: list[str], progress: Progress
) -> list[Column]:
    """Return the file's columns, in the order of the collection's items."""
    path = folder / name
    start = name[: name.rfind("/") + 1]
    rows = [row for row, each in enumerate(collection.ids) if each.startswith(start)]
    if not rows or _has_no_rows(path):
        return []
    frame = read_frame(path, TableOptions(), progress)
    fields = [f for f in frame.fields if content_of(f) in ("numbers", "text")]
    index = IdIndex([collection.ids[row].removeprefix(start) for row in rows])
    key = _file_column(fields, index)
    if key is None:
        notes.append(f"Passed over {name}: none of its columns names the files.")
        return []
    files = as_names(key)
    first = {file: place for place, file in reversed(list(enumerate(files))) if file}
    distinct = sorted(first, key=first.__getitem__)
    matched, causes = index.match(distinct)
    places = np.full(len(collection), MISSING)
    for place, row in matched.items():
        places[rows[row]] = first[distinct[place]]
    notes += [f"{name}: {note}" for note in frame.notes]
    if repeats := sum(map(bool, files)) - len(first):
        notes.append(f"Left out {counted(repeats, 'row')} of {name} whose file has an earlier one.")
    if causes:
        notes.append(f"In {name}, but not in the study: {listed(distinct[p] for p in causes)}.")
    if len(matched) < len(rows):
        notes.append(f"Not in {name}: {counted(len(rows) - len(matched), 'item')}.")
    fields = [f for f in fields if f is not key and not is_counter_name(f.name)]
    decimal = find_decimal_mark(frame, [f for f in fields if content_of(f) == "numbers"])
    columns = (
        Column.of(field.name, "text", tidy_labels(as_names(field)))
        if is_label_name(field.name)
        else as_metadata(field, decimal, notes)
        for field in fields
    )
    return [replace(column.take(places), source=path) for column in columns]


def _has_no_rows(path: Path) -> bool:
    """Return whether the file is empty, or has only its header."""
    with path.open("rb") as file:
        lines = file.read(2**16).strip().splitlines()
    return len(lines) <= (1 if path.suffix.lower() in (".csv", ".tsv") else 0)


def _file_column(fields: list[Field], index: IdIndex) -> Field | None:
    """Return the column that names the most items. Row numbers may do so by chance, and lose."""
    scores = {}
    for field in fields:
        is_text = content_of(field) == "text"
        if is_text or id_rank(field.name) is not None:
            cells = as_names(field)
            tried = cells[:: max(1, len(cells) // _TRIED_ROWS)]
            if count := len(index.match(list(dict.fromkeys(filter(None, tried))))[0]):
                scores[field] = (plain(field.name).endswith("file name"), count, is_text)
    return max(scores, key=scores.__getitem__, default=None)
