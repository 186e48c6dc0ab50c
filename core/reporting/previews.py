"""What stands for an item on a card: its picture, the start of its text, or its vector's glyph."""

from contextlib import suppress

import numpy as np

from ..arrays import ByteArray
from ..errors import ItemError, ShapescopeError
from ..media.image.reading import ImageFile, read_image, thumbnail
from ..media.medium import Content, Medium
from ..media.registry import TEXT
from ..media.text.reading import Text
from ..model.collection import Collection
from ..model.columns import PICTURES, Column
from ..model.study import Study
from ..search.queries import ContentQuery, OutsideQuery
from ..search.words import WordsQuery
from .glyphs import glyph, glyph_space

_EXCERPT_LETTERS = 400

Face = ByteArray | str | None


def picture_column(collection: Collection, row: int) -> Column | None:
    """The first column that has a picture of the item."""
    pictured = (column for column in collection.columns if column.kind in PICTURES)
    return next((column for column in pictured if column.values[row]), None)


def column_image(collection: Collection, row: int) -> ImageFile:
    column = picture_column(collection, row)
    source = column.source_of(row) if column else ""
    if isinstance(source, str):
        raise ItemError(f"{collection.name(row)} has no picture.")
    return read_image(source)


def preview(collection: Collection, row: int, size: int) -> ByteArray | None:
    """RGBA (size, size, 4) from the item's picture or file; None if neither is there."""
    with suppress(ItemError, OSError):
        return thumbnail(column_image(collection, row), size)
    with suppress(ItemError, OSError):
        if collection.medium and collection.medium.preview:
            return collection.medium.preview(collection.load(row), size)
    return None


def face(study: Study, example: int | OutsideQuery, size: int) -> Face:
    """RGBA (size, size, 4) or a text; None if the item's file is gone."""
    collection = study.collection
    with suppress(ShapescopeError, OSError):
        if isinstance(example, WordsQuery):
            return example.text
        if isinstance(example, ContentQuery):
            return _face_of(example.medium, example.content, size)
        if isinstance(example, OutsideQuery):
            space = next(
                s for s in [glyph_space(study), *study.spaces] if example.reaches(study, s)
            )
            return glyph(space, example.vector(study, space)[0], size)
        if collection.shows_texts:
            return _face_of(TEXT, collection.load(example), size)
        if collection.has_pictures:
            return preview(collection, example, size)
        space = glyph_space(study)
        if (place := space.places(np.array([example]))[0]) >= 0:
            return glyph(space, space.vectors[place], size)
    return None


def _face_of(medium: Medium, content: Content, size: int) -> Face:
    if isinstance(content, Text):
        return " ".join(content.text[: 4 * _EXCERPT_LETTERS].split())[:_EXCERPT_LETTERS]
    return medium.preview(content, size) if medium.preview else None
