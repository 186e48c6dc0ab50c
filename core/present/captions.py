"""Captions and tooltips for items."""

from pathlib import Path

import numpy as np

from ..arrays import IntArray
from ..media.mesh.size import Size
from ..model.collection import Collection
from ..model.queries.query import Query
from ..model.study import Study
from ..search.word_search import find_text_encoder
from ..tables.writing import brief
from ..wording import natural_key

_HOVER_COLUMNS = 20
_HOVER_LETTERS = 200


def has_captions(collection: Collection) -> bool:
    some = collection.ids[:: max(1, len(collection) // 500)]
    return bool(collection.caption_column) or len({name.rpartition("/")[0] for name in some}) > 1


def caption(collection: Collection, row: int) -> str:
    """Return the line below an item's name: its caption column's value, or else its folder."""
    column = collection.caption_column
    if column is None:
        return collection.ids[row].rpartition("/")[0]
    text = column.text(row)
    needs_no_name = column.kind in ("text", "date") and not text.lstrip("-").isdecimal()
    return f"{column.name} {text}" if text and not needs_no_name else text


def size_words(size: Size | None) -> str:
    if size is None:
        return ""
    sides = (size.size_x, size.size_y, size.size_z)
    digits = 3 if max(sides) >= 100 else 2
    figures = (brief(side, digits) for side in sides)
    short = "×".join(each[1:] if each.startswith("0.") else each for each in figures)
    return f"{short} {size.unit}".strip()


def item_details(collection: Collection, row: int) -> list[str]:
    """Return the item's id and size, and a line for each column in which it has a value."""
    known = [column for column in collection.metadata if column.present[row]]
    lines = [f"{c.name}: {c.text(row)[:_HOVER_LETTERS]}" for c in known[:_HOVER_COLUMNS]]
    return [*filter(None, [collection.ids[row], size_words(collection.size(row))]), *lines]


def in_reading_order(collection: Collection, rows: IntArray) -> IntArray:
    """Return `rows` with files in natural order (2 before 10). Table rows keep their order."""
    if not collection.folder:
        return rows
    return np.array(sorted(rows.tolist(), key=lambda row: natural_key(collection.ids[row])), int)


def blind_words(collection: Collection, row: int) -> str:
    """Return an item's name and metadata for blind judging, without its folder or any class."""
    known = [column for column in collection.metadata if column.present[row]]
    shown = [column for column in known if column.name not in collection.label_sets]
    facts = [f"{column.name}: {column.text(row)[:_HOVER_LETTERS]}" for column in shown]
    return " · ".join([collection.ids[row].replace("\\", "/").rpartition("/")[2], *facts])


def answer_place(results: IntArray, answers: frozenset[int]) -> str:
    """Return where the first of the known `answers` is among the ranked rows."""
    if not answers:
        return ""
    places = np.flatnonzero(np.isin(results, list(answers)))
    if not len(places):
        return f"no answer among these {len(results):,}"
    return f"{'first ' if len(answers) > 1 else ''}answer at rank {places[0] + 1:,}"


def query_caption(study: Study, query: Query) -> str:
    """Return the line below a query's name: a stored item's caption, or the kind of query."""
    collection = study.collection
    if query.item:
        return caption(collection, collection.row(query.item))
    if query.part:
        scale = "at any scale" if query.any_scale else "at its true scale"
        return f"as a piece, {scale}" if isinstance(query.file, Path) else scale
    if query.is_picture(collection):
        return "by what it shows"
    if query.is_words(collection):
        return "by what they show" if find_text_encoder(study) else "in names and columns"
    return "outside file" if isinstance(query.file, Path) else "not in the study"
