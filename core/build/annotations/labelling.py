"""Giving a collection's items their classes, and choosing among its label sets."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import ShapescopeError, TableError, is_readable
from ...media.files import find_files
from ...media.medium import Medium
from ...media.recognition import item_files
from ...model.collection import Collection, LabelSource, Skipped
from ...model.columns import MISSING, Column
from ...model.identity import AMBIGUOUS, IdIndex
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...tables.labels.files import Labels, is_classification, read_labels
from ...tables.labels.folders import (
    folder_labels,
    folders_are_classes,
    name_labels,
    names_are_classes,
)
from ...wording import Note, counted, listed

FOLDERS = "folders"
NAMES = "names"
NO_LABELS = "none"


def relabel(study: Study, source: str | Path) -> Outcome:
    """Return `study` with other labels in use, and notes.

    `source` is a label set's name, a label file, "folders", "names" (the starts of the files'
    names) or "none".
    """
    notes: list[str] = []
    collection = with_labels(study.collection, source, notes)
    return Outcome(replace(study, collection=collection), [f"{collection.summary()}.", *notes])


def with_labels(
    collection: Collection, source: str | Path, notes: list[str], *, selecting: bool = False
) -> Collection:
    """Return the collection labelled from `source`. With `selecting`, a `.cla` file picks items."""
    collection = replace(collection, guesses_labels=False)
    if selecting:
        sources = tuple(replace(each, selects=False) for each in collection.label_sources)
        collection = replace(collection, label_sources=sources)
    if source == NO_LABELS:
        return replace(collection, labels=None)
    if source == FOLDERS:
        return _from_paths(collection, FOLDERS, guessed=False)
    if source == NAMES and NAMES not in collection.label_sets:
        return _from_paths(collection, NAMES, guessed=False)
    if isinstance(source, str) and (column := collection.find_column(source)):
        if column.name not in collection.label_sets:
            raise ShapescopeError(
                f"The column '{column.name}' does not sort the items into classes; choose from "
                f"{listed(collection.label_sets, 12) or 'a label file'}."
            )
        return replace(collection, labels=column.name)
    path = Path(source).resolve()
    if not path.suffix and not path.exists():
        known = listed([*collection.label_sets, FOLDERS, NAMES, NO_LABELS], 12)
        raise ShapescopeError(f"There is no label set or file '{source}'; choose from {known}.")
    return _from_file(collection, path, notes, selects=selecting and is_classification(path))


def renew_labels(collection: Collection, notes: list[str]) -> Collection:
    """After a build: label the new items from the remembered sources, and keep the set in use."""
    renewed = collection
    for source in collection.label_sources:
        if source.kind == "metadata":
            continue
        if source.path is None:
            if not source.guessed or folders_are_classes(_file_ids(collection)):
                renewed = _from_paths(renewed, source.kind, guessed=source.guessed)
        elif is_readable(source.path):
            renewed = _from_file(renewed, source.path, notes, selects=source.selects, again=True)
        else:
            notes.append(
                f"{source.path.name} is gone or unreadable, so the study keeps the labels it has."
            )
    if collection.labels is None or renewed.find_column(collection.labels):
        renewed = replace(renewed, labels=collection.labels)
    if collection.guesses_labels and collection.labels is None and not collection.table:
        ids = _file_ids(collection)
        if folders_are_classes(ids):
            notes.append(Note("Took each folder as a class; this can be turned off.", "no_labels"))
            return _from_paths(renewed, FOLDERS, guessed=True)
        if len(set(folder_labels(ids))) > 1:
            notes.append(Note("The folders do not look like classes, but can be.", "folder_labels"))
        if names_are_classes(ids):
            starts = listed(sorted(set(name_labels(ids)) - {""}), 3)
            notes.append(
                Note(f"The names start with {starts}, which can be classes.", "name_labels")
            )
    return renewed


def select_files(
    old: Collection, files: list[str], labels: str | Path | None
) -> tuple[list[str], list[str]]:
    """Return the study's files in order, and notes. Only a `.cla` file leaves any out."""
    remembered = next((source for source in old.label_sources if source.selects), None)
    path = (remembered and remembered.path) if labels is None else Path(labels)
    if not path or not is_classification(path):
        return files, []
    present = set(files)
    kept = [name for name in old.ids if name in present] if labels is None else []
    if remembered and labels is None and not is_readable(path):
        return kept, []
    found = read_labels(path)
    chosen = [files[row] for row in IdIndex(files).match(found.ids)[0].values()]
    if remembered and remembered.digest in ("", _digest(path)) and not set(kept) <= set(chosen):
        chosen = list(dict.fromkeys(kept + chosen))  # some were renamed since it listed them
    if not chosen and not (labels is None and old.files):
        raise _no_match_error(path, found, files)
    if others := len(files) - len(chosen):
        return chosen, [f"Not in {path.name}, and so not in this study: {counted(others, 'file')}."]
    return chosen, []


