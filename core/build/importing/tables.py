"""Adding tables to a study: their vectors as spaces, and their other columns as metadata."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...arrays import IntArray
from ...errors import ShapescopeError, TableError
from ...model.columns import MISSING
from ...model.judgements import lapsed
from ...model.recipes import Imported
from ...model.space import Space
from ...model.study import FUSED, Outcome, Study
from ...model.table_options import TableOptions
from ...progress import SILENT, Progress
from ...tables.columns.cells import counts_up
from ...tables.reading import as_columns, read_table
from ...tables.shards import are_shards, shard_key, table_name
from ...tables.table import FeatureTable
from ...transforms.refresh import refresh_derived
from ...wording import Note, counted, natural_key
from ..query_sets.vectors import without_outdated_imports
from .appending import (
    ids_at,
    rows_from_table,
    space_to_extend,
    with_appended_table,
    with_continued_ids,
    with_stored_rows,
)
from .deleted_rows import without_deleted_cells, without_deleted_items
from .earlier_imports import (
    EarlierImport,
    earlier_imports,
    import_to_renew,
    imports_of_file,
    is_only_source,
)
from .imported_vectors import in_item_order, value_notes, with_metric
from .joining import attach, join, joins_by_order


@dataclass(frozen=True)
class Import:
    """A table, and what the user has said of it. What is None is remembered, or else chosen.

    With `append`, its rows are added to the imported space `name`, or to the only one that fits.
    """

    table: FeatureTable
    name: str | None = None
    metric: str | None = None
    scale: str | None = None
    keep_labels: bool | None = None
    append: bool = False


def add_table(
    study: Study,
    table: FeatureTable,
    *,
    name: str | None = None,
    metric: str | None = None,
    scale: str | None = None,
    keep_labels: bool | None = None,
    append: bool = False,
    fuse: bool = True,
    progress: Progress = SILENT,
) -> Outcome:
    """Add the vectors of `table` as a space, and its other columns as metadata.

    It returns the new study with notes. Importing the same file again renews its space, with the
    earlier choices.

    - `name` is the space's name, by default that of the file.
    - `metric` is "l1", "l2" or "cosine", and `scale` is "centred", "balanced", "standard" or
      "none". By default both are chosen from the values.
    - `keep_labels` leaves the table's labels out if it is False.
    - `append` adds the rows to an imported space, and makes no new one.
    - `fuse` makes or renews the space `fused`.
    """
    wanted = Import(
        table, name=name, metric=metric, scale=scale, keep_labels=keep_labels, append=append
    )
    return import_tables(study, [wanted], fuse=fuse, progress=progress)


def import_tables(
    study: Study, imports: Iterable[Import], *, fuse: bool = True, progress: Progress = SILENT
) -> Outcome:
    """Add all the tables. With `fuse`, a study of several spaces that lacks `fused` gets it."""
    new = study = study.whole()
    notes: list[str] = []
    stated: list[int] = []
    files = set()
    # Columns can only attach to items, so tables with vectors go first.
    for wanted in sorted(
        _with_shards_joined(imports, progress),
        key=lambda each: (not each.table.components, each.table.may_be_metadata),
    ):
        progress.check()
        new, rows = (_append if wanted.append else _import)(new, wanted, notes)
        if wanted.table.components:
            stated += rows[rows != MISSING].tolist()
            files.add(wanted.table.path.resolve())
    new = without_outdated_imports(study, new, notes)
    if not new.collection.medium:
        new = replace(new, judgements=lapsed(new.judgements, _changed_duplicates(study, new)))
    if any(space not in new.spaces for space in study.originals):
        new = without_deleted_items(study, new, stated, files, notes)
    originals = {space.name: space for space in new.originals}
    fuse = fuse and new.originals != study.originals
    new = refresh_derived(study, new, originals, progress, fuse=fuse)
    if FUSED in new.names and new.space(FUSED) not in study.spaces:
        notes.append(f"{FUSED}: {new.space(FUSED).summary}")
    if new.fusion_waits:
        notes.append(f"{FUSED} will be made when it is first searched, which may take minutes.")
    return Outcome(new, notes)


def _with_shards_joined(imports: Iterable[Import], progress: Progress) -> list[Import]:
    """Return the imports with one for all the shards of a table, with the first's choices."""
    joined = list(imports)
    groups: dict[object, list[Import]] = defaultdict(list)
    for each in joined:
        groups[shard_key(each.table.path), each.name, each.append].append(each)
    for group in groups.values():
        if are_shards([each.table for each in group]):
            first, *others = sorted(group, key=lambda each: natural_key(each.table.path.name))
            options = replace(first.table.options, shards=[e.table.path.name for e in others])
            whole = replace(first, table=read_table(first.table.path, options, progress.quiet()))
            joined = [whole if each is first else each for each in joined if each not in others]
    names = [each.name for each in joined if each.name and not each.append]
    if len(set(names)) < len(names):
        raise ShapescopeError("A name fits one table; import them one at a time.", option="name")
    return joined


