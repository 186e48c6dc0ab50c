"""Choosing the columns of questions and answers by their cells, where names do not decide."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...errors import TableError
from ...wording import listed
from ..columns.cells import is_number, text
from ..columns.names import find_column, plain
from ..header import cell_at
from .layouts import (
    IsItem,
    Layout,
    column_cells,
    is_phrase,
    item_names,
    mostly,
    named_layout,
    unnamed_layout,
)
from .rows import Rows

_ANSWER_WORD = re.compile(
    r"\b(answer|reference|context|response|output|completion|truth|expected|gold|passage|chunk"
    r"|document|paragraph|evidence|solution|explanation|narr(ative)?|positive|negative)s?\b"
)
_WRONG_WORD = re.compile(
    r"\b(neg(ative)?|wrong|irrelevant|distractor|retrieved|predicted|returned|actual)s?\b"
)
_NEARLY_ALL = 0.9  # of a column: lower finds more headers, but may take a first question for one


class UnclearQuestions(TableError):
    """Any of the `columns` may hold the questions, and the user has to choose."""

    def __init__(self, columns: Sequence[str]) -> None:
        names = listed((f"'{name}'" for name in columns), 12)
        super().__init__(
            f"it is unclear which column holds the questions, among {names}; head it 'question', "
            "or choose it",
            option="question_column",
        )
        self.columns = list(columns)


def choose_layout(rows: Rows, is_item: IsItem, wanted: str | None) -> tuple[Rows, Layout]:
    """Return the rows, with notes on what was chosen, and the roles of their columns.

    `wanted` is the user's column of questions. Without that, `UnclearQuestions` may be raised.
    """
    if rows.header is None and rows.body:
        body = rows.body[1:] if _starts_with_names(rows, is_item) else rows.body
        layout = unnamed_layout(body, is_item)
        width = max(len(row) for _, row in rows.body[:200])
        prose = [i for i in range(width) if _is_prose(replace(rows, body=body), i, is_item)]
        is_clear = wanted is None and set(prose) <= {layout.text}
        if is_clear and body is rows.body:
            return rows, layout
        if is_clear and layout.text is None:
            return rows, layout  # answers alone, whose reader passes over a header
        if body is rows.body:
            rows = replace(rows, header=[f"column {place}" for place in range(width)])
            has_ids = layout.id == 0 and 0 not in prose
            return _completed(rows, Layout(id=0 if has_ids else None), is_item, wanted)
        line, header = rows.body[0]
        note = f"Took {rows.unit} {line} for the names of the columns."
        rows = replace(rows, header=header, body=body, notes=[*rows.notes, note])
        if is_clear and layout.item is not None:
            return _completed(rows, layout._replace(text=None), is_item, wanted)
    return _completed(rows, named_layout(rows.header or ()), is_item, wanted)


def _names(rows: Rows) -> list[str]:
    return [text(cell) or f"column {place}" for place, cell in enumerate(rows.header or ())]


def _completed(
    rows: Rows, layout: Layout, is_item: IsItem, wanted: str | None
) -> tuple[Rows, Layout]:
    names = _names(rows)
    notes = list(rows.notes)
    if not rows.body:
        raise TableError("it holds no question; check the file")
    if wanted is not None:
        place = find_column(names, wanted)
        layout = Layout(*(None if each == place else each for each in layout))._replace(text=place)
    elif layout.text is not None and plain(names[layout.text]) in ("text", "texts"):
        # Beside a column of questions, `text` holds what they ask about.
        asking = [place for place in range(len(names)) if _has_question_marks(rows, place)]
        if asking and layout.text not in asking:
            raise UnclearQuestions([names[place] for place in (*asking, layout.text)])
    layout = with_answer_column(rows, layout, is_item, notes)
    if layout.text is None and (found := _question_column(rows, layout, is_item)) is not None:
        layout = layout._replace(text=found)
        if len(names) > 2:
            notes.append(f"The questions are in '{names[found]}'.")
    if layout.text is not None and layout.item is not None:
        share = _item_share(rows, layout.item, is_item)
        if share == 0 or (share <= 0.5 and mostly(rows.body, layout.item, is_phrase)):
            if column_cells(rows.body, layout.item):
                notes.append(
                    f"'{names[layout.item]}' gives no answers, as its cells do not name the "
                    "study's items."
                )
            layout = layout._replace(item=None)
    return replace(rows, notes=notes), layout


def with_answer_column(rows: Rows, layout: Layout, is_item: IsItem, notes: list[str]) -> Layout:
    """Return `layout` with the column whose cells name items, whatever its heading.

    Numbers may be pages or ranks, so they only count under a heading that speaks of items.
    """
    if layout.item is not None and _item_share(rows, layout.item, is_item) > 0.5:
        return layout
    names = _names(rows)
    free = [i for i, name in enumerate(names) if not _WRONG_WORD.search(plain(name))]
    found = [i for i in free if i not in layout and _item_share(rows, i, is_item) > 0.5]
    named = [i for i in found if named_layout([names[i]]).item is not None]
    found = named or [i for i in found if not mostly(rows.body, i, is_number)]
    if len(found) > 1:
        notes.append(
            f"Several columns name items ({listed(names[i] for i in found)}); head the one with "
            "the answers 'item'."
        )
    if len(found) != 1:
        return layout
    notes.append(f"The answers are in '{names[found[0]]}'.")
    if layout.grade is not None and not mostly(rows.body, layout.grade, _is_grade):
        layout = layout._replace(grade=None)  # a level such as "easy"
    return layout._replace(item=found[0])


def _question_column(rows: Rows, layout: Layout, is_item: IsItem) -> int | None:
    """Return the only column that can hold the questions, or None if no column has words."""
    names = _names(rows)
    free = [i for i in range(len(names)) if i not in layout]
    found = [i for i in free if _is_prose(rows, i, is_item)]
    if layout.item is None and layout.grade is None:
        worded = [i for i in free if mostly(rows.body, i, lambda cell: not is_number(cell))]
        found = [i for i in worded if i in found or _are_keywords(rows, i)] if found else worded
    if layout.item is not None and _is_prose(rows, layout.item, is_item) and not found:
        raise UnclearQuestions(names)
    if not found:
        return None
    likely = [i for i in found if not _ANSWER_WORD.search(plain(names[i]))]
    likely = [i for i in likely if _has_question_marks(rows, i)] or likely
    # The questions may lie deeper, in a column of records.
    is_nested = any(_holds_records(cell) for _, row in rows.body[:20] for cell in row)
    if len(likely) != 1 or is_nested:
        raise UnclearQuestions([names[i] for i in found] if found[1:] else names)
    return likely[0]


def _holds_records(cell: object) -> bool:
    return isinstance(cell, list) and any(isinstance(each, dict) for each in cell)


def _is_grade(cell: str) -> bool:
    return is_number(cell) or cell.lower() in ("yes", "no")


def _has_question_marks(rows: Rows, place: int) -> bool:
    return mostly(rows.body, place, lambda cell: cell.endswith(("?", "\uff1f", "\u061f")))


def _are_keywords(rows: Rows, place: int) -> bool:
    """Return whether the cells are words that rarely repeat, unlike ids and classes."""
    cells = column_cells(rows.body, place)
    return mostly(rows.body, place, str.isalpha) and 2 * len(set(cells)) > len(cells)


def _is_prose(rows: Rows, place: int, is_item: IsItem) -> bool:
    return mostly(rows.body, place, is_phrase) and _item_share(rows, place, is_item) <= 0.5


def _item_share(rows: Rows, place: int, is_item: IsItem) -> float:
    """Return the share of the column's filled cells that name an item."""
    cells = [cell for _, row in rows.body[:200] if text(cell := cell_at(row, place))]
    return sum(any(map(is_item, item_names(cell, is_item))) for cell in cells) / max(len(cells), 1)


def _starts_with_names(rows: Rows, is_item: IsItem) -> bool:
    """Return whether the first row is a header in unknown words: it is unlike the rows below."""
    first = [text(cell) for cell in rows.body[0][1]]
    below = rows.body[1:]
    if sum(map(bool, first)) < 2 or not below or any(map(is_number, filter(None, first))):
        return False
    if named_layout(first).text is not None:
        return True
    marks = (is_item, re.compile(r"\d").search, lambda cell: cell.count(" ") > 1 or len(cell) > 30)
    differences = []
    for place, name in enumerate(first):
        cells = column_cells(below, place)
        for mark in marks:
            if cells and sum(bool(mark(cell)) for cell in cells) >= _NEARLY_ALL * len(cells):
                differences.append(not mark(name))
    return bool(differences) and all(differences)
