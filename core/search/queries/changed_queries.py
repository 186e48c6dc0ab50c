"""Queries that are changed copies of an item, or of another query."""

from typing import Any

from ...errors import ItemError, ShapescopeError
from ...media.change import Change
from ...media.medium import Medium
from ...media.registry import TEXT
from ...model.collection import Collection
from ...model.columns import PICTURES, Column
from ...model.queries import Query
from ..encoding import outside_content


def content_medium(collection: Collection) -> Medium | None:
    """The medium of the items, or of the texts or pictures that came with imported vectors."""
    if collection.medium or collection.shows_texts:
        return collection.medium or TEXT
    return next((each.medium for each in collection.columns if each.kind in PICTURES), None)


def picture_column(collection: Collection, row: int) -> Column | None:
    """The first column that has a picture of the item."""
    pictured = [column for column in collection.columns if column.kind in PICTURES]
    if not collection.medium:  # its display can show only one medium
        pictured = [column for column in pictured if column.medium is pictured[0].medium]
    return next((column for column in pictured if column.values[row]), None)


def column_image(collection: Collection, row: int) -> Any:
    """Return the picture or the sound that a column has of the item."""
    if not (column := picture_column(collection, row)):
        raise ItemError(f"{collection.name(row)} has no picture.")
    return column.medium.with_levels(column.medium.load(column.source_of(row)), collection.levels)


def item_content(collection: Collection, row: int) -> Any:
    """The item's content or, for an imported one, its picture."""
    if collection.has_pictures and not collection.medium:
        return column_image(collection, row)
    return collection.load(row)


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
