"""Carrying the user's judgements, tags and bookmarks over to the items of a new build."""

from collections.abc import Mapping
from dataclasses import replace

from ...model.judgements import lapsed
from ...model.queries.query import NewIds, Query
from ...model.study import Study, Waiting
from ...wording import counted, listed
from ..query_sets.answers import following
from .renames import Tracked


def with_work_of(old: Study, new: Study, tracked: Tracked, notes: list[str]) -> Study:
    """Return `new` with the work that was done on `old`, under the items' present ids.

    Work on a missing row waits if its table states ids. On any other missing item it lapses.
    """
    ids = tracked.successors(old.collection)
    waits = bool(new.collection.table) and not tracked.renumbered
    if not waits and old.waiting != Waiting():
        notes.append("Lapsed, as no ids are stated now: the work that waited for missing rows.")
        old = replace(old, waiting=Waiting())
    new = _with_judgements(old, new, ids, waits, notes)
    new = _with_tags(old, new, ids, waits, notes)
    new = _with_bookmarks(old, new, ids, tracked.renumbered, notes)
    return following(new, old.collection, ids, notes, renumbered=tracked.renumbered)


def _with_judgements(
    old: Study, new: Study, ids: Mapping[str, str], waits: bool, notes: list[str]
) -> Study:
    before, after = old.collection.files, new.collection.files
    gone = set(old.collection.ids) - ids.keys()
    rewritten = {
        was
        for was, now in ids.items()
        if was in before and (now not in after or after[now].digest != before[was].digest)
    }
    void = gone | rewritten
    if decided := sum(j.is_on_copies and bool({j.first, j.second} & void) for j in old.judgements):
        count = counted(decided, "decision")
        notes.append(f"Lapsed, as their items have changed or are gone: {count} on duplicates.")
    kept, missing = [], []
    for each in lapsed(old.judgements, void):
        if each.first in ids and each.second in ids:
            kept.append(replace(each, first=ids[each.first], second=ids[each.second]))
        else:
            missing.append(each)
    if missing:
        notes.append(_fate(counted(len(missing), "judgement"), waits))
    present = set(new.collection.ids if waits else ())
    waiting = [*old.waiting.judgements, *(missing if waits else ())]
    returned = [each for each in waiting if {each.first, each.second} <= present]
    left = tuple(each for each in waiting if not {each.first, each.second} <= present)
    return replace(new, judgements=tuple(returned), waiting=Waiting(left)).judging(*kept)


def _with_tags(
    old: Study, new: Study, ids: Mapping[str, str], waits: bool, notes: list[str]
) -> Study:
    """The tags of the items that stay have moved with their columns."""
    missing = [
        (column.name, name)
        for column in old.collection.columns
        if column.is_tag
        for name, flag in zip(old.collection.ids, column.values)
        if flag == 1 and name not in ids
    ]
    if missing:
        tags = listed(dict.fromkeys(f"'{tag}'" for tag, _ in missing))
        notes.append(_fate(f"{counted(len(missing), 'tag')} ({tags})", waits))
    collection, waiting = new.collection, [*old.waiting.tags, *(missing if waits else ())]
    rows = {name: row for row, name in enumerate(collection.ids)} if waits and waiting else {}
    for column in new.collection.columns:
        returned = [rows[name] for tag, name in waiting if tag == column.name and name in rows]
        if returned and column.is_tag:
            flags = column.values.copy()
            flags[returned] = 1
            collection = collection.with_column(replace(column, values=flags))
    left = tuple((tag, name) for tag, name in waiting if name not in rows)
    return replace(new, collection=collection, waiting=replace(new.waiting, tags=left))


def _fate(work: str, waits: bool) -> str:
    if waits:
        return f"Set aside until their rows return: {work}."
    return f"Lapsed, as their items are gone: {work}."


def _with_bookmarks(
    old: Study, new: Study, ids: Mapping[str, str], renumbered: bool, notes: list[str]
) -> Study:
    def present(name: str) -> str | None:
        """A missing item keeps its id in case it returns, unless that may mean another item."""
        if (was := old.collection.whole_id(name) or name) in ids:
            return ids[was]
        returned = was not in old.collection.files and name in new.collection.files
        taken = not returned and new.collection.index.find(name, longer=False)
        return None if renumbered or taken else name

    return replace(new, bookmarks=remapped(old.bookmarks, present, notes))


def remapped(bookmarks: tuple[Query, ...], new_ids: NewIds, notes: list[str]) -> tuple[Query, ...]:
    kept = tuple(filter(None, (each.remap(new_ids) for each in bookmarks)))
    if lost := len(bookmarks) - len(kept):
        notes.append(_fate(counted(lost, "bookmark"), waits=False))
    return kept
