"""Captions and tooltips for items."""

import numpy as np

from ..arrays import IntArray
from ..media.mesh.size import Size
from ..model.collection import Collection
from ..model.queries.answer import Answer, Grade
from ..tables.writing import format_number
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


def named_with_caption(collection: Collection, row: int) -> str:
    name, words = collection.name(row), caption(collection, row)
    return f"{name} · {words}" if words and words not in name else name


def size_words(size: Size | None) -> str:
    if size is None:
        return ""
    sides = (size.size_x, size.size_y, size.size_z)
    digits = 3 if max(sides) >= 100 else 2
    figures = (format_number(side, digits) for side in sides)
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


def answer_place(answer: Answer) -> str:
    """Return where the query's original, or its first known answer, is among the results."""
    original = answer.query.original(answer.study.collection)
    wanted = answer.known if original is None else {original}
    places = np.flatnonzero(np.isin(answer.rows, list(wanted)))
    if original is not None:
        return f"original at rank {places[0] + 1:,}" if len(places) else "original not found"
    if not wanted:
        return ""
    if not len(places):
        return f"no answer among these {len(answer.rows):,}"
    return f"{'first ' if len(wanted) > 1 else ''}answer at rank {places[0] + 1:,}"


def result_tally(answer: Answer, page: slice) -> str:
    """Return how many of a page of results are in the query's class, or else `answer_place`."""
    if answer.classmates is None or answer.query.original(answer.study.collection) is not None:
        return answer_place(answer)
    rows, others = answer.rows[page], len(answer.classmates)
    if answer.class_complete_at - page.start >= len(rows):
        return f"{np.isin(rows, answer.classmates).sum()} of {len(rows)} in the class"
    if others > 1:
        return f"all {others} others of the class found"
    return "the only other of the class found" if others else "the class has no other item"


def short_tally(answer: Answer, count: int) -> str:
    """Return how many of the first `count` results are right, or else `answer_place`."""
    if answer.classmates is None:
        return answer_place(answer)
    return tally_words(int(answer.hits[:count].sum()), min(count, len(answer.classmates)))


def tally_words(right: int, possible: int) -> str:
    return f"{right} of {possible} right" if possible else ""


def graded(words: str, grade: Grade) -> tuple[str, str]:
    """Return a result's caption with the sign of its grade, and the role of its colour."""
    if grade == "original":
        return "★ the original", "good"
    signs = {"hit": (f"✓ {words}", "good"), "miss": (f"✗ {words}", "bad")}
    return signs.get(grade, (words, ""))
