"""Finding the header among the first rows of a text or a sheet, and the records below it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..errors import TableError
from ..wording import listed
from .columns.cells import counts_up, elements, is_missing, is_whole, number, text
from .columns.names import id_rank, is_label_name, is_text_name, plain
from .frame import Field, Frame, check_size, objects

Row = tuple[int, Sequence[object]]
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
HEAD_ROWS = 40


def cell_at(row: Sequence[object], column: int) -> object:
    return row[column] if column < len(row) else None


def _is_value(cell: object) -> bool:
    return not is_missing(cell) and (number(cell) is not None or elements(cell) is not None)


def _is_word(cell: object) -> bool:
    return not is_missing(cell) and not _is_value(cell)


def _names_columns(row: Sequence[object]) -> bool:
    words = (cell for cell in row if isinstance(cell, str))
    return any(id_rank(cell) == 0 or plain(cell) in ("class", "label", "text") for cell in words)


def split_header(head: list[Row], has_header: bool | None) -> tuple[list[str] | None, int]:
    """Return the column names, if any, and the position in `head` of the first record.

    What lies above is a title. A record starts the body even if it has no value at all.
    """
    width = Counter(len(row) for _, row in head[-10:]).most_common(1)[0][0]
    tried = sorted({*range(min(width, 40)), *range(max(0, width - 4), width)})
    votes = Counter(i for _, row in head[-10:] for i in tried if _is_value(cell_at(row, i)))
    numeric = [i for i, count in sorted(votes.items()) if 2 * count >= min(len(head) - 1, 10)]
    full = [place for place, (_, row) in enumerate(head) if _is_full_width(row, width, head)]
    if not full:
        return None, 0
    first = full[0]
    if has_header is None:
        header = _header_place(head, full, numeric)
    elif has_header:
        header = next((place for place in full if _names_columns(head[place][1])), first)
    else:
        header = None
    if header is None:
        return None, _first_record(head, first, width)
    names = [text(cell) for cell in head[header][1]]
    if names[0].startswith("#") and (names[0] != "#" or len(names) > width):
        names = [names[0].lstrip("# "), *names[1:]] if names[0] != "#" else names[1:]
    if len(names) == width - 1 and any(text(cell_at(row, width - 1)) for _, row in head[header:]):
        names.insert(0, "")  # R writes no name over its row names
    return names, header + 1


def _is_full_width(row: Sequence[object], width: int, head: list[Row]) -> bool:
    """Return whether the row is as wide as a header or a record, unlike a title or a remark."""
    usual = max(sum(bool(text(cell)) for cell in each[:50]) for _, each in head[-5:])
    filled = sum(bool(text(cell)) for cell in row[:50])
    return (
        len(row) >= width - 1
        and (2 * filled > usual or _names_columns(row))
        and (not text(row[0]).startswith("# ") or len(row) in (width, width + 1))
    )


def _header_place(head: list[Row], full: list[int], numeric: list[int]) -> int | None:
    def is_wordy(row: Sequence[object]) -> bool:
        found = [cell_at(row, column) for column in numeric]
        return sum(map(_is_word, found)) > sum(map(_is_value, found))

    above = []
    for place in full:
        row = head[place][1]
        if _names_columns(row) and not _repeats_below(head, place):
            return place
        if not numeric:
            continue
        if not is_wordy(row):
            break
        above.append(place)
    if above:
        return above[-1]
    first = head[full[0]][1]
    words = [text(cell) for cell in first if _is_word(cell)]
    named = any(id_rank(word) is not None or is_label_name(word) for word in words)
    if not numeric:
        named = named or any(map(is_text_name, words))
        return full[0] if named and not _repeats_below(head, full[0]) else None
    # pandas numbers its columns, and a label column joined on at the end is numbered 0 again.
    numbers = [cell for cell in first[int(not text(first[0]) or named) :] if _is_value(cell)]
    numbered = counts_up(numbers) or (len(numbers) > 3 and counts_up(numbers[:-1]))
    below = [cell_at(row, i) for _, row in head[full[0] + 1 : full[0] + 9] for i in numeric[:5]]
    plainly = len(numbers) > 2 or not all(map(is_whole, below))
    complete = len(numbers) >= max(2, len(numeric) - 1)
    return full[0] if numbered and plainly and complete else None


def _repeats_below(head: list[Row], place: int) -> bool:
    """Return whether a word of this row recurs in its column, as a class called "model" would."""
    names = head[place][1]
    return any(
        _is_word(cell) and text(cell) == text(cell_at(row, i)) and list(row) != list(names)
        for _, row in head[place + 1 :]
        for i, cell in enumerate(names[:50])
    )


def _first_record(head: list[Row], first: int, width: int) -> int:
    """Return the first record's position, including sparse rows just above the first full one."""
    while first and len(row := head[first - 1][1]) == width and any(map(text, row[1:])):
        first -= 1
    return first


def records(rows: Iterable[Row], header: list[str] | None, skipped: list[int]) -> Iterator[Row]:
    """Yield the rows, less repeated headers, remarks and final totals; list those in `skipped`."""
    held: list[Row] = []
    width = len(header or ())
    sentences = bool(header and is_text_name(header[0]))  # a row with just one is no remark
    for line, row in rows:
        first = text(row[0])
        if header and first == header[0] and [text(cell) for cell in row[:width]] == header:
            continue
        width = width or len(row)
        lone = width > 1 and not any(map(text, row[1:])) and number(first) is None
        remark = first.startswith("# ") and len(row) != width
        lone = lone and not (sentences and len(row) == width)
        if remark or (lone and (len(row) == 1 or " " in first) and not elements(first)):
            skipped.append(line)
        elif first.lower().rstrip(":") in SUMMARIES and width > 1 and not sentences:
            held.append((line, row))
        else:
            yield from held
            held.clear()
            sentences = sentences or first.count(" ") > 3
            yield line, row
    skipped.extend(line for line, _ in held)


def frame_of_rows(
    rows: Iterable[Row], header: list[str] | None, *, separator: str = "", notes: Iterable[str] = ()
) -> Frame:
    """Return the records among `rows` as columns of cells."""
    skipped: list[int] = []
    body = []
    for line, row in records(rows, header, skipped):
        body.append((line, row))
        if len(body) % 1024 == 1:
            check_size(len(body), len(row))
    if not body:
        raise TableError("it has no rows of values, and seems not to be a table; check the file")
    usual = Counter(len(row) for _, row in body[:HEAD_ROWS]).most_common(1)[0][0]
    width = len(header) if header else usual
    check_width(body, width)
    padded = (row if len(row) >= width else [*row, *[None] * (width - len(row))] for _, row in body)
    names = header or [f"column {i}" for i in range(width)]
    fields = [Field(name, objects(cells, len(body))) for name, cells in zip(names, zip(*padded))]
    notes = list(notes)
    if skipped:
        notes.append(f"Passed over as notes or totals: {listed(f'line {n}' for n in skipped)}.")
    return Frame(fields, bool(header), [line for line, _ in body], separator, notes=notes)


def check_width(rows: Iterable[Row], width: int, unit: str = "line") -> None:
    for line, row in rows:
        if len(row) > width and any(map(text, row[width:])):
            raise TableError(
                f"{unit} {line} has {len(row)} cells, but the table has {width} columns; put "
                "quotes around cells that hold the separator"
            )