def _file_ids(collection: Collection) -> list[str]:
    with_files = [name for row, name in enumerate(collection.ids) if collection.file(row)]
    return with_files or collection.ids


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _no_match_error(path: Path, found: Labels, ids: Sequence[str]) -> TableError:
    return TableError(
        f"{path}: none of its ids ({listed(found.ids, 2)}) names exactly one item "
        f"({listed(ids, 2)}); check that it belongs to this collection."
    )


def _using(collection: Collection, column: Column, source: LabelSource) -> Collection:
    sources = {each.path or each.column: each for each in (*collection.label_sources, source)}
    collection = collection.with_column(column)
    return replace(collection, labels=column.name, label_sources=tuple(sources.values()))


def _from_paths(collection: Collection, kind: str, *, guessed: bool) -> Collection:
    """Label the items by their `FOLDERS`, or by the starts of their `NAMES`."""
    sources = (each for each in collection.label_sources if each.path is None)
    known = next((each.column for each in sources if each.kind == kind), None)
    ids = _file_ids(collection)
    labels = dict(zip(ids, name_labels(ids) if kind == NAMES else folder_labels(ids)))
    name = known or collection.free_column_name(["name_start" if kind == NAMES else "folder"])
    column = Column.of(name, "text", [labels.get(each, "") for each in collection.ids])
    if earlier := collection.find_column(known):
        column = column.over(earlier)
    return _using(collection, column, LabelSource(name, guessed=guessed, kind=kind))


def _from_file(
    collection: Collection, path: Path, notes: list[str], *, selects: bool, again: bool = False
) -> Collection:
    """Add a label file's columns, as it has them now.

    An unchanged file that is read `again` only fills in blanks.
    """
    found = read_labels(path)
    digest = _digest(path)
    if not again:
        notes += found.notes
    matched, causes = collection.index.match(found.ids)
    if not matched and not again:
        raise _no_match_error(path, found, collection.ids)
    places = np.full(len(collection), MISSING)
    places[list(matched.values())] = list(matched)
    known = next((source for source in collection.label_sources if source.path == path), None)
    unchanged = known and known.digest in ("", digest)  # an old study has no digest
    names: list[str] = []
    for column in found.columns:
        preferred = [column.name, path.stem if not names else f"{path.stem}_{column.name}"]
        own = [known.column] if known and not names else preferred
        existing = map(collection.find_column, own)
        earlier = next((each for each in existing if each and each.source == path), None)
        name = earlier.name if earlier else collection.free_column_name(preferred)
        column = replace(column.take(places), name=name, source=path)
        if earlier and again and unchanged:
            column = earlier.over(column)
        collection = collection.with_column(column)
        names.append(name)
    if known and not unchanged and path != collection.origin:
        own_columns = (c for c in collection.columns if c.source == path)
        if gone := [column.name for column in own_columns if column.name not in names]:
            notes.append(f"No longer in {path.name}, and so dropped: {listed(gone)}.")
            collection = collection.without_columns(gone)
    absent = []
    for place, cause in causes.items():
        why = "more than one item could be meant" if cause == AMBIGUOUS else "it is absent"
        label = found.columns[0].values[place]
        absent.append(Skipped(found.ids[place], f"it is labelled '{label}', but {why}."))
    if selects:
        collection = replace(collection, skipped=(*collection.skipped, *absent))
    elif absent:
        notes.append(f"In {path.name}, but not in the study: {listed(each.id for each in absent)}.")
    labels = collection.column(names[0])
    if unlabelled := int((~labels.present).sum()):
        notes.append(f"Not labelled by {path.name}: {counted(unlabelled, 'item')}.")
    if len(names) > 1 and not again:
        notes.append(f"{path.name} also gives the columns {listed(names[1:])}.")
    selects = selects or bool(known and known.selects)
    return _using(collection, labels, LabelSource(labels.name, path, digest, selects))


def find_label_file(folder: Path, medium: Medium, progress: Progress = SILENT) -> Path | None:
    """Return the label file in `folder` that covers all its items with the most classes, if any."""
    names = find_files(folder, lambda _: True, progress).files
    index = IdIndex(ids := item_files(folder, names, medium, progress))

    def likely(name: str) -> bool:
        lower = Path(name).name.lower()
        is_table = lower.startswith(("label", "class")) and lower.endswith((".csv", ".tsv"))
        return is_table or is_classification(Path(name))

    classes = {}
    for name in list(filter(likely, names))[:20] if ids else []:
        with suppress(ShapescopeError):
            found = read_labels(folder / name)
            if len(index.match(found.ids)[0]) == len(ids):
                classes[folder / name] = len(set(found.labels))
    return max(classes, key=classes.__getitem__, default=None)
