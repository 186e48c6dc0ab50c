"""Reading a table of any format: its vectors, ids, labels and other columns."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import FloatArray
from ..errors import TableError
from ..model.columns import Column
from ..model.table_options import TableOptions
from ..progress import SILENT, Progress
from ..wording import Note, counted, listed
from .columns.bits import unpacked
from .columns.names import id_rank, is_worded
from .columns.precision import narrowed, narrowed_columns
from .columns.roles import OTHER_NUMBERS, Roles, assign_roles
from .columns.values import (
    as_metadata,
    as_names,
    as_numbers,
    as_previews,
    as_vectors,
    content_of,
    find_decimal_mark,
    holds_image_paths,
)
from .formats.recognition import TABLE_SUFFIXES, read_frame
from .frame import Field, Frame, check_size, naming_file, objects
from .labels.spelling import tidy_labels
from .table import FeatureTable, VectorColumn, complete_rows


def is_table_file(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def read_table(
    path: str | Path, options: TableOptions | None = None, progress: Progress = SILENT
) -> FeatureTable:
    """Read a table of any supported format into vectors, ids, labels and other columns.

    `path` is the file, whose format is detected from its content. `options` override what else is
    detected, and `progress` reports on the reading and can cancel it. Bad input is a `TableError`.
    """
    path = Path(path)
    options = options or TableOptions()
    with naming_file(path):
        return interpret_frame(path, read_frame(path, options, progress), options)


def _split_matrix(frame: Frame, options: TableOptions) -> Frame:
    """Split a lone matrix into columns if the options name one of them by its position."""
    if not len(frame):
        raise TableError("it has no rows; check the file")
    names = [field.name for field in frame.fields]
    chosen = {options.id_column, options.label_column, *options.roles} - {None, *names}
    matrices = [field for field in frame.fields if field.components]
    if len(matrices) != 1 or not any(str(each).lstrip("-").isdigit() for each in chosen):
        return frame
    (matrix,) = matrices
    columns = [Field(name, cells) for name, cells in zip(matrix.components or (), matrix.values.T)]
    rest = [replace(f, role=f.role or "metadata") for f in frame.fields if f is not matrix]
    return replace(frame, fields=[*rest, *columns])


def interpret_frame(path: Path, frame: Frame, options: TableOptions) -> FeatureTable:
    frame = _split_matrix(frame, options)
    fields = list(frame.fields)
    while fields[1:] and not fields[-1].name and content_of(fields[-1]) == "empty":
        fields.pop()  # each line ends in a separator
    frame = replace(frame, fields=fields)
    found = _roles(path, frame, options)
    frame = replace(frame, fields=_uniquely_named(frame.fields))
    by_role: dict[str, list[Field]] = defaultdict(list)
    for field, role in zip(frame.fields, found.roles):
        by_role[role].append(field)
    numeric = [f for f, kind in zip(frame.fields, found.contents) if kind == "numbers"]
    unparsed = by_role["id"] + by_role["label"] + by_role["text"]
    measured = [field for field in numeric if field not in unparsed]
    decimal = options.decimal or find_decimal_mark(frame, measured)
    notes = list(frame.notes)
    ids = next((_ids(frame, field) for field in by_role["id"]), None)
    spaces = list(map(unpacked, _spaces(frame, found, decimal)))
    folder = path.parent.resolve()
    metadata = [Column.of(f.name, "text", tidy_labels(as_names(f))) for f in by_role["label"]]
    metadata += [as_metadata(_as_cells(f), decimal, notes) for f in by_role["metadata"]]
    metadata += [Column.of(field.name, "text", as_names(field)) for field in by_role["text"]]
    # Ids that name image files are previews too, if those are there.
    id_previews = [as_previews(f, folder) for f in by_role["id"] if holds_image_paths(f)]
    id_previews = [c for c in id_previews if any(map(os.path.isfile, c.values[:20]))]
    id_previews = [replace(column, name="preview") for column in id_previews]
    metadata += [as_previews(field, folder) for field in by_role["preview"]] or id_previews
    if not spaces and not metadata:
        raise TableError("it has no column of numbers, and none to go with its ids; check the file")
    notes += _describe(frame, found, spaces)
    spaces = [_handle_missing(space, ids, options.fill, notes) for space in spaces]
    first = spaces[0] if spaces else VectorColumn(None, np.empty((len(frame), 0), np.float32), ())
    return FeatureTable(
        path=path,
        vectors=first.vectors,
        components=first.components,
        ids=ids,
        metadata=tuple(metadata),
        label=next((field.name for field in by_role["label"]), None),
        column=first.name,
        others=tuple(spaces[1:]),
        ids_count_rows=found.counts_rows,
        may_be_metadata=bool(ids) and not options.roles and _may_be_metadata(by_role, spaces),
        roles={field.name: role for field, role in zip(frame.fields, found.roles)},
        notes=notes,
        options=options,
    )


def _roles(path: Path, frame: Frame, options: TableOptions) -> Roles:
    """Return the roles. TensorBoard's metadata has no features, and its names need not be ids."""
    found = assign_roles(frame, options)
    if not re.search(r"(meta|metadata|labels)\.tsv$", path.name.lower()):
        return found
    numbers = (f.name for f, role in zip(frame.fields, found.roles) if role == "feature")
    if all(map(is_worded, numbers)):
        options = replace(options, roles={OTHER_NUMBERS: "metadata", **options.roles})
    if "id" in found.roles and options.id_column is None:
        field = frame.fields[found.roles.index("id")]
        repeats = len(set(as_names(field))) < len(frame)
        if len(frame.fields) == 1 or (repeats and id_rank(field.name) != 0):
            options = replace(options, id_column="none")
    return assign_roles(frame, options)


