"""Keeping what the user judged while a worker edited the study."""

from dataclasses import replace

from .queries.query_set import QuerySet
from .study import Study


def keeps_items(edited: Study, base: Study) -> bool:
    """Return whether every id of `base` means in `edited` what it did, and has the same work."""
    old, new = base.collection, edited.collection
    same_content = old.files is new.files or all(
        name in new.files and new.files[name].digest == file.digest
        for name, file in old.files.items()
    )
    same_work = (edited.judgements, edited.talk) == (base.judgements, base.talk)
    return new.ids[: len(old)] == old.ids and same_content and same_work


def with_judged_meanwhile(edited: Study, base: Study, now: Study) -> Study:
    """Return `edited`, which was made from `base`, with what `now` has judged or marked since."""
    sets, before, present = (
        {each.name: each for each in study.query_sets} for study in (edited, base, now)
    )
    for name in before.keys() - present.keys():
        sets.pop(name, None)
    for name, asked in present.items():
        if name in sets and asked is not before.get(name):
            sets[name] = _with_marks(sets[name], before.get(name), asked)
        elif name not in before:
            sets[name] = asked
    for sweep in now.experiments:
        if sweep not in base.experiments and sweep.space in edited.names:
            edited = edited.with_experiment(sweep)
    return replace(
        edited, judgements=now.judgements, talk=now.talk, query_sets=tuple(sets.values())
    )


def _with_marks(edited: QuerySet, base: QuerySet | None, now: QuerySet) -> QuerySet:
    """The edit's vectors stay, and a question that was typed meanwhile has none yet."""
    queries, answers = (base.queries, base.answers) if base else ({}, {})
    for name in now.ids:
        if name not in queries:
            edited = edited.with_query(name, now.queries[name])
    undone = queries.keys() - now.queries.keys()
    if kept := [place for place, name in enumerate(edited.ids) if name not in undone]:
        edited = edited.take(kept)
    changed = {name for name in edited.ids if now.answers.get(name) != answers.get(name)}
    stale = changed | undone
    merged = {name: each for name, each in edited.answers.items() if name not in stale}
    merged |= {name: each for name, each in now.answers.items() if name in changed}
    return replace(edited, answers=merged, marked=(edited.marked - stale) | (now.marked & changed))
