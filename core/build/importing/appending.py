"""Adding a table's rows to a space that was imported earlier."""

from dataclasses import replace

import numpy as np

from ...arrays import IntArray
from ...errors import TableError
from ...model.collection import Collection
from ...model.columns import MISSING
from ...model.recipes import Imported
from ...model.space import Space
from ...model.study import Study
from ...tables.columns.cells import counts_up
from ...tables.columns.components import find_components
from ...tables.table import FeatureTable
from ...wording import listed


def extendable_spaces(study: Study, table: FeatureTable) -> list[Space]:
    """Return the imported spaces whose vectors are as long as the table's."""
    return [s for s in study.imported if s.dimensions == len(table.components) and not table.others]


def space_to_extend(study: Study, table: FeatureTable, name: str | None) -> Space:
    if table.others:
        raise TableError(f"{table.path}: it holds several spaces; append one at a time.")
    if name and not study.space(name).imported:
        raise TableError(f"'{name}' was not imported, so no rows can be added to it.")
    fitting = [study.space(name)] if name else extendable_spaces(study, table)
    if not fitting:
        raise TableError(
            f"{table.path}: no imported space has vectors of length {len(table.components):,}."
        )
    if len(fitting) > 1:
        raise TableError(
            f"{table.path}: its rows would fit {listed(each.name for each in fitting)}; name one.",
            option="name",
        )
    return fitting[0]


def with_continued_ids(
    collection: Collection, table: FeatureTable, notes: list[str]
) -> FeatureTable:
    """Return the table with ids. Rows without any are numbered on from the study's last item."""
    if table.ids is not None and not table.ids_count_rows:
        return table
    if collection.medium or not counts_up(collection.ids):
        raise TableError(
            f"{table.path}: it has no ids, so its rows cannot be told from the study's; add an id "
            "column, or name it.",
            option="id_column",
        )
    first = int(collection.ids[-1]) + 1
    notes.append(f"There are no ids, so rows are numbered from {first:,}.")
    ids = [str(first + row) for row in range(len(table.vectors))]
    return replace(table, ids=ids, ids_count_rows=False)


def rows_from_table(collection: Collection, space: Space, part: Imported) -> IntArray:
    """Return the items that one of the space's tables gave; all of them if that is not known."""
    if part.ids is None:
        return space.rows
    found = (collection.index.find(name, longer=False) for name in part.ids)
    return np.intersect1d([rows[0] for rows in found if len(rows) == 1], space.rows).astype(int)


def ids_at(collection: Collection, rows: IntArray) -> tuple[str, ...]:
    return tuple(collection.ids[row] for row in np.unique(rows[rows != MISSING]))


def with_appended_table(
    collection: Collection, space: Space, part: Imported, rows: IntArray
) -> tuple[Imported, IntArray]:
    """Return the space's recipe with a table appended at `rows`, and the items that keep a vector.

    A file that was appended before, and still has most of those rows, has deleted the others.
    Any other file of that name is a new batch.
    """
    recipe = space.imported
    assert recipe
    if not recipe.appended:
        recipe = replace(recipe, ids=ids_at(collection, space.rows))
    others = [each for each in recipe.appended if each.file != part.file]
    stored = space.rows
    ids = ids_at(collection, rows)
    for earlier in (each for each in recipe.appended if each.file == part.file):
        gave = rows_from_table(collection, space, earlier)
        if earlier.ids is not None and 2 * np.isin(gave, rows).sum() >= len(gave):
            stored = np.concatenate(
                [rows_from_table(collection, space, p) for p in (recipe, *others)]
            )
        else:
            ids = ids_at(collection, np.concatenate([gave, rows]))
    return replace(recipe, appended=(*others, replace(part, ids=ids))), stored


def with_stored_rows(
    space: Space, table: FeatureTable, rows: IntArray, stored_rows: IntArray
) -> tuple[FeatureTable, IntArray]:
    """Return the table and `rows`, extended by the space's vectors for the other `stored_rows`."""
    places = find_components(space.components, table.components, str(table.path))
    complete = table.complete_rows()
    kept = np.isin(space.rows, stored_rows) & ~np.isin(space.rows, rows[complete])
    stored: np.ndarray = space.vectors[kept]
    if space.is_coded:
        stored = np.unpackbits(stored.view(np.uint8), axis=1)
    vectors = np.vstack([table.vectors[complete][:, places], stored])
    joined = replace(table, vectors=vectors, components=space.components)
    return joined, np.concatenate([rows[complete], space.rows[kept]])