def _changed_duplicates(old: Study, new: Study) -> set[str]:
    """Return the items in decisions on duplicates whose vectors have changed."""
    decided = {name for j in old.judgements if j.is_on_copies for name in (j.first, j.second)}
    rows = old.collection.rows(decided)
    changed = set()
    for before in old.originals:
        after = new.space(before.name)
        for row, was, now in zip(rows, before.places(rows), after.places(rows)):
            if min(was, now) >= 0 and not np.array_equal(before.vectors[was], after.vectors[now]):
                changed.add(old.collection.ids[row])
    return changed


def _import(study: Study, wanted: Import, notes: list[str]) -> tuple[Study, IntArray]:
    """Return the study, whose derived spaces the caller renews, and each table row's item."""
    old = study
    table, keep_labels = _with_earlier_options(study, wanted)
    if _is_metadata_by_order(study, table):
        table = read_table(table.path, replace(table.options, id_column="none"))
    details = list(table.notes)
    if table.label and not keep_labels:
        details.append("The labels are left out.")
        table = table.without_labels()
    if wanted.name and table.others:
        raise ShapescopeError(f"{table.path} holds several spaces, which cannot share one name.")
    by_order = bool(len(study.collection)) and joins_by_order(study.collection, table)
    collection, rows = join(study.collection, table, details)
    whole = is_only_source(study, table)
    study = replace(study, collection=attach(collection, table, rows, details, whole=whole))
    titles = []
    for part in table.parts:
        recipe = Imported(table.path.resolve(), table.options, keep_labels, part.column, by_order)
        earlier = import_to_renew(study, wanted.name, recipe)
        own_rows = rows
        if earlier and earlier.recipe.appended and earlier.name in study.names:
            appended = earlier.recipe.appended
            extended = study.space(earlier.name)
            recipe = replace(recipe, appended=appended, ids=ids_at(collection, rows))
            stored = np.concatenate(
                [rows_from_table(collection, extended, each) for each in appended]
            )
            part, own_rows = with_stored_rows(extended, part, rows, stored)
            details.append("The rows that were appended to this space stay.")
        space = _space(study, replace(wanted, table=part), own_rows, recipe, earlier, details)
        study = study.replacing(space) if space.name in study.names else study.adding(space)
        titles.append(
            f"{'Renewed' if earlier else 'Imported'} '{space.name}': "
            f"{len(space.rows):,} vectors of length {space.dimensions:,}."
        )
    study = without_deleted_cells(old, study, table, rows, details)
    if not titles:
        joined = counted(int((rows != MISSING).sum()), "item")
        titles.append(f"Attached {table.path.name} to {joined}.")
    notes += [*titles, *(Note(f"  {each}", getattr(each, "option", "")) for each in details)]
    return study, rows


def _is_metadata_by_order(study: Study, table: FeatureTable) -> bool:
    """Return whether the table names, row by row, vectors without ids, as TensorBoard's does."""
    collection = study.collection
    if table.components or table.options.id_column or collection.medium or not table.ids:
        return False
    numbered = len(table.ids) == len(collection) and counts_up(collection.ids)
    return numbered and 2 * len(collection.index.match(table.ids)[0]) <= len(collection)


