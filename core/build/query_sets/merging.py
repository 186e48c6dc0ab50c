"""Merging new queries and vectors with an earlier set of the same name."""

from dataclasses import replace

from ...errors import ShapescopeError
from ...model.identity import IdIndex
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...search.queries.vector import VectorRow
from ...wording import counted, listed
from .sources import Given


def find_set(study: Study, name: str) -> QuerySet | None:
    return next((each for each in study.query_sets if each.name == name), None)


def as_set(
    study: Study, name: str, given: Given, space: Space | None, source: str, notes: list[str]
) -> QuerySet:
    """Vectors join the set of that name, unless it holds nothing but their earlier version."""
    earlier = find_set(study, name)
    if space is None or given.vectors is None:
        vectors = {}
    elif earlier and (earlier.first.source or earlier.vectors.keys() - {space.name}):
        joined = given.vectors[_places(earlier, given, source, notes)]
        return replace(earlier, vectors={**earlier.vectors, space.name: joined})
    else:
        vectors = {space.name: given.vectors}
    if given.numbered:
        notes.append("There are no ids, so the queries are numbered from 0.")
    return QuerySet(name, given.queries, vectors=vectors)


def _places(asked: QuerySet, given: Given, source: str, notes: list[str]) -> list[int]:
    """Return the row among the given vectors of each query of the set."""
    names = list(given.queries)
    rows = {row: place for place, row in IdIndex(asked.ids).match(names)[0].items()}
    if given.numbered and (names[0] == "0" or len(rows) < len(asked)):
        first = int(names[0] == "1")
        if names != [str(first + row) for row in range(len(asked))]:
            raise ShapescopeError(
                f"{source} has no ids and {counted(len(names), 'whole row')}, but '{asked.name}' "
                f"has {counted(len(asked), 'query')}; add an id column, or give another name."
            )
        notes.append("There are no ids, so the vectors join the queries by order.")
        return list(range(len(asked)))
    if lacking := [name for row, name in enumerate(asked.ids) if row not in rows]:
        raise ShapescopeError(
            f"{source} has no vector for {counted(len(lacking), 'query')} of '{asked.name}' "
            f"({listed(lacking, 3)}); add those, or give another name."
        )
    used = set(rows.values())
    if extra := [name for place, name in enumerate(names) if place not in used]:
        notes.append(f"Left out, as they are not in '{asked.name}': {listed(extra)}.")
    return [rows[row] for row in range(len(asked))]


def with_vectors_of(study: Study, earlier: QuerySet, asked: QuerySet, notes: list[str]) -> QuerySet:
    """Return `asked` with the earlier vectors that still hold. A file may have changed."""
    places = {name: place for place, name in enumerate(earlier.ids)}
    same = all(
        earlier.queries.get(name) in (query, VectorRow()) for name, query in asked.queries.items()
    )
    keys = [key for key in earlier.vectors if key not in asked.vectors]
    imported = [key for key in keys if key in study.names]
    if not same:
        if imported:
            notes.append(f"The queries have changed, so add their vectors for {listed(imported)}.")
        return asked
    rows = [places[name] for name in asked.ids]
    kept = {key: earlier.vectors[key][rows] for key in (imported if asked.files else keys)}
    return replace(asked, vectors={**kept, **asked.vectors})
