"""Following items through renamed, moved and deleted files, and through edits of their table."""

from collections import defaultdict, deque
from collections.abc import Collection as Names
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from ...arrays import IntArray
from ...lazy import cached_property
from ...model.collection import Collection, ItemFile
from ...model.columns import MISSING
from ...model.identity import IdIndex
from ...model.space import Space
from ...model.study import Study
from ...model.ups import Ups, followed
from .sources import Items


@dataclass(frozen=True, eq=False)
class IdMap:
    """Which `new` item each `old` one has become. `moves` has its new row, or `MISSING`.

    The rows of a table are `renumbered` if it states no ids, or stated none before. Missing items
    may return in a later build, unless they were `deleted` from an imported table.
    """

    old: Collection
    new: Collection
    moves: IntArray
    renumbered: bool = False
    deleted: bool = False

    @cached_property
    def successors(self) -> dict[str, str]:
        """The new id of each old item that stays."""
        pairs = zip(self.old.ids, self.moves)
        return {was: self.new.ids[row] for was, row in pairs if row != MISSING}

    @cached_property
    def gone(self) -> set[str]:
        return set(self.old.ids) - self.successors.keys()

    def follow(self, space: Space) -> Space:
        """Return the space with its vectors in the new rows, less those of missing items."""
        rows = self.moves[space.rows]
        if np.array_equal(rows, space.rows):
            return space
        order = np.argsort(rows)[np.count_nonzero(rows == MISSING) :]
        return replace(space, rows=rows[order], vectors=space.vectors[order])


def match_items(
    study: Study, items: Items, found: Mapping[str, ItemFile], broken: Names[str]
) -> IdMap:
    """Match the study's items to those `found`: by a table's stated ids, or else by content.

    An item outlives its file if it has an imported vector or a judgement, or if the file is only
    `broken` and the item has metadata that cannot be read again. It outlives a row with a stated
    id only if another file gave it a vector.
    """
    old = study.collection
    ids = list(found)
    renumbered = bool(old.table and (old.table.numbered or items.numbered))
    if renumbered:
        successors = _by_cells(old, items, found)
        kept = np.zeros(len(old), bool)
    elif items.item_table:
        successors = _by_id(old, found, {})
        kept = _imported(study, items)
    else:
        successors = _by_file(old, found)
        kept = _imported(study, items) | _has_user_work(study, broken)
    rows = {name: row for row, name in enumerate(ids)}
    moves = np.array([rows.get(successors.get(name, ""), MISSING) for name in old.ids], np.int64)
    files = dict(found)
    for row in np.flatnonzero((moves == MISSING) & kept):
        name = old.ids[row]
        while name in rows:  # another item's file has taken its name
            name += "~"
        moves[row] = rows[name] = len(ids)
        ids.append(name)
        if old.ids[row] in old.files and not items.item_table:
            files[name] = ItemFile(old.files[old.ids[row]].digest, gone=True)
    sources = np.full(len(ids), MISSING)
    sources[moves[moves != MISSING]] = np.flatnonzero(moves != MISSING)
    names = {name: ids[row] for name, row in zip(old.ids, moves) if row != MISSING}
    former = {was: names[name] for was, name in old.former_ids.items() if name in names} | names
    collection = replace(
        old,
        ids=ids,
        files=files,
        columns=tuple(column.take(sources) for column in old.columns),
        former_ids={
            was: name for was, name in former.items() if was not in rows and not renumbered
        },
    )
    return IdMap(old, collection, moves, renumbered)


def followed_ups(old: Collection, digests: Mapping[str, str]) -> Ups:
    """Return the user's ups for the files that now have those `digests`.

    Unlike the rest of the user's work they are needed before the items are described.
    """
    if not old.ups:
        return {}
    found = {name: ItemFile(digest) for name, digest in digests.items()}
    return followed(old.ups, _by_file(old, found))


def _paired(
    successors: dict[str, str], old: Mapping[str, Hashable], new: Mapping[str, Hashable]
) -> dict[str, str]:
    """Return `successors`, and the other `old` ids paired in order with `new` ones of equal key."""
    taken = set(successors.values())
    free = defaultdict[Hashable, deque[str]](deque)
    for name, key in new.items():
        if name not in taken:
            free[key].append(name)
    left = ((name, key) for name, key in old.items() if name not in successors)
    return successors | {name: free[key].popleft() for name, key in left if free[key]}


def _digests(files: Mapping[str, ItemFile]) -> dict[str, str]:
    return {name: file.digest for name, file in files.items()}


def _by_file(old: Collection, found: Mapping[str, ItemFile]) -> dict[str, str]:
    """Return the new id of each old file, matched by its content or else by its name.

    Among copies, one that keeps its path, or else its file name, is taken before the others.
    """

    def with_stems(digests: dict[str, str]) -> dict[str, Hashable]:
        return {n: (each, PurePosixPath(n).stem) for n, each in digests.items() if n not in same}

    before, after = _digests(old.files), _digests(found)
    same = {name: name for name, digest in before.items() if after.get(name) == digest}
    by_content = _paired(_paired(same, with_stems(before), with_stems(after)), before, after)
    return _by_id(old, found, by_content, converted=True)


def _by_cells(old: Collection, items: Items, found: Mapping[str, ItemFile]) -> dict[str, str]:
    """Among rows of equal content, one that keeps its other cells is taken before the others."""
    before, after = _digests(old.files), _digests(found)
    if not items.table:
        return _paired({}, before, after)
    shared = [(was, now) for now in items.table.metadata if (was := old.find_column(now.name))]
    old_rows = {
        name: (before[name], *(was.text(row) for was, _ in shared))
        for row, name in enumerate(old.ids)
        if name in before
    }
    new_rows = {
        name: (after[name], *(now.text(row) for _, now in shared))
        for row, name in enumerate(items.table.ids or ())
        if name in after
    }
    return _paired(_paired({}, old_rows, new_rows), before, after)


def _by_id(
    old: Collection, found: Names[str], successors: dict[str, str], *, converted: bool = False
) -> dict[str, str]:
    """Return `successors`, and the other old items that are `found` under their ids.

    Imported ids may differ in spelling, and so may files that were `converted` to another format.
    """
    successors = _paired(successors, {n: n for n in old.ids}, {n: n for n in found})
    taken = set(successors.values())
    left = [name for name in old.ids if name not in successors]
    names = list(found)
    for place, row in IdIndex(names).match(left)[0].items() if left else ():
        was, now = left[place], names[row]
        same_stem = converted and was.rpartition(".")[0] == now.rpartition(".")[0]
        if now not in taken and (was not in old.files or same_stem):
            successors[was] = now
    return successors


def is_from_item_table(space: Space, old: Collection, items: Items) -> bool:
    """Return whether the space's vectors stood beside the items, in their table."""
    return bool(space.imported and space.imported.file in (items.path, old.origin))


def _imported(study: Study, items: Items) -> np.ndarray:
    """Return which items have a vector from another file than their own table."""
    kept = np.zeros(len(study.collection), bool)
    for space, recipe in study.imported.items():
        if recipe.appended or not is_from_item_table(space, study.collection, items):
            kept[space.rows] = True
    return kept


def _has_user_work(study: Study, broken: Names[str]) -> np.ndarray:
    collection = study.collection
    judged = {name for each in study.likenesses for name in (each.first, each.second)}
    kept = np.array([name in judged for name in collection.ids], bool)
    is_broken = np.array([name in broken for name in collection.ids], bool)
    renewable = {source.column for source in collection.label_sources}
    for column in collection.columns:
        if column.name not in renewable:
            kept |= is_broken & column.present
    return kept