def _uniquely_named(fields: list[Field]) -> list[Field]:
    seen: Counter[str] = Counter()
    named = []
    for place, field in enumerate(fields):
        name = field.name or f"column {place}"
        seen[name] += 1
        named.append(replace(field, name=name if seen[name] == 1 else f"{name} ({seen[name]})"))
    return named


def _ids(frame: Frame, field: Field) -> list[str]:
    if field.values.ndim > 1:
        raise TableError(f"the column '{field.name}' holds vectors, not ids", option="id_column")
    ids = as_names(field)
    if "" in ids:
        place = frame.place(ids.index(""), field.name)
        raise TableError(f"{place} has no id; fill it in, or delete the row")
    if len(set(ids)) < len(ids):
        repeated = listed(name for name, count in Counter(ids).items() if count > 1)
        raise TableError(
            f"the id {repeated} is repeated; give each row its own, or name another id column",
            option="id_column",
        )
    return ids


def _as_cells(field: Field) -> Field:
    return Field(field.name, objects(field.values.tolist())) if field.values.ndim > 1 else field


def _spaces(frame: Frame, found: Roles, decimal: str) -> list[VectorColumn]:
    """Return a space for each vector column, and one for all the plain feature columns."""
    spaces, numbers = [], []
    for field, role, content in zip(frame.fields, found.roles, found.contents):
        if role == "feature" and content == "vectors":
            vectors = as_vectors(frame, field)
            names = field.components or [f"{field.name}[{i}]" for i in range(vectors.shape[1])]
            spaces.append(VectorColumn(field.name, narrowed(vectors), tuple(names)))
        elif role == "feature":
            numbers.append(field)
    if numbers:
        check_size(len(frame), len(numbers))
        vectors = narrowed_columns([as_numbers(frame, field, decimal) for field in numbers])
        spaces.insert(0, VectorColumn(None, vectors, tuple(field.name for field in numbers)))
    if found.completes_list and len(spaces) == 2:
        vectors = np.hstack([space.vectors for space in spaces])
        return [VectorColumn(None, vectors, spaces[0].components + spaces[1].components)]
    if len(spaces) == 1:
        return [spaces[0]._replace(name=None)]
    return [each._replace(name=None) if each.name == "vectors" else each for each in spaces]


def _may_be_metadata(by_role: dict[str, list[Field]], spaces: list[VectorColumn]) -> bool:
    """Return whether the features look like attributes such as `year`, rather than coordinates."""
    names = [field.name for field in by_role["feature"]]
    if len(spaces) != 1 or list(spaces[0].components) != names or not all(map(is_worded, names)):
        return False
    descriptive = bool(by_role["metadata"] or by_role["preview"])
    whole = not (spaces[0].vectors[:100] % 1 > 0).any()
    return len(names) <= 2 or (len(names) <= 8 and (descriptive or whole))


def as_columns(table: FeatureTable) -> FeatureTable:
    """Read the same file again, with its plain numbers as metadata."""
    again = read_table(table.path, replace(table.options, roles={OTHER_NUMBERS: "metadata"}))
    note = f"Took {listed(table.components)} as metadata, not as a space."
    return replace(again, notes=[*again.notes, Note(note, "as_features")])


def _describe(frame: Frame, found: Roles, spaces: list[VectorColumn]) -> list[str]:
    titles = {
        "id": "Ids",
        "label": "Labels",
        "preview": "Previews",
        "text": "Texts",
        "metadata": "Metadata",
        "ignore": "Not used",
    }
    notes = []
    for role, title in titles.items():
        if names := [f"'{f.name}'" for f, each in zip(frame.fields, found.roles) if each == role]:
            notes.append(f"{title}: {listed(names, 12)}.")
    if found.codes:
        codes = listed(f"'{frame.fields[place].name}'" for place in found.codes)
        notes.append(Note(f"Taken for classes, and not as a feature: {codes}.", "as_features"))
    for columns in (space.components for space in spaces):
        notes.append(f"Features: {counted(len(columns), 'column')} ({listed(columns, 4)}).")
    return notes


def _handle_missing(
    space: VectorColumn, ids: list[str] | None, fill: str | None, notes: list[str]
) -> VectorColumn:
    rows = np.flatnonzero(~complete_rows(space.vectors))
    if not len(rows):
        return space
    columns = np.flatnonzero(~np.isfinite(space.vectors[rows]).all(axis=0))
    where = f"no usable value in column {listed(space.components[i] for i in columns)}"
    which = listed(ids[row] if ids else f"row {row}" for row in rows)
    if fill is None and len(rows) == len(space.vectors):
        raise TableError(f"every row has {where}; such cells can be filled", option="fill")
    if fill is None:
        notes.append(Note(f"Left out {which}: {where}; such cells can be filled.", "fill"))
        return space
    vectors: FloatArray = space.vectors.copy()
    average = np.mean if fill == "mean" else np.median
    for column in columns:
        known = np.isfinite(vectors[:, column])
        use_zero = fill == "zero" or not known.any()
        vectors[~known, column] = 0 if use_zero else average(vectors[known, column])
    notes.append(f"Filled with the {fill}: {which} had {where}.")
    return space._replace(vectors=vectors)
