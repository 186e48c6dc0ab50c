"""Matching a table's rows to items, and attaching the table's columns."""

from dataclasses import replace

import numpy as np

from ...arrays import BoolArray, IntArray
from ...errors import TableError
from ...model.collection import Collection
from ...model.columns import MISSING, PICTURES, Column
from ...model.identity import AMBIGUOUS
from ...tables.columns.cells import counts_up
from ...tables.labels.spelling import spelled_like
from ...tables.table import FeatureTable
from ...wording import counted, listed


def join(
    collection: Collection, table: FeatureTable, notes: list[str], *, appending: bool = False
) -> tuple[Collection, IntArray]:
    """Return the collection with any new items, and each table row's item, or `MISSING`."""
    size = len(table.vectors)
    if not len(collection):
        if not table.components:
            raise TableError(
                f"{table.path}: it has no column of numbers, and so no vectors; "
                "columns can only be added to a study that has some."
            )
        if table.ids is None:
            notes.append("There are no ids, so rows are numbered from 0.")
        return replace(collection, ids=list(table.ids or map(str, range(size)))), np.arange(size)
    if table.ids is None or joins_by_order(collection, table):
        return collection, _by_order(collection, table, notes)
    matched, causes = collection.index.match(table.ids)
    if table.ids_count_rows and causes and (collection.medium or len(matched) < len(collection)):
        raise TableError(
            f"{table.path}: its first column counts {listed(table.ids, 2)}, but only "
            f"{len(matched):,} of those numbers name an item, so they may be ids or row numbers; "
            "name that column as the ids, or none to join by row order.",
            option="id_column",
        )
    if not matched and (collection.medium or not appending):
        raise TableError(
            f"{table.path}: none of its ids ({listed(table.ids, 2)}) names exactly one of the "
            f"study's ({listed(collection.ids, 2)}); start a new study, or name another id column.",
            option="id_column",
        )
    rows = np.full(size, MISSING)
    rows[list(matched)] = list(matched.values())
    if unclear := [table.ids[place] for place, cause in causes.items() if cause == AMBIGUOUS]:
        notes.append(f"Left out, as they could mean more than one item or row: {listed(unclear)}.")
    absent = {place: table.ids[place] for place, cause in causes.items() if cause != AMBIGUOUS}
    if absent and (collection.medium or not table.components):
        notes.append(f"Left out, as they did not match any item: {listed(absent.values())}.")
    elif absent:
        notes.append(f"Added as new items, as they did not match any: {listed(absent.values())}.")
        rows[list(absent)] = len(collection) + np.arange(len(absent))
        places = np.concatenate([np.arange(len(collection)), np.full(len(absent), MISSING)])
        columns = tuple(column.take(places) for column in collection.columns)
        collection = replace(collection, ids=[*collection.ids, *absent.values()], columns=columns)
    return collection, rows


def joins_by_order(collection: Collection, table: FeatureTable) -> bool:
    """Return whether rows pair with items by position, as the ids are absent or row numbers."""
    if table.ids is None or not table.ids_count_rows:
        return table.ids is None
    both_count = len(table.ids) == len(collection) and counts_up(collection.ids)
    return both_count or not collection.index.match(table.ids)[0]


def _by_order(collection: Collection, table: FeatureTable, notes: list[str]) -> IntArray:
    if len(table.vectors) != len(collection):
        raise TableError(
            f"{table.path}: it has no ids, and its {len(table.vectors):,} rows cannot be paired "
            f"with the study's {len(collection):,} items; add an id column."
        )
    order = listed(collection.ids, 3)
    notes.append(f"There are no ids, so rows were joined in the study's order ({order}).")
    return np.arange(len(collection))


def attach(
    collection: Collection,
    table: FeatureTable,
    rows: IntArray,
    notes: list[str],
    *,
    whole: bool = False,
) -> Collection:
    """Return the collection with the table's metadata columns.

    Only a table without vectors overwrites values from another file; otherwise both columns stay.
    A table that is read again also empties cells. If it is the `whole` source of its columns, they
    keep nothing of rows that it lacks, and those that it no longer has go.
    """
    places = np.full(len(collection), MISSING)
    places[rows[rows != MISSING]] = np.flatnonzero(rows != MISSING)
    source = table.path.resolve()
    names = set()
    decided = (places != MISSING) | whole
    for own in table.metadata:
        column = replace(own.take(places), source=source)
        is_label = own.name == table.label
        if is_label and collection.label_column:
            column = spelled_like(column, collection.label_column)
            _check_order(collection, table, column)
        collection, name = _merged(collection, column, table, decided, notes)
        names.add(name)
        if is_label:
            collection = _with_label_set(collection, collection.column(name), table, notes)
    stale = [c.name for c in collection.columns if c.source == source and c.name not in names]
    if whole and stale:
        notes.append(f"Dropped, as {source.name} no longer has these columns: {listed(stale)}.")
        return collection.without_columns(stale)
    return collection


