"""Taking out of a study what its imported tables no longer have: cells, and then whole items."""

from collections.abc import Collection as Names
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import BoolArray, IntArray
from ...model.columns import MISSING
from ...model.study import Study
from ...tables.table import FeatureTable
from ...wording import counted, listed
from ..items.id_map import IdMap
from ..items.user_work import remap
from .appending import rows_from_table
from .joining import with_blanks


def without_deleted_cells(
    old: Study, new: Study, table: FeatureTable, rows: IntArray, notes: list[str]
) -> Study:
    """Return `new`, to which the table has given its `rows`, without its cells in other rows.

    Where several files filled a column, a cell stays while one of them has the row. A file that
    this one has replaced as the source of a space counts as the same.
    """
    if table.options.sheet and not table.components:
        return new  # the workbook's other sheets may have the other rows
    before, after = _rows_by_file(old, new), _rows_by_file(new, new)
    source = table.path.resolve()
    own = {source, *(before.keys() - after.keys())}
    nothing = np.zeros(len(new.collection), bool)
    after = dict.fromkeys(own, nothing) | after
    after[source] = after[source].copy()
    after[source][rows[rows != MISSING]] = True
    had = np.any([before.get(file, nothing) for file in own], axis=0)
    collection = new.collection
    emptied = nothing.copy()
    for column in collection.columns:
        files = {file for file in (column.source, *(column.shared_with or ())) if file}
        if not own & files or not files <= after.keys():
            continue
        stale = column.present & ~np.any([after[file] for file in files], axis=0)
        if column.shared_with is None:
            stale &= had
        if stale.any():
            collection = collection.with_column(with_blanks(column, stale))
            emptied |= stale
    if emptied.any():
        count = counted(int(emptied.sum()), "row")
        notes.append(f"Emptied the cells of {count} that {source.name} no longer has.")
    return replace(new, collection=collection)


def _rows_by_file(study: Study, later: Study) -> dict[Path, BoolArray]:
    """Return for each imported file the items, among the `later` ones, that have its vectors."""
    found: dict[Path, BoolArray] = {}
    for space, recipe in study.imported.items():
        for part in recipe.tables:
            held = found.setdefault(part.file, np.zeros(len(later.collection), bool))
            held[rows_from_table(study.collection, space, part)] = True
    return found


def without_deleted_items(
    old: Study, new: Study, stated: Names[int], files: Names[Path], notes: list[str]
) -> Study:
    """Return `new` without the items that have no file and no vector, and that no table has.

    The tables in `files` were just read, and have the `stated` rows. The result has no derived
    space if an item went.
    """
    collection = new.collection
    kept = np.zeros(len(collection), bool)
    for space in new.originals:
        kept[space.rows] = True
    kept[list(stated)] = True
    if new.damaged or kept.all():  # a damaged space's rows mean the items in their old places
        return new
    had = np.zeros(len(collection), bool)
    for space in old.originals:
        had[space.rows] = True
    # An item that never had a vector may be an incomplete row of another table.
    others = _rows_by_file(new, new).keys() - set(files)
    for column in collection.columns:
        if column.source in others:
            kept |= column.present & ~had
    kept |= [name in collection.files for name in collection.ids]
    if kept.all():
        return new
    gone = [name for name, stays in zip(collection.ids, kept) if not stays]
    notes.append(f"Dropped, as no table of vectors has them now: {listed(gone)}.")
    return _without_items(new, kept, set(gone), notes)


def _without_items(study: Study, kept: BoolArray, gone: set[str], notes: list[str]) -> Study:
    old = study.collection
    rows = np.flatnonzero(kept)
    collection = replace(
        old,
        ids=[old.ids[row] for row in rows],
        columns=tuple(column.take(rows) for column in old.columns),
        former_ids={was: name for was, name in old.former_ids.items() if name not in gone},
        skipped=tuple(entry for entry in old.skipped if entry.id not in gone),
    )
    moves = np.where(kept, np.cumsum(kept) - 1, MISSING)
    ids = IdMap(old, collection, moves, deleted=True)
    return replace(remap(study, ids, notes), spaces=tuple(map(ids.follow, study.originals)))
