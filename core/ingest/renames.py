"""Following items through renamed, moved and deleted files."""

from collections import defaultdict
from collections.abc import Collection as Names
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from ..arrays import IntArray
from ..model.collection import Collection, ItemFile
from ..model.columns import MISSING
from ..model.identity import IdIndex
from ..model.judgements import lapsed
from ..model.recipes import Imported
from ..model.space import Space
from ..model.study import Study


@dataclass(frozen=True, eq=False)
class Tracked:
    """The `study` with its new items and without spaces, and each old item's new row."""

    study: Study
    moves: IntArray

    def follow(self, space: Space) -> Space:
        rows = self.moves[space.rows]
        if np.array_equal(rows, space.rows):
            return space
        return replace(space, rows=np.sort(rows), vectors=space.vectors[np.argsort(rows)])

    def successors(self, old: Collection, by_content: bool) -> dict[str, str]:
        """Return the new id of each `old` item that stays; `by_content`, only if unchanged."""
        new = self.study.collection
        ids = {was: new.ids[row] for was, row in zip(old.ids, self.moves) if row != MISSING}
        if not by_content:
            return ids
        return {
            was: now
            for was, now in ids.items()
            if was not in old.files or old.files[was].digest == new.files[now].digest
        }


def track(study: Study, found: Mapping[str, ItemFile], broken: Names[str]) -> Tracked:
    """Match the study's items to the files `found`, by content first.

    An item outlives its file if it has an imported vector or a judgement, or if the file is only
    `broken` and the item has metadata that cannot be read again.
    """
    old, ids = study.collection, list(found)
    successors = _successors(old, found)
    rows = {name: row for row, name in enumerate(ids)}
    moves = np.array([rows.get(successors.get(name, ""), MISSING) for name in old.ids], np.int64)
    files = dict(found)
    for row in np.flatnonzero((moves == MISSING) & _worth_keeping(study, broken)):
        name = old.ids[row]
        while name in rows:  # another item's file has taken its name
            name += "~"
        moves[row] = rows[name] = len(ids)
        ids.append(name)
        if old.ids[row] in old.files:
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
        former_ids={was: name for was, name in former.items() if was not in rows},
    )
    rewritten = {
        name
        for name, file in old.files.items()
        if name in names and files[names[name]].digest != file.digest
    }
    judgements = tuple(
        replace(each, first=names[each.first], second=names[each.second])
        for each in lapsed(study.judgements, rewritten | (set(old.ids) - set(names)))
        if each.first in names and each.second in names
    )
    return Tracked(replace(study, collection=collection, spaces=(), judgements=judgements), moves)


def _successors(old: Collection, found: Mapping[str, ItemFile]) -> dict[str, str]:
    """Return the present file of each old item, matched by content, or else by name."""
    successors = {
        name: name
        for name, file in old.files.items()
        if name in found and found[name].digest == file.digest
    }
    free = defaultdict(list)
    for name, file in found.items():
        if name not in successors:
            free[file.digest].append(name)
    # Among copies, one that keeps its file name is taken before the others.
    for by_name in (True, False):
        for name, file in old.files.items():
            stem = PurePosixPath(name).stem
            fits = (n for n in free[file.digest] if not by_name or PurePosixPath(n).stem == stem)
            if name not in successors and (match := next(fits, None)):
                successors[name] = match
                free[file.digest].remove(match)
    taken = set(successors.values())
    left = [name for name in old.ids if name not in successors]
    successors |= {name: name for name in left if name in found and name not in taken}
    taken = set(successors.values())
    # Ids from a table, and files that were saved again in another format, differ in spelling.
    left, names = [name for name in left if name not in successors], list(found)
    for place, row in IdIndex(names).match(left)[0].items() if left else ():
        was, now = left[place], names[row]
        converted = was.rpartition(".")[0] == now.rpartition(".")[0]
        if now not in taken and (was not in old.files or converted):
            successors[was] = now
    return successors


def _worth_keeping(study: Study, broken: Names[str]) -> np.ndarray:
    collection = study.collection
    judged = {name for each in study.likenesses for name in (each.first, each.second)}
    kept = np.array([name in judged for name in collection.ids], bool)
    for space in study.spaces:
        if isinstance(space.recipe, Imported):
            kept[space.rows] = True
    is_broken = np.array([name in broken for name in collection.ids], bool)
    renewable = {source.column for source in collection.label_sources}
    for column in collection.columns:
        if column.name not in renewable:
            kept |= is_broken & column.present
    return kept
