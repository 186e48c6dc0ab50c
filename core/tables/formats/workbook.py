"""Excel workbooks, by openpyxl."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...errors import TableError
from ...model.table_options import TableOptions
from ...progress import Progress
from ...wording import Note
from ..columns.cells import text
from ..frame import MAX_BYTES, Frame
from ..header import HEAD_ROWS, Row, frame_of_rows, split_header


def read_workbook(path: Path, options: TableOptions, progress: Progress) -> Frame:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > MAX_BYTES:
        raise TableError(f"it unpacks to over the limit of {MAX_BYTES >> 30} GiB; save it as .npy")
    reading = {"read_only": True, "data_only": True}
    with path.open("rb") as file, closing(load_workbook(file, **reading)) as book:
        if options.sheet is not None and options.sheet not in book.sheetnames:
            known = ", ".join(book.sheetnames)
            raise TableError(f"it has no sheet '{options.sheet}'; choose from {known}")
        for each in book.worksheets:
            each.reset_dimensions()  # some programs write no size, or a wrong one
        sheet = book[options.sheet] if options.sheet else max(book.worksheets, key=_filled_cells)
        rows = _filled_rows(sheet, progress)
        head = list(islice(rows, HEAD_ROWS))
        if not head:
            raise TableError("it is empty; check the file")
        header, start = split_header(head, options.header)
        several = len(book.worksheets) > 1
        notes = [Note(f"Read the sheet '{sheet.title}'.", "sheet")] if several else []
        return frame_of_rows(chain(head[start:], rows), header, notes=notes)


def _filled_rows(sheet: Any, progress: Progress) -> Iterator[Row]:
    for line, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        progress.check()
        if any(map(text, cells)):
            yield line, cells


def _filled_cells(sheet: Any) -> int:
    rows = sheet.iter_rows(max_row=500, values_only=True)
    return sum(cell is not None for row in rows for cell in row)