def _check_order(collection: Collection, table: FeatureTable, labels: Column) -> None:
    ours = collection.label_column
    assert ours
    same_classes = set(labels.categories[0]) & set(ours.categories[0])
    conflicts = labels.conflicts(ours)
    renews = ours.source == labels.source
    if len(conflicts) and same_classes and not renews and joins_by_order(collection, table):
        raise TableError(
            f"{table.path}: its labels differ from the study's at "
            f"{listed((collection.ids[row] for row in conflicts), 3)}, so its rows seem to be in "
            "another order; add an id column, or leave its labels out.",
            option="ignore_labels",
        )


def _merged(
    collection: Collection,
    column: Column,
    table: FeatureTable,
    decided: BoolArray,
    notes: list[str],
) -> tuple[Collection, str]:
    """Return the collection with `column` added or merged into its namesake, and its name there.

    In the `decided` rows, nothing stays of what the same file said earlier.
    """
    preferred_names = [column.name, f"{table.path.stem}_{column.name}"]
    same_named = [each for each in map(collection.find_column, preferred_names) if each]
    earlier = next((each for each in same_named if each.source == column.source), None)
    earlier = earlier or collection.find_column(column.name)
    if earlier is None:
        return collection.with_column(column), column.name
    conflicts = column.conflicts(earlier)
    may_replace = earlier.source == column.source or not table.components
    unlike = (column.kind in PICTURES or earlier.kind in PICTURES) and column.kind != earlier.kind
    # A build renews the columns of the items' table, so they share no values with another file.
    renewed = collection.table and collection.table.path in (earlier.source, column.source)
    apart = renewed and earlier.source != column.source
    if apart and column.source != collection.origin and not _has_new_values(column, earlier):
        return collection, earlier.name
    if unlike or apart or (len(conflicts) and not may_replace):
        name = collection.free_column_name(preferred_names)
        notes.append(f"Its '{column.name}' differs from the study's, and is kept as '{name}'.")
        return collection.with_column(replace(column, name=name)), name
    if len(conflicts):
        notes.append(f"'{earlier.name}' has new values for {counted(len(conflicts), 'item')}.")
    source = column.source if may_replace else earlier.source
    if earlier.source == column.source:
        earlier = with_blanks(earlier, decided)
    merged = column.over(earlier) if earlier.present.any() else column
    files = dict.fromkeys([earlier.source, column.source, *(earlier.shared_with or ())])
    shared_with = tuple(file for file in files if file and file != source)
    is_known = earlier.shared_with is not None and earlier.source is not None
    merged = replace(
        merged, name=earlier.name, source=source, shared_with=shared_with if is_known else None
    )
    return collection.with_column(merged), earlier.name


def with_blanks(column: Column, rows: BoolArray) -> Column:
    return column.take(np.where(rows, MISSING, np.arange(len(rows))))


def _has_new_values(column: Column, earlier: Column) -> bool:
    return bool(len(column.conflicts(earlier)) or (column.present & ~earlier.present).any())


def _with_label_set(
    collection: Collection, labels: Column, table: FeatureTable, notes: list[str]
) -> Collection:
    ours = collection.label_column
    if ours is None or ours.name == labels.name or not table.components:
        return replace(collection, labels=labels.name, guesses_labels=False)
    if len(labels.conflicts(ours)):
        notes.append(f"The labels in use stay '{ours.name}'; '{labels.name}' is another set.")
        return collection
    # They agree, so the table fills in missing labels. It replaces labels guessed from folders.
    if any(each.column == ours.name and each.guessed for each in collection.label_sources):
        return replace(collection.with_column(labels.over(ours)), labels=labels.name)
    filled = ours.over(labels)
    if ours.shared_with is not None and labels.source not in (None, ours.source, *ours.shared_with):
        assert labels.source
        filled = replace(filled, shared_with=(*ours.shared_with, labels.source))
    return collection.with_column(filled)
