"""What the study's query sets already hold of a query."""

from typing import NamedTuple

from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.study import Study


class Known(NamedTuple):
    """A query as a set of one with its stored vectors, and the rows of its known `answers`."""

    asked: QuerySet | None
    answers: frozenset[int]


def answer_rows(study: Study, asked: QuerySet, place: int) -> frozenset[int]:
    name = asked.ids[place]
    alone = QuerySet(asked.name, {name: asked.queries[name]}, {name: asked.answers.get(name, {})})
    grades = graded_rows(study, alone)[0][0]
    return frozenset(
        row for row, grade in grades.items() if grade > 0 and row < len(study.collection)
    )


def look_up(study: Study, query: Query) -> Known:
    """Return what the study's query sets hold of `query`."""
    example, first, answers = query.example, None, frozenset[int]()
    for asked in study.query_sets if example.source else ():
        for place, each in enumerate(asked.queries.values()):
            if each == example:
                first = first or asked.take([place])
                answers |= answer_rows(study, asked, place)
    if (original := query.original(study.collection)) is not None:
        answers |= {original}
    return Known(first, answers)


def graded_rows(study: Study, asked: QuerySet) -> tuple[dict[int, dict[int, float]], list[str]]:
    """Each query's grades by row, under its place; and the ids that name no item.

    Those ids are numbered on from the last row. The answer to a copy that is not counted goes to
    the item that stands in for it.
    """
    collection, rows, unknown = study.collection, {}, list[str]()
    for name in dict.fromkeys(item for each in asked.answers.values() for item in each):
        if len(found := collection.index.find(name, longer=False)) == 1:
            rows[name] = collection.stand_ins.get(found[0], found[0])
        else:
            rows[name] = len(collection) + len(unknown)
            unknown.append(name)
    grades: dict[int, dict[int, float]] = {}
    for place, name in enumerate(asked.ids):
        if name in asked.answers:
            own = grades[place] = {}
            for item, grade in asked.answers[name].items():
                own[rows[item]] = max(grade, own.get(rows[item], 0.0))
    return grades, unknown
