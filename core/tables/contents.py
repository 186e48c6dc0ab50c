"""Tables whose rows are the items themselves: a column of texts, images or sounds."""

from dataclasses import replace
from os.path import isfile, normpath
from pathlib import Path

import numpy as np

from ..media.registry import SOUND
from ..model.columns import PICTURES, Column
from ..model.table_options import TableOptions
from ..progress import SILENT, Progress
from .columns.names import is_text_name, is_worded
from .columns.roles import OTHER_NUMBERS
from .reading import read_table
from .shards import other_shards
from .table import FeatureTable

_FEW_NUMBERS = 16


def read_item_table(
    path: Path, options: TableOptions, text_column: str | None, progress: Progress = SILENT
) -> FeatureTable:
    """Read a table of items, with all its shards. Numbers that form no vector are metadata."""
    options = replace(options, shards=options.shards or other_shards(path))
    roles = {OTHER_NUMBERS: "metadata", **options.roles}
    if text_column:
        roles[text_column] = "text"
        if options.header is None and is_worded(text_column) and not is_text_name(text_column):
            options = replace(options, header=True)
    table = read_table(path, replace(options, roles=roles), progress)
    coordinates = [c for c in table.metadata if c.kind == "number" and not is_worded(c.name)]
    if len(coordinates) > _FEW_NUMBERS:
        del roles[OTHER_NUMBERS]
        table = read_table(path, replace(options, roles=roles), progress)
    return table if text_column else _with_sound_files(table, path.parent)


def _with_sound_files(table: FeatureTable, folder: Path) -> FeatureTable:
    """Return the table with paths for the columns, or else the ids, that name sound files."""

    def as_paths(column: Column) -> Column:
        names = column.values[column.present][:20].tolist() if column.kind == "text" else []
        if not names or not all(map(SOUND.reads, names)):
            return column
        paths = [name and normpath(folder / name.replace("\\", "/")) for name in column.values]
        is_there = any(map(isfile, paths))
        return replace(column, kind="path", values=np.array(paths, object)) if is_there else column

    columns = list(map(as_paths, table.metadata))
    if not any(column.medium is SOUND for column in columns):
        named = as_paths(Column.of("sound_file", "text", table.ids or []))
        if named.medium is SOUND:
            columns.append(named)
    return replace(table, metadata=tuple(columns))


def is_item_table(table: FeatureTable) -> bool:
    """Return whether the table has texts or images, and only a few named numeric columns."""
    few = len(table.components) <= _FEW_NUMBERS and all(map(is_worded, table.components))
    plain = all(table.roles.get(name) == "feature" for name in table.components)
    return few and plain and not table.others and bool(content_columns(table))


def content_columns(table: FeatureTable) -> list[Column]:
    """Return the columns that may be the items: those with the role `text`, or the likely ones."""
    if named := [column for column in table.metadata if table.roles.get(column.name) == "text"]:
        return named
    pictures = [column for column in table.metadata if column.kind in PICTURES]
    texts = [c for c in table.metadata if c.kind == "text" and c.name != table.label]
    lengths = {column: column.prose_length for column in texts}
    prose = [column for column in texts if lengths[column]]
    by_name = [column for column in texts if is_text_name(column.name)]
    likely = [column for column in by_name if column in prose] or prose or by_name
    longest = max((lengths[column] for column in likely), default=0)
    return pictures + [column for column in likely if 3 * lengths[column] >= longest]
