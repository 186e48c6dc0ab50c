"""Matching answers to a set's queries and to the study's items."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from ...errors import ShapescopeError
from ...evaluation.answer_measures import by_answers
from ...model.collection import Collection
from ...model.identity import IdIndex
from ...model.queries.query import Query
from ...model.queries.query_set import QuerySet
from ...model.study import Study
from ...tables.questions.reading import Answers
from ...wording import counted, listed


def _plain(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


def by_query_id(
    queries: Mapping[str, Query], given: Answers, source: str, notes: list[str]
) -> Answers:
    """Return the answers under the ids of their queries, which they name by id or by text."""
    ids = list(queries)
    by_text = defaultdict(list)
    for name, query in queries.items():
        by_text[_plain(query.text)].append(name)
    index = IdIndex(ids)
    unknown = []
    answers: Answers = {}
    for question, grades in given.items():
        names = [question] if question in queries else by_text.get(_plain(question), [])
        if not names and len(rows := index.find(question)) == 1:
            names = [ids[rows[0]]]
        if not names:
            unknown.append(question)
        for name in names:
            answers.setdefault(name, {}).update(grades)
    if not answers:
        raise ShapescopeError(
            f"{source}: none of its questions ({listed(given, 2)}) is among the queries "
            f"({listed(ids, 2)}); name each by its id or its text, before its item."
        )
    if unknown == [str(len(ids))] and "0" not in answers and ids == [*map(str, range(len(ids)))]:
        raise ShapescopeError(
            f"{source} numbers the questions from 1, but they are numbered from 0; give them ids, "
            "or name each by its text."
        )
    if unknown:
        count = counted(len(unknown), "question")
        notes.append(f"Left out of the answers, as no query has them: {count} ({listed(unknown)}).")
    return answers


def by_item_id(collection: Collection, given: Answers, source: str) -> Answers:
    """Return the answers with their items' own ids. An id that names no one item stays as it is."""
    names = dict.fromkeys(item for grades in given.values() for item in grades)
    found = {name: collection.index.find(name) for name in names}
    ids = {name: collection.ids[rows[0]] for name, rows in found.items() if len(rows) == 1}
    if not ids:
        some = listed((name[:40] for name in names), 2)
        raise ShapescopeError(
            f"{source}: none of its answers ({some}) names exactly one of the study's items "
            f"({listed(collection.ids, 2)}); give the items' ids."
        )
    return respelled(given, ids)


def respelled(answers: Mapping[str, Mapping[str, float]], ids: Mapping[str, str]) -> Answers:
    """Return the answers with their items under those `ids`. Of two grades, the higher counts."""
    found: Answers = {}
    for question, grades in answers.items():
        own = found[question] = {}
        for item, grade in grades.items():
            name = ids.get(item, item)
            own[name] = max(grade, own.get(name, 0.0))
    return found


def with_marks_of(earlier: QuerySet, query_set: QuerySet) -> QuerySet:
    """Return `query_set` with the user's marks on those queries of `earlier` that it still has."""
    kept = [n for n in earlier.marked if n in query_set.queries and n in earlier.answers]
    kept = [name for name in kept if query_set.queries[name].text == earlier.queries[name].text]
    marks = {name: {**query_set.answers.get(name, {}), **earlier.answers[name]} for name in kept}
    return replace(query_set, answers={**query_set.answers, **marks}, marked=frozenset(kept))


def answer_notes(study: Study, query_set: QuerySet) -> list[str]:
    """Return notes that name unknown items, and the queries that have no answer."""
    return by_answers(study, query_set, np.arange(len(study.collection))).notes


def with_answers(
    study: Study, query_set: QuerySet, given: Answers, source: str, notes: list[str]
) -> QuerySet:
    answers = by_query_id(query_set.queries, given, source, notes)
    return replace(query_set, answers=by_item_id(study.collection, answers, source))
