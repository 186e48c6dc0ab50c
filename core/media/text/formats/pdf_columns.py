"""Columns of prose that a PDF draws row by row, as report writers and OCR layers do."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

T = TypeVar("T")
GUTTER = 8  # points: the least gap between columns; less would split justified lines
_LEAP = 40  # points between two rows, after which columns do not go on
_FEWEST_ROWS = 4
_PROSE_LETTERS = 20  # in a column's average line; a table's cells are mostly shorter


@dataclass(frozen=True)
class Cell(Generic[T]):
    """The part of a row between two wide gaps."""

    content: T
    text: str
    left: float
    right: float
    top: float


def down_the_columns(rows: list[T], cells: list[list[Cell[T]]]) -> Iterator[T]:
    """Yield the `rows`, or their `cells` column by column where those are prose and no table."""
    start = 0
    while start < len(rows):
        columns, count = _columns(cells[start:])
        if len(columns) > 1 and all(map(_is_prose, columns)):
            yield from (cell.content for column in columns for cell in column)
            start += count
        else:
            yield rows[start]
            start += 1


def _columns(rows: list[list[Cell[T]]]) -> tuple[list[list[Cell[T]]], int]:
    """Return the columns that start in the first row, and how many rows keep to their gutters."""
    gutters = [(cell.right, following.left) for cell, following in pairwise(rows[0])]
    if not gutters:
        return [], 0
    columns = [[cell] for cell in rows[0]]
    for count, (above, row) in enumerate(pairwise(rows), 1):
        if not row or not 0 < above[0].top - row[0].top < _LEAP:
            return columns, count
        places = [sum(cell.left > low for low, _ in gutters) for cell in row]
        for cell, place in zip(row, places):
            gutters = [
                (max(low, cell.right), high) if place <= number else (low, min(high, cell.left))
                for number, (low, high) in enumerate(gutters)
            ]
        if any(high - low < GUTTER for low, high in gutters):
            return columns, count
        for cell, place in zip(row, places):
            columns[place].append(cell)
    return columns, len(rows)


def _is_prose(column: list[Cell[T]]) -> bool:
    """Sentences run on from line to line in prose, where each cell of a table starts anew."""
    texts = [cell.text for cell in column]
    running_on = sum(b[0].islower() and a[-1] not in ".!?" for a, b in pairwise(texts))
    has_sentences = any(". " in text or text.endswith(".") for text in texts)
    is_long = len(texts) >= _FEWEST_ROWS and sum(map(len, texts)) >= _PROSE_LETTERS * len(texts)
    return is_long and has_sentences and running_on >= (len(texts) - 1) / 2
