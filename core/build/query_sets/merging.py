"""Merging new queries and vectors with an earlier set of the same name."""

from dataclasses import replace

from ...errors import ShapescopeError
from ...model.identity import IdIndex
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...search.queries.vector import VectorRow
from ...wording import counted, listed
from .sources import GivenQueries


def find_set(study: Study, name: str) -> QuerySet | None:
    return next((each for each in study.query_sets if each.name == name), None)


def new_or_extended_set(
    study: Study, name: str, given: GivenQueries, space: Space | None, source: str, notes: list[str]
) -> QuerySet:
    """Return a new set, or add the vectors to the set `name` if it has more than their space's."""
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


def _places(query_set: QuerySet, given: GivenQueries, source: str, notes: list[str]) -> list[int]:
    """Return the row among the given vectors of each query of the set."""
    names = list(given.queries)
    rows = {row: place for place, row in IdIndex(query_set.ids).match(names)[0].items()}
    if given.numbered and (names[0] == "0" or len(rows) < len(query_set)):
        first = int(names[0] == "1")
        if names != [str(first + row) for row in range(len(query_set))]:
            raise ShapescopeError(
                f"{source} has no ids and {counted(len(names), 'whole row')}, but "
                f"'{query_set.name}' has {counted(len(query_set), 'query')}; add an id column, "
                "or give another name."
            )
        notes.append("There are no ids, so the vectors join the queries by order.")
        return list(range(len(query_set)))
    if lacking := [name for row, name in enumerate(query_set.ids) if row not in rows]:
        raise ShapescopeError(
            f"{source} has no vector for {counted(len(lacking), 'query')} of '{query_set.name}' "
            f"({listed(lacking, 3)}); add those, or give another name."
        )
    used = set(rows.values())
    if extra := [name for place, name in enumerate(names) if place not in used]:
        notes.append(f"Left out, as they are not in '{query_set.name}': {listed(extra)}.")
    return [rows[row] for row in range(len(query_set))]


def with_vectors_of(
    study: Study, earlier: QuerySet, query_set: QuerySet, notes: list[str]
) -> QuerySet:
    """Return `query_set` with the earlier vectors that still hold. A file may have changed."""
    places = {name: place for place, name in enumerate(earlier.ids)}
    same = all(
        earlier.queries.get(name) in (query, VectorRow())
        for name, query in query_set.queries.items()
    )
    keys = [key for key in earlier.vectors if key not in query_set.vectors]
    imported = [key for key in keys if key in study.names]
    if not same:
        if imported:
            notes.append(f"The queries have changed, so add their vectors for {listed(imported)}.")
        return query_set
    rows = [places[name] for name in query_set.ids]
    kept = {key: earlier.vectors[key][rows] for key in (imported if query_set.files else keys)}
    return replace(query_set, vectors={**kept, **query_set.vectors})
