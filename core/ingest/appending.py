"""Adding a table's rows to a space that was imported earlier."""

from dataclasses import replace

import numpy as np

from ..arrays import IntArray
from ..derive.components import find_components
from ..errors import TableError
from ..model.collection import Collection
from ..model.recipes import Imported
from ..model.space import Space
from ..model.study import Study
from ..tables.cells import counts_up
from ..tables.table import FeatureTable
from ..wording import listed


def extendable(study: Study, table: FeatureTable) -> list[Space]:
    """Return the imported spaces whose vectors are as long as the table's."""
    imported = [space for space in study.spaces if isinstance(space.recipe, Imported)]
    return [s for s in imported if s.dimensions == len(table.components) and not table.others]


def space_to_extend(study: Study, table: FeatureTable, name: str | None) -> Space:
    if table.others:
        raise TableError(f"{table.path}: it holds several spaces; append one at a time.")
    if name and not isinstance(study.space(name).recipe, Imported):
        raise TableError(f"'{name}' was not imported, so no rows can be added to it.")
    fitting = [study.space(name)] if name else extendable(study, table)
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


def numbered_on(collection: Collection, table: FeatureTable, notes: list[str]) -> FeatureTable:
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


def with_stored_rows(
    space: Space, table: FeatureTable, rows: IntArray
) -> tuple[FeatureTable, IntArray]:
    """Return the table and `rows`, extended by the space's vectors for all the other items."""
    places = find_components(space.components, table.components, str(table.path))
    complete = table.complete_rows()
    kept = ~np.isin(space.rows, rows[complete])
    stored: np.ndarray = space.vectors[kept]
    if space.is_coded:
        stored = np.unpackbits(stored.view(np.uint8), axis=1)
    vectors = np.vstack([table.vectors[complete][:, places], stored])
    joined = replace(table, vectors=vectors, components=space.components)
    return joined, np.concatenate([rows[complete], space.rows[kept]])
