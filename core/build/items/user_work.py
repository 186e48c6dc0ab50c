"""Carrying the user's judgements, tags, talk and answers over to the items' new ids."""

from dataclasses import replace
from functools import partial

from ...model.judgements import lapsed
from ...model.queries.query import NewIds
from ...model.study import Study, Waiting
from ...wording import counted, listed
from ..query_sets.answers import respelled
from .id_map import IdMap


def remap(study: Study, ids: IdMap, notes: list[str]) -> Study:
    """Return the study with the new items and no spaces, and the user's work under the new ids.

    Work on a missing row waits if its table states ids. On any other missing item it lapses.
    """
    study = replace(study, collection=ids.new, spaces=())
    waits = bool(ids.new.table) and not ids.renumbered
    if not waits and study.waiting != Waiting():
        notes.append("Lapsed, as no ids are stated now: the work that waited for missing rows.")
        study = replace(study, waiting=Waiting())
    study = _remap_judgements(study, ids, waits, notes)
    study = _remap_tags(study, ids, waits, notes)
    study = _remap_talk(study, partial(_bookmarked_id, ids), notes)
    study = _remap_answers(study, ids, notes)
    if ids.deleted:
        study = _remap_talk(study, lambda name: None if name in ids.gone else name, notes)
    return study


def _remap_judgements(study: Study, ids: IdMap, waits: bool, notes: list[str]) -> Study:
    before, after = ids.old.files, ids.new.files
    successors = ids.successors
    void = ids.gone | {
        was
        for was, now in successors.items()
        if was in before and (now not in after or after[now].digest != before[was].digest)
    }
    decisions = [each for each in study.judgements if each.is_on_copies]
    if decided := sum(each.first in void or each.second in void for each in decisions):
        count = counted(decided, "decision")
        notes.append(f"Lapsed, as their items have changed or are gone: {count} on duplicates.")
    kept, missing = [], []
    for each in lapsed(study.judgements, void):
        if each.first in successors and each.second in successors:
            kept.append(replace(each, first=successors[each.first], second=successors[each.second]))
        else:
            missing.append(each)
    if missing:
        notes.append(_missing_note(counted(len(missing), "judgement"), waits))
    if not waits:
        return replace(study, judgements=()).judging(*kept)
    present = set(ids.new.ids)
    waiting = [*study.waiting.judgements, *missing]
    returned = tuple(each for each in waiting if {each.first, each.second} <= present)
    left = tuple(each for each in waiting if not {each.first, each.second} <= present)
    study = replace(study, judgements=returned, waiting=replace(study.waiting, judgements=left))
    return study.judging(*kept)


def _remap_tags(study: Study, ids: IdMap, waits: bool, notes: list[str]) -> Study:
    """Set aside or restore the tags of missing items. The others have moved with their columns."""
    missing = [
        (column.name, name)
        for column in ids.old.columns
        if column.is_tag
        for name, flag in zip(ids.old.ids, column.values)
        if flag == 1 and name in ids.gone
    ]
    if missing:
        tags = listed(dict.fromkeys(f"'{tag}'" for tag, _ in missing))
        notes.append(_missing_note(f"{counted(len(missing), 'tag')} ({tags})", waits))
    waiting = [*study.waiting.tags, *missing]
    if not (waits and waiting):
        return study
    collection = study.collection
    rows = {name: row for row, name in enumerate(collection.ids)}
    for column in study.collection.columns:
        returned = [rows[name] for tag, name in waiting if tag == column.name and name in rows]
        if returned and column.is_tag:
            flags = column.values.copy()
            flags[returned] = 1
            collection = collection.with_column(replace(column, values=flags))
    left = tuple((tag, name) for tag, name in waiting if name not in rows)
    return replace(study, collection=collection, waiting=replace(study.waiting, tags=left))


def _remap_talk(study: Study, new_ids: NewIds, notes: list[str]) -> Study:
    kept = tuple(filter(None, (each.remap(new_ids) for each in study.talk)))
    if lost := len(study.talk) - len(kept):
        notes.append(_missing_note(counted(lost, "bookmark"), waits=False))
    return replace(study, talk=kept)


def _bookmarked_id(ids: IdMap, name: str) -> str | None:
    """A missing item keeps its id in case it returns, unless that may mean another item."""
    if (was := ids.old.whole_id(name) or name) in ids.successors:
        return ids.successors[was]
    returned = was not in ids.old.files and name in ids.new.files
    taken = not returned and ids.new.index.find(name, longer=False)
    return None if ids.renumbered or taken else name


def _remap_answers(study: Study, ids: IdMap, notes: list[str]) -> Study:
    """A missing answer keeps its id too, but is marked as removed if that may mean another item."""
    for query_set in study.query_sets:
        new_ids, lost = {}, []
        for item in dict.fromkeys(item for grades in query_set.answers.values() for item in grades):
            was = ids.old.whole_id(item)
            if was in ids.successors:
                new_ids[item] = ids.successors[was]
            elif was is not None:
                lost.append(was)
                if ids.renumbered or ids.new.index.find(item, longer=False):
                    new_ids[item] = f"{was} (removed)"
        if lost:
            notes.append(f"Answers in '{query_set.name}' whose items are gone: {listed(lost)}.")
        answers = respelled(query_set.answers, new_ids)
        study = study.with_query_set(replace(query_set, answers=answers))
    return study


def _missing_note(work: str, waits: bool) -> str:
    if waits:
        return f"Set aside until their rows return: {work}."
    return f"Lapsed, as their items are gone: {work}."
