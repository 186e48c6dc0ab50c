"""An item's content: its file or cell, or the picture that came with its imported vector."""

from typing import Any

from ..errors import ItemError
from ..media.medium import Medium
from ..media.registry import TEXT
from .collection import Collection
from .columns import PICTURES, Column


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
