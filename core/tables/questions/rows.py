"""The rows of a file of questions or answers, with every cell as it was written.

A question may hold any separator and needs no quotes, so text is cut only on clear evidence.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import TableError
from ...model.table_options import TableOptions
from ...progress import Progress
from ...wording import listed
from ..columns.cells import number, text, without_guard
from ..formats.delimited import cut_lines
from ..formats.recognition import plain_text, read_frame
from ..frame import MAX_ROWS
from ..header import HEAD_ROWS, SUMMARIES, Row
from ..shards import other_shards
from .layouts import IsItem, is_header, is_trec
from .records import MOST_BYTES, QUESTION_TAGS, check_is_list, read_keyed, read_topics

_TITLE_ROWS = 8
_SEPARATORS = "\t;,|"


@dataclass(frozen=True)
class Rows:
    """The records of a file, below any `header`. They are numbered by `unit`.

    The format itself may name the `question_column`.
    """

    header: Sequence[object] | None
    body: list[Row]
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    question_column: str | None = None


def read_rows(path: Path, is_item: IsItem, answers: bool, progress: Progress) -> Rows:
    """Read a table of any format, or a list. Rows that are known to be `answers` have two cells."""
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise TableError(f"it is over the limit of {MOST_BYTES >> 20} MiB; give a part")
    if topics := read_topics(path):
        question_column = next((tag for tag in QUESTION_TAGS if tag in (topics[0] or ())), None)
        return Rows(*topics, unit="topic", question_column=question_column)
    if keyed := read_keyed(path):
        return Rows(*keyed, unit="entry")
    content, notes = plain_text(path)
    if content is None:
        frame = read_frame(path, TableOptions(header=False, shards=other_shards(path)), progress)
        cells = zip(*(each.values.tolist() for each in frame.fields))
        rows: list[Row] = list(zip(frame.lines or range(1, len(frame) + 1), cells))
        if frame.named:
            return Rows([each.name for each in frame.fields], rows, "row", frame.notes)
        return _below_header(rows, "row", frame.notes)
    # A list that was copied from a chat or a web page may come in a Markdown fence.
    lines = ["\n" if line.startswith("```") else line for line in io.StringIO(content, newline="")]
    if len(lines) > MAX_ROWS:
        raise TableError(f"it is over the limit of {MAX_ROWS:,} lines; give a part")
    head = [line for line in lines[:2000] if line.strip(f"{_SEPARATORS} \r\n")][:HEAD_ROWS]
    separator = _separator(head, is_item, answers)
    if not separator and not answers:
        check_is_list(head)
        separator = _even_separator(lines[:2000], path.suffix.lower() == ".csv")
    cut = cut_lines(progress.over(lines), separator, head) if separator else _whole(lines)
    return _below_header([(n, [*map(without_guard, row)]) for n, row in cut], "line", notes)


def _whole(lines: list[str]) -> list[Row]:
    """Return each line as one cell, less the quotes that a spreadsheet puts around it."""
    cells = (line.strip() for line in lines)
    quoted = re.compile(r'"(?:[^"]|"")*"')
    return [
        (place, next(csv.reader([cell])) if quoted.fullmatch(cell) else [cell])
        for place, cell in enumerate(cells, 1)
        if cell.strip(f'{_SEPARATORS}" ')
    ]


def _separator(head: list[str], is_item: IsItem, answers: bool) -> str:
    """Return the separator of these first lines, or "" if each line is one text."""
    cuts = {each: list(cut_lines(head, each, head)) for each in f"{_SEPARATORS} "}
    for separator in _SEPARATORS:
        cells = [row for _, row in cuts[separator]]
        for place, row in enumerate(cells[:_TITLE_ROWS]):
            below = [len(each) > 1 for each in cells[place + 1 :]]
            if len(row) > 1 and is_header(row) and 2 * sum(below) >= len(below):
                return separator
    if not answers and any(is_header([line]) for line in head[:1]):
        return ""
    if is_trec(cuts[" "]) and all(len(row) <= 6 for _, row in cuts[" "][_TITLE_ROWS:]):
        return " "
    for separator, rows in cuts.items():
        widths = Counter(_filled(row) for _, row in rows)
        width, count = max(widths.items(), key=lambda each: each[::-1], default=(0, 0))
        even = [row for _, row in rows if _filled(row) == width]
        if separator == "\t" and 2 * (len(rows) - widths[1]) > len(rows):
            return separator
        if width < 2 or 2 * count <= len(rows) or (separator == " " and width > 3):
            continue
        items = 2 * sum(is_item(text(row[1])) for row in even) > count
        ids = 2 * sum(bool(re.fullmatch(r"\S*\d\S*", text(row[0]))) for row in even) > count
        first = next(place for place, (_, row) in enumerate(rows) if _filled(row) == width)
        ids = ids and all(len(row) > 1 for _, row in rows[first:])
        if answers or (items and ids if separator == " " else items or ids):
            return separator
    return ""


def _even_separator(lines: list[str], is_csv: bool) -> str:
    """Return the separator that cuts nearly all the lines alike, or "" if they are a list.

    Punctuation is followed by a space, which only a CSV file with equal rows may have too.
    """
    if any(is_header([line]) for line in lines[:1] if not re.search(f"[{_SEPARATORS}]", line)):
        return ""
    for separator in _SEPARATORS:
        rows = [(n, row) for n, row in cut_lines(lines, separator, lines) if _filled(row)]
        start = next((i for i, (_, row) in enumerate(rows[:_TITLE_ROWS]) if _filled(row) > 1), None)
        if start is None or len(rows) < 2 * start + 2:
            continue
        line, first = rows[start]
        widths = [len(row) for _, row in rows[start:]]
        is_tight = f"{separator} " not in re.sub(r'"[^"]*"', "_", lines[line - 1])
        if is_tight and 10 * sum(width >= len(first) for width in widths) >= 9 * len(widths):
            return separator
        if is_csv and len(widths) > 3 and len(set(widths)) == 1:
            return separator
    return ""


def _filled(row: Sequence[object]) -> int:
    return sum(bool(text(cell)) for cell in row)


def _is_rule(row: Sequence[object]) -> bool:
    """Return whether the row is only a drawn line, such as Markdown has below a header."""
    return all(re.fullmatch(r"(:?[-=]{3,}:?)?", text(cell)) for cell in row)


def _is_lone_header(row: Sequence[object], place: int, wide: bool) -> bool:
    """Return whether a lone name is the header. Further down a list, `message` is a query."""
    if wide:
        return not text(row[0])  # pandas writes no name over its index
    return place == 0 or (place <= 2 and text(row[0]).lower().startswith("que"))


def _below_header(rows: list[Row], unit: str, notes: list[str]) -> Rows:
    """Return the header and the records, without titles, remarks and repeated headers."""
    rows = [(line, row) for line, row in rows if _filled(row) and not _is_rule(row)]
    if not rows:
        raise TableError("it is empty; check the file")
    head = [row for _, row in rows[:HEAD_ROWS]]
    wide = 2 * sum(_filled(row) > 1 for row in head) >= len(head)
    heads = [i for i, row in enumerate(head[:_TITLE_ROWS]) if is_header(row)]
    start = next((i for i in heads if _filled(head[i]) > 1), None)
    if start is None:
        start = next((i for i in heads if _is_lone_header(head[i], i, wide)), None)
    header = None if start is None else head[start]
    body, skipped = [], []
    # Below a header that starts with the question, a row may hold nothing else.
    lone_texts = is_header(header[:1]) if header else not wide
    for line, row in rows[0 if start is None else start + 1 :]:
        first = text(row[0])
        remark = _filled(row) == 1 and " " in first and number(first) is None and not lone_texts
        total = line == rows[-1][0] and wide and first.lower().rstrip(":") in SUMMARIES
        if remark or total or first.startswith("# "):
            skipped.append(f"{unit} {line}")
        elif row != header:
            body.append((line, row))
    if skipped:
        notes = [*notes, f"Passed over as notes or totals: {listed(skipped)}."]
    return Rows(header, body, unit, notes)
