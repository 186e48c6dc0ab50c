"""What stands for an item on a card: its picture, the start of its text, or its vector's glyph."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ...arrays import ByteArray
from ...errors import ItemError, ShapescopeError
from ...media.medium import Content, Display, Medium
from ...media.registry import IMAGE, TEXT
from ...model.collection import Collection
from ...model.contents import column_image, content_medium, picture_column
from ...model.queries.answer import Passage
from ...model.queries.query import Query
from ...model.space import Space
from ...model.study import FUSED, Study
from .glyphs import glyph, glyph_space

EXCERPT_LETTERS = 400
_LONG_LETTERS = 3000

Face = ByteArray | str | None


def display_of(collection: Collection) -> Display:
    """Return how the items are shown. Imported vectors show as their texts or their pictures."""
    return (content_medium(collection) or IMAGE).display


def sound_file(collection: Collection, row: int) -> Path | bytes | None:
    """Return the item's file or its bytes, if it can be played."""
    if not display_of(collection).plays:
        return None
    if collection.folder:
        return collection.folder / collection.ids[row]
    column = collection.content_column or picture_column(collection, row)
    source = column.source_of(row) if column and column.present[row] else ""
    return None if isinstance(source, str) else source


def preview(collection: Collection, row: int, size: int) -> ByteArray | None:
    """RGBA (size, size, 4) from the item's picture or file; None if neither is there."""
    with suppress(ItemError, OSError):
        if (column := picture_column(collection, row)) and column.medium.preview:
            return column.medium.preview(column_image(collection, row), size)
    with suppress(ItemError, OSError):
        if collection.medium and collection.medium.preview:
            return collection.medium.preview(collection.load(row), size)
    return None


def face(study: Study, row: int, size: int) -> Face:
    """RGBA (size, size, 4) or a text; None if the item's file is gone."""
    collection = study.collection
    with suppress(ShapescopeError, OSError):
        if display_of(collection).form == "text":
            return content_face(collection.medium or TEXT, collection.load(row), size)
        if collection.has_pictures:
            return preview(collection, row, size)
        space = glyph_space(study)
        if (place := space.places(np.array([row]))[0]) >= 0:
            return glyph(space, space.vectors[place], size)
    return None


def result_face(study: Study, space: Space, query: Query, row: int, size: int) -> Face:
    """What stands for a result: for a question, the place in its text that matches."""
    passage = query.passage(study, space, row)
    return passage_words(passage, EXCERPT_LETTERS) if passage else face(study, row, size)


def passage_words(passage: Passage, letters: int) -> str:
    """The passage on one line, after its page. One too long for that starts at its focus."""
    skipped = passage.focus - passage.start
    if skipped < letters // 4 or len(passage.text) < letters // 2:
        skipped = 0
    page = f"p. {passage.page}: " if passage.page else ""
    gap = "… " if passage.start + skipped else ""
    return page + gap + _on_one_line(passage.text[skipped:], letters)


def long_text(study: Study, row: int, query: Query | None = None) -> str:
    """Return enough of a text to tell whether it answers the `query`; nothing if it is gone.

    All spaces together choose the passage of a long text, so that it favours none.
    """
    collection = study.collection
    with suppress(ShapescopeError, OSError):
        text = str((collection.medium or TEXT).display.large(collection.load(row), 0))
        if query and len(text) > _LONG_LETTERS:
            space = study.space(FUSED) if FUSED in study.names else study.spaces[0]
            if passage := query.passage(study, space, row):
                return passage_words(passage._replace(focus=passage.start), _LONG_LETTERS)
        return _on_one_line(text, _LONG_LETTERS)
    return ""


def _on_one_line(text: str, letters: int) -> str:
    return " ".join(text[: 4 * letters].split())[:letters]


def content_face(medium: Medium, content: Content, size: int) -> Face:
    if medium.display.form == "text":
        return _on_one_line(str(medium.display.large(content, 0)), EXCERPT_LETTERS)
    return medium.preview(content, size) if medium.preview else None
