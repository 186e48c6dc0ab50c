"""Which queries and steps would give away an item that the filter leaves out."""

from contextlib import suppress

import numpy as np

from ...arrays import IntArray
from ...errors import ShapescopeError
from ...media.medium import digest_of_read
from ...model.collection import Collection
from ...model.queries.query import Query
from ...model.queries.query_set import QuerySet
from ...model.study import Study
from ...model.talk import TalkStep
from ...search.known_answers import graded_rows, look_up


def showable_queries(study: Study, asked: QuerySet | None, queries: IntArray) -> IntArray:
    """Return those places in the set `asked` whose answers all pass the filter.

    A question tells of the text that answers it. Without a set, the queries are items.
    """
    mask = study.collection.mask
    if mask is None or asked is None:
        return queries
    excluded = set(np.flatnonzero(~mask).tolist())
    telling = [
        place
        for place, grades in graded_rows(study, asked)[0].items()
        if any(grade > 0 and row in excluded for row, grade in grades.items())
    ]
    return queries[~np.isin(queries, telling)]


def uses_excluded(study: Study, step: TalkStep) -> bool:
    """Return whether the step asks by, marks, selects or looks for an item that is left out."""
    collection = study.collection
    if collection.mask is None:
        return False
    named: list[str] = []

    def note(item: str) -> str:
        named.append(item)
        return item

    step.remap(note)
    ids = [collection.whole_id(item) for item in named]
    if None in ids:  # it has left the study, so nothing says that it would pass
        return True
    rows = collection.rows(filter(None, ids)).tolist()
    if step.query:
        rows += [*look_up(study, step.query).answers, *_copies(collection, step.query)]
    return not collection.mask[rows].all()


def _copies(collection: Collection, query: Query) -> list[int]:
    """Return the items that hold the same as an outside query, unless one of them is kept."""
    with suppress(ShapescopeError, OSError):
        if query.source and (content := query.content(collection)):
            wanted = digest_of_read(content.digest)
            files = collection.files.items()
            rows = collection.rows(n for n, file in files if digest_of_read(file.digest) == wanted)
            return [] if len(collection.kept(rows)) else rows.tolist()
    return []
