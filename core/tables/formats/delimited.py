"""Delimited text. Arrow reads a regular file, and Python's reader one edited by hand."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from ...decoding import decode
from ...errors import TableError
from ...model.table_options import TableOptions
from ...parallel import spread
from ...progress import Progress
from ..columns.cells import decimal_mark, is_missing, is_whole, number, text, without_guard
from ..columns.names import id_rank, is_label_name, is_text_name, is_worded
from ..frame import Field, Frame, check_size, objects
from ..header import HEAD_ROWS, SUMMARIES, Row, cell_at, frame_of_rows, split_header

csv.field_size_limit(2**30)  # a cell may hold a whole vector
_TORN_PENALTY = 1.5  # above 1, so that a wrongly cut cell outweighs a number that the cut yields


def read_delimited(
    data: bytes, encoding: str, lines: list[str], options: TableOptions, progress: Progress
) -> Frame:
    """Read `data`, which is text in `encoding` and starts with these `lines`."""
    separator = _separator(lines)
    quoting = csv.QUOTE_NONE if _has_plain_quotes(lines) else csv.QUOTE_MINIMAL
    separator = "\t" if quoting == csv.QUOTE_NONE else separator
    head = list(islice(_rows(lines, separator, quoting), HEAD_ROWS))
    if not head:
        raise TableError("it is empty; check the file")
    header, start = split_header(head, options.header)
    frame = None
    if quoting != csv.QUOTE_NONE:
        frame = _read_regular(data, encoding, separator, head, header, start, options, progress)
    if frame is None:
        every = io.StringIO(decode(data, encoding), newline="").readlines()
        rows = _rows(progress.over(every), separator, quoting)
        frame = frame_of_rows(islice(rows, start, None), header, separator=separator)
    return replace(frame, fields=list(map(_unguarded, frame.fields))) if b"'" in data else frame


def cut_lines(lines: Iterable[str], separator: str, head: list[str]) -> Iterator[Row]:
    """Return the rows of `lines`, which start with `head`, as cut at a known `separator`."""
    plain = separator == " " or (separator == "\t" and _has_plain_quotes(head))
    return _rows(lines, separator, csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL)


def _unguarded(field: Field) -> Field:
    values = objects(map(without_guard, field.values)) if field.values.dtype.hasobject else None
    return Field(str(without_guard(field.name)), field.values if values is None else values)


def _has_plain_quotes(lines: list[str]) -> bool:
    """Return whether the lines are tab-separated, with quotes as ordinary characters.

    A text that only starts with one would otherwise swallow the lines up to the next.
    """
    full = [line.rstrip("\r\n") for line in lines if line.strip()]
    if len({line.count("\t") for line in full}) != 1 or "\t" not in full[0]:
        return False
    cells = (cell for line in full if '"' in line for cell in line.split("\t"))
    return any(cell.startswith('"') and not cell[1:].endswith('"') for cell in cells)


def _rows(lines: Iterable[str], separator: str, quoting: Any = csv.QUOTE_MINIMAL) -> Iterator[Row]:
    """Return the rows that are not empty, each with the line where it starts."""
    if separator == " ":
        lines = (line.strip().expandtabs(1) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)
    start = 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield start, cells
        start = reader.line_num + 1


def _separator(lines: list[str]) -> str:
    """Return the best separator, unless it misses a header that another cuts like every row."""
    ranked = sorted("\t;|, ", key=lambda candidate: -_separator_score(lines, candidate))
    first = next((line for line in lines if line.strip()), "")
    if ranked[0] not in first.strip():
        for candidate in (each for each in ranked if each != " "):
            widths = {len(cells) for _, cells in islice(_rows(lines, candidate), 60)}
            is_title = f"{candidate} " in first  # such as "Results, March"
            if len(widths) == 1 and widths != {1} and not is_title:
                return candidate
    return ranked[0]


def _separator_score(lines: list[str], separator: str) -> float:
    """Score `separator` by how evenly it cuts the lines, and how many cells are valid values."""
    rows = [cells for _, cells in islice(_rows(lines, separator), 60)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (len(rows[0]) == 1 and is_text_name(text(rows[0][0]))):
        return 0.0
    width, count = max(widths.items(), key=lambda entry: (entry[1], entry[0]))
    even = [row for row in rows if len(row) == width]
    cells = [text(cell) for row in even[-20:] for cell in row[:50] if not is_missing(cell)]
    lists = [cell[0] in "[(" and cell[-1] in "])" for cell in cells]
    values = [is_list or number(cell) is not None for cell, is_list in zip(cells, lists)]
    if separator == " " and not any(values) and count < len(rows):
        return -1.0  # one column of names, some of which have spaces
    # Cutting 0,5;1,25 at its commas leaves numbers too, but also torn pieces such as 5;1.
    marks = "\t;," if separator == " " else "\t;"
    torn = [
        cell[-1] in ",;" or (not value and any(m in cell for m in marks))
        for cell, value in zip(cells, values)
    ]
    # A whole list is worth more than the numbers that its spaces would cut it into.
    quality = 2 + any(lists) + (sum(values) - _TORN_PENALTY * sum(torn)) / max(len(cells), 1)
    if separator == " " and 3 * sum(values) < len(cells):  # sentences may be equally long
        quality /= 2
    return count / len(rows) * quality


def _read_regular(
    data: bytes,
    encoding: str,
    separator: str,
    head: list[Row],
    header: list[str] | None,
    start: int,
    options: TableOptions,
    progress: Progress,
) -> Frame | None:
    """Read with Arrow; return None unless every line is a record and every number is plain."""
    import pyarrow
    from pyarrow import csv as arrow_csv

    body = [row for _, row in head[start:]]
    first_line = head[start][0] if body else 1
    width = len(body[0]) if body else 0
    names = header or [f"column {i}" for i in range(width)]
    if width < 2 or len(names) != width:
        return None
    longest_line = max(len(separator.join(map(str, row))) for row in body)
    check_size(len(data) // (2 * longest_line + 2), width)
    cells = (cell for row in body for cell in row[:50])
    marks = {decimal_mark(text(cell)) for cell in cells if number(cell) is not None}
    decimal = options.decimal or ("," if marks - {""} == {","} else ".")
    numbers = [i for i in range(width) if _holds_numbers(body, i, names[i], width, options)]
    if not numbers:
        return None
    keys = [str(i) for i in range(width)]
    types = dict.fromkeys(keys, pyarrow.string()) | {keys[i]: pyarrow.float64() for i in numbers}
    reading = arrow_csv.ReadOptions(
        column_names=keys,
        skip_rows=first_line - 1,
        encoding="utf8" if encoding == "utf-8-sig" else encoding,
        block_size=max(2**22, 2000 * width),
    )
    parsing = arrow_csv.ParseOptions(
        delimiter=separator, newlines_in_values=b'"' in data, ignore_empty_lines=False
    )
    converting = arrow_csv.ConvertOptions(column_types=types, decimal_point=decimal)
    try:
        table = progress.wait_for(
            arrow_csv.read_csv, pyarrow.BufferReader(data), reading, parsing, converting
        )
    except (pyarrow.ArrowInvalid, UnicodeError):
        return None
    check_size(table.num_rows, width)
    columns = spread(lambda column: column.to_numpy(), table.columns, progress)
    fields = [Field(name, values) for name, values in zip(names, columns)]
    # Empty rows, remarks and totals parse too, but only the other reader passes them over.
    ends_in_total = text(columns[0][-1]).lower().rstrip(":") in SUMMARIES
    if ends_in_total or all(table[i].null_count for i in numbers):
        return None
    lines = range(first_line, first_line + table.num_rows)
    return Frame(fields, bool(header), lines, separator, frozenset(marks & {decimal}))


def _holds_numbers(
    body: list[Sequence[object]], column: int, name: str, width: int, options: TableOptions
) -> bool:
    """Return whether to parse it as floats. Possible ids and classes stay text: 007 is not 7."""
    cells = [cell for row in body[:5] if not is_missing(cell := cell_at(row, column))]
    if not cells or any(number(cell) is None for cell in cells):
        return False
    chosen = (options.id_column, options.label_column, *options.roles)
    named = id_rank(name) is not None or is_label_name(name) or name in chosen
    if named or {str(column), str(column - width)} & set(chosen):
        return False
    may_be_code = column < 2 or column == width - 1 or is_worded(name)
    return not (may_be_code and all(map(is_whole, cells)))
