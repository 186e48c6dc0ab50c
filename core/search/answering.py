"""The one way to answer a single query."""

from dataclasses import replace

from ..model.queries.answer import Answer
from ..model.queries.query import Query
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from .known_answers import Known


def answer(
    study: Study,
    query: Query,
    space: Space,
    top: int | None = None,
    *,
    known: Known | None = None,
    feedback: bool = True,
    progress: Progress = SILENT,
) -> Answer:
    """Return the `top` nearest items that pass the study's filter, or all of them.

    A query that is `known` from a set searches by its vectors there, and so needs no model.
    Without `feedback`, the answer keeps the query's marks, but they move no result.
    """
    searched = query if feedback else replace(query, good=frozenset(), bad=frozenset())
    found = searched.search(study, space, top, known.asked if known else None, progress)
    found = found if feedback else replace(found, query=query)
    return replace(found, known=known.answers) if known else found
