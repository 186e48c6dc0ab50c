"""The words that go with an item on a card or under the pointer."""

from pathlib import Path

import numpy as np

from ..arrays import IntArray
from ..media.mesh.size import Size
from ..model.collection import Collection
from ..model.queries import Query
from ..model.study import Study
from ..search.words import find_text_encoder
from ..wording import natural_key
from .tables import brief

_HOVER_COLUMNS, _HOVER_LETTERS = 20, 200


def has_captions(collection: Collection) -> bool:
    some = collection.ids[:: max(1, len(collection) // 500)]
    return bool(collection.caption_column) or len({name.rpartition("/")[0] for name in some}) > 1


def caption(collection: Collection, row: int) -> str:
    """The line below an item's name: a column's value or, where there is none, its folder."""
    column = collection.caption_column
    if column is None:
        return collection.ids[row].rpartition("/")[0]
    text = column.text(row)
    speaks_for_itself = column.kind in ("text", "date") and not text.lstrip("-").isdecimal()
    return f"{column.name} {text}" if text and not speaks_for_itself else text


def size_words(size: Size | None) -> str:
    if size is None:
        return ""
    sides = (size.size_x, size.size_y, size.size_z)
    digits = 3 if max(sides) >= 100 else 2
    figures = (brief(side, digits) for side in sides)
    short = "×".join(each[1:] if each.startswith("0.") else each for each in figures)
    return f"{short} {size.unit}".strip()


def item_details(collection: Collection, row: int) -> list[str]:
    """Its id, and a line for each column in which it has a value."""
    known = [column for column in collection.metadata if column.present[row]]
    lines = [f"{c.name}: {c.text(row)[:_HOVER_LETTERS]}" for c in known[:_HOVER_COLUMNS]]
    return [collection.ids[row], *lines]


def in_reading_order(collection: Collection, rows: IntArray) -> IntArray:
    """Files by name, with 2 before 10. Other items stay in their table's order."""
    if not collection.folder:
        return rows
    return np.array(sorted(rows.tolist(), key=lambda row: natural_key(collection.ids[row])), int)


def blind_words(collection: Collection, row: int) -> str:
    """What tells an item without a picture or a text, less its folder and anything like a class."""
    known = [
        c for c in collection.metadata if c.present[row] and c.name not in collection.label_sets
    ]
    facts = [f"{column.name}: {column.text(row)[:_HOVER_LETTERS]}" for column in known]
    return " · ".join([collection.ids[row].replace("\\", "/").rpartition("/")[2], *facts])


def query_caption(study: Study, query: Query) -> str:
    """The line under a query's name: a stored item's caption, or what kind of query it is."""
    collection = study.collection
    if query.item:
        return caption(collection, collection.row(query.item))
    if query.is_words(collection):
        return "by what they show" if find_text_encoder(study) else "in names and columns"
    return "outside file" if isinstance(query.file, Path) else "not in the study"