def _append(study: Study, wanted: Import, notes: list[str]) -> tuple[Study, IntArray]:
    old = study
    target = space_to_extend(study, wanted.table, wanted.name)
    table = wanted.table
    details = list(wanted.table.notes)
    if wanted.keep_labels is False or not study.imported[target].keep_labels:
        table = table.without_labels()
    table = with_continued_ids(study.collection, table, details)
    collection, rows = join(study.collection, table, details, appending=True)
    study = replace(study, collection=attach(collection, table, rows, details))
    source = Imported(table.path.resolve(), table.options)
    recipe, stored = with_appended_table(collection, target, source, rows)
    earlier = EarlierImport(target.name, recipe, target.metric, target.components)
    replaced = np.isin(rows[table.complete_rows()], target.rows).sum()
    whole, all_rows = with_stored_rows(target, table, rows, stored)
    space = _space(study, replace(wanted, table=whole), all_rows, recipe, earlier, details)
    study = without_deleted_cells(old, study.replacing(space), table, rows, details)
    added = counted(len(np.setdiff1d(space.rows, target.rows)), "vector")
    notes.append(
        f"Added {added} to '{space.name}'{f', and replaced {replaced:,}' if replaced else ''}."
    )
    notes += [Note(f"  {each}", getattr(each, "option", "")) for each in details]
    return study, rows


def _with_earlier_options(study: Study, wanted: Import) -> tuple[FeatureTable, bool]:
    """Return the table and whether to keep its labels. Earlier choices fill in for new ones."""
    table = wanted.table
    own = imports_of_file(study, table.path.resolve())
    named = [each for each in earlier_imports(study) if each.name == wanted.name]
    earlier = next(iter([each for each in own if each in named] or own or named), None)
    if earlier is None:
        if len(study.collection) and gives_columns(study, wanted):
            table = as_columns(table)
        return table, wanted.keep_labels is not False
    keep_labels = earlier.recipe.keep_labels if wanted.keep_labels is None else wanted.keep_labels
    options = table.options.over(earlier.recipe.options)
    if not own:
        options = replace(options, shards=table.options.shards)
    if options == table.options:
        return table, keep_labels
    if own:
        return read_table(table.path, options), keep_labels
    # Another file takes over those choices only if they make it a table of the same kind.
    with suppress(TableError):
        if (again := read_table(table.path, options)).components == earlier.components:
            return again, keep_labels
    return table, keep_labels


def gives_columns(study: Study, wanted: Import) -> bool:
    """Return whether the table's few numbers would be metadata in a study that has items."""
    as_space = wanted.name or wanted.metric or imports_of_file(study, wanted.table.path.resolve())
    return wanted.table.may_be_metadata and not as_space


def remembered_options(study: Study, path: Path, options: TableOptions) -> TableOptions:
    """Return `options`, completed by the choices of this file's earlier import."""
    earlier = imports_of_file(study, path.resolve())
    if not earlier:
        return options
    # Which shards go with it is decided when all the given files are known.
    return options.over(replace(earlier[0].recipe.options, shards=None))


def _space(
    study: Study,
    wanted: Import,
    rows: IntArray,
    recipe: Imported,
    earlier: EarlierImport | None,
    notes: list[str],
) -> Space:
    table = wanted.table
    rows, vectors = in_item_order(table, rows)
    before = earlier.metric if earlier else None
    vectors, metric = with_metric(table, vectors, wanted.metric, wanted.scale, before, notes)
    name = earlier.name if earlier else _new_name(study, wanted)
    space = Space(name, rows, vectors, table.components, metric, recipe)
    notes += value_notes(space, study.collection.ids)
    return space


def _new_name(study: Study, wanted: Import) -> str:
    if wanted.name and wanted.name != FUSED:
        study.check_new_name(wanted.name)
        return wanted.name
    path = wanted.table.path
    name = wanted.name or (table_name(path) if wanted.table.options.shards else path.stem)
    if wanted.table.column:
        name = f"{name}-{wanted.table.column}"
    return study.free_name(f"{name}-table" if name == FUSED else name)
