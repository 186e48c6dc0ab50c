"""Tables as data, and as CSV and LaTeX files in which names stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ..errors import ShapescopeError
from ..files import replacing, write_text
from .columns.cells import looks_like_formula

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    | {"[": "{[}", "*": "{*}", "±": r"$\pm$", "×": r"$\times$", "–": "--"}
)


@dataclass(frozen=True)
class Table:
    """A cell is text, a whole number, a score, or None where there is nothing to say.

    `best` holds the row and the column of each value that stands out as the best.
    """

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]
    best: frozenset[tuple[int, int]] = frozenset()


def shown(cell: object) -> str:
    if isinstance(cell, float):
        if cell == 0 or 0.01 <= abs(cell) < 10:
            return f"{cell:.3f}"
        return f"{cell:.0f}" if 100 <= abs(cell) < 1e6 else f"{cell:.3g}"
    return "–" if cell is None else str(cell)


def format_number(value: float, digits: int = 3) -> str:
    """Return `value` to `digits` significant digits, with an exponent only where it is shorter."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:.0f}" if 100 <= abs(rounded) < 1e5 else f"{rounded:.{digits}g}"


def _inert(cell: object) -> object:
    """Return the cell with a leading apostrophe if a spreadsheet would run it as a formula."""
    if not isinstance(cell, str) or re.fullmatch(r"-\d+(\.\d+)?", cell):
        return cell
    return f"'{cell}" if looks_like_formula(cell) else cell


def write_csv(path: Path, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
        csv.writer(text).writerows(map(_inert, row) for row in chain([headers], rows))
        text.detach()


def latex(table: Table) -> str:
    """Return the table as a LaTeX `tabular` for the booktabs package."""

    def line(cells: Sequence[object]) -> str:
        return " & ".join(shown(cell).translate(_LATEX) for cell in cells) + r" \\"

    first_row = table.rows[0] if table.rows else table.headers
    columns = "".join("l" if isinstance(cell, str) else "r" for cell in first_row)
    head = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(table.headers), r"\midrule"]
    return "\n".join([*head, *map(line, table.rows), r"\bottomrule", r"\end{tabular}", ""])


def save_table(table: Table, path: Path) -> None:
    if path.suffix.lower() == ".tex":
        write_text(path, latex(table))
    elif path.suffix.lower() == ".csv":
        write_csv(path, table.headers, table.rows)
    else:
        raise ShapescopeError(f"{path}: a table's name must end in .csv or .tex.")


def as_lines(table: Table, leave_out: Iterable[str] = ()) -> list[str]:
    """Return the table in aligned columns, without those whose headers are in `leave_out`."""
    cells = [list(table.headers), *([shown(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    first_row = next(iter(table.rows), table.headers)
    aligned = [str.ljust if isinstance(cell, str) else str.rjust for cell in first_row]
    kept = [place for place, header in enumerate(table.headers) if header not in leave_out]
    return ["  ".join(aligned[i](row[i], widths[i]) for i in kept).rstrip() for row in cells]
