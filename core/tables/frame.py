"""A file's columns as its format has them, before any has a role."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import TableError

MAX_BYTES = 4 * 2**30
PART_BYTES = 2**25
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000_000
MAX_VALUES = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Field:
    """A column. Its `values` are one cell a row, of any type, or a matrix with a vector a row.

    `role` is what the format itself says of it, where `category` means any role but a feature,
    and `components` name a matrix's columns.
    """

    name: str
    values: np.ndarray
    role: str | None = None
    components: Sequence[str] | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    """A file's fields. Unless it is `named`, their names are generated.

    For a text file, `lines` are the rows' line numbers. Its `separator`, and the decimal `marks` of
    the numbers already parsed, decide what a comma in any other number means.
    """

    fields: list[Field]
    named: bool = True
    lines: Sequence[int] | None = None
    separator: str = ""
    marks: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.fields[0].values) if self.fields else 0

    def place(self, row: int, column: str) -> str:
        where = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{where}, column {column}"


def objects(cells: Iterable[object], count: int = -1) -> np.ndarray:
    """Return a 1-D array of objects, even if the cells are lists."""
    return np.fromiter(cells, object, count)


def matrix_field(name: str, matrix: np.ndarray) -> Field:
    """Return a field of vectors whose components are named 0, 1, 2 and so on."""
    check_size(*matrix.shape)
    return Field(name, matrix, components=[str(i) for i in range(matrix.shape[1])])


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_VALUES:
        raise TableError(
            f"{rows:,} rows of {columns:,} values are over the limit of {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns or {MAX_VALUES:,} values; import a part"
        )


def checked_count(shape: tuple[int, ...]) -> int:
    count = int(np.prod(shape, dtype=object))
    rows = shape[0] if len(shape) > 1 else 1
    if len(shape) > 1 or count > MAX_VALUES:
        check_size(rows, count // max(rows, 1))
    return count


def dense(matrix: Any) -> np.ndarray:
    check_size(*matrix.shape)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # its indices come from the file
    return np.asarray(matrix.toarray())


@contextmanager
def naming_file(path: Path, *, without_option: str = "") -> Iterator[None]:
    """Make a sentence on the file of any `TableError`, less an option that the caller lacks."""
    try:
        yield
    except TableError as error:
        error.option = "" if error.option == without_option else error.option
        error.args = (f"{path}: {str(error).removesuffix('.')}.",)
        raise
