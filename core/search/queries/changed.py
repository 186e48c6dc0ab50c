"""Queries that are changed copies of an item, or of another query."""

from typing import Any

from ...errors import ShapescopeError
from ...media.change import Change
from ...media.medium import Medium
from ...model.collection import Collection
from ...model.contents import item_content
from ...model.queries.query import Query
from ..encoding import outside_content


def change_named(medium: Medium, name: str) -> Change:
    for change in medium.changes:
        if name.strip().lower() in (change.name, change.title.lower()):
            return change
    names = ", ".join(change.name for change in medium.changes)
    raise ShapescopeError(f"There is no change '{name}'; choose from {names}.")


def as_query(changed: bytes | str, origin: str = "", change: str = "") -> Query:
    if isinstance(changed, str):
        return Query(text=changed, origin=origin, change=change)
    return Query(file=changed, origin=origin, change=change)


def changed_query(collection: Collection, query: Query, change: Change, strength: float) -> Query:
    """Return the query's example with that change, as a query from outside."""
    content: Any = outside_content(collection, query)
    if query.item:
        content = item_content(collection, collection.row(query.item))
    if content is None:
        raise ShapescopeError("Only an item, a file or a text can be changed.")
    return as_query(change.apply(content, strength), query.item, change.words(strength))
