"""The value of one cell of a table, as people type it."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!"}
MISSING = {"", "na", "n/a", "nan", "-nan", "null", "none", "-", "–", "?", *_SPREADSHEET_ERRORS}
_FLAGS = {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[-+]?(?:(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?%?|inf|infinity)")
_GROUPING = re.compile(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3}(?!\d))")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
_LIST = re.compile(r"(?:\w*\()?[\[({](.*?)[\])}](?:,[^\])]*)?\)?", re.DOTALL)
_PRINTED_BYTES = re.compile(r"^b(['\"])(.*)\1$", re.DOTALL)
_WRAPPER = re.compile(r"np\.\w+\(|[\[\]()'\"]")
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_ACCOUNTING = re.compile(r"^\((\d(?:[\d.,]*\d)?%?)\)$|^(\d[\d.,]*)-$")  # (2) and 2- mean -2
_CURRENCY = str.maketrans({"−": "-", "$": None, "€": None, "£": None})


def text(cell: object) -> str:
    """Return the cell as it is displayed. A spreadsheet's 12.0 is the id or class 12."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace").strip()
    if isinstance(cell, list):
        return ", ".join(map(text, cell))
    return "" if cell is None else str(cell).strip()


def without_guard(cell: object) -> object:
    """Return the cell without the apostrophe that keeps a spreadsheet from running it."""
    guarded = isinstance(cell, str) and cell.startswith("'") and looks_like_formula(cell)
    return str(cell)[1:] if guarded else cell


def looks_like_formula(name: str) -> bool:
    """Return whether it starts like a formula, ignoring apostrophes so that escaping reverses."""
    return name.lstrip("'").lstrip().startswith(("=", "+", "-", "@"))


def is_missing(cell: object) -> bool:
    if isinstance(cell, list | bytes):
        return not cell
    return text(cell).lower() in MISSING


def blanks(cells: Iterable[str]) -> set[str]:
    """Return those of a text column's cells that stand for a missing value.

    There "none" is an ordinary word, and so is NA among codes like it, such as DE and FR.
    """
    distinct = set(cells)
    missing = {cell for cell in distinct if is_missing(cell) and text(cell).lower() != "none"}
    others = {text(cell) for cell in distinct - missing}
    if "yes" in map(str.lower, others):
        return missing
    for spelling in (str.upper, str.lower, str.title):
        codes = [c for c in others if len(c) == 2 and c.isalpha() and c == spelling(c)]
        if codes and 2 * len(codes) >= len(others):
            missing -= {cell for cell in missing if text(cell) == spelling("na")}
    return missing


def is_number(cell: object) -> bool:
    return number(cell) is not None


def is_whole(cell: object) -> bool:
    return text(cell).isdecimal()


def counts_up(cells: Sequence[object]) -> bool:
    """Return whether the cells are 0, 1, 2 and so on, or 1, 2, 3."""
    first = text(cells[0]) if cells else ""
    return first in ("0", "1") and all(text(c) == str(n) for n, c in enumerate(cells, int(first)))


def _tidy(cell: str) -> str:
    plain = _FULL_WIDTH.sub(lambda found: normalize("NFKC", found[0]), cell).translate(_CURRENCY)
    plain = _GROUPING.sub("", plain.strip().lower()).replace(" %", "%")
    return _ACCOUNTING.sub(r"-\1\2", plain)


def number(cell: object, decimal: str = "") -> float | None:
    """Return the cell's value, NaN if it is missing, or None if it is not a number.

    `decimal` is the file's decimal mark, which decides between the two readings of 1,234.
    """
    if isinstance(cell, int | float):
        return float(cell)
    if isinstance(cell, list):
        return None
    value = _tidy(text(cell))
    if value in MISSING or value in _FLAGS:
        return _FLAGS.get(value, float("nan"))
    if not _NUMBER.fullmatch(value):
        return None
    scale, value = (100, value[:-1]) if value.endswith("%") else (1, value)
    mark = decimal_mark(value) or decimal or "."
    grouping = "," if mark == "." else "."
    whole = value.partition(mark)[0]
    if grouping in whole and not _GROUPED[grouping].fullmatch(whole):
        return None  # a date such as 01.02.2024
    try:
        return float(whole.replace(grouping, "") + value[len(whole) :].replace(mark, ".")) / scale
    except ValueError:
        return None


def decimal_mark(value: str) -> str:
    """Return the decimal mark that a number must have, or "" if its form leaves that open."""
    marks = [character for character in value if character in ".,"]
    if len(set(marks)) == 2:
        return marks[-1]
    if len(marks) > 1:
        return "," if marks[0] == "." else "."
    return marks[0] if marks and not _GROUPED[marks[0]].fullmatch(value) else ""


def decimal_evidence(cells: Iterable[object]) -> tuple[set[str], str]:
    """Return the decimal marks that `cells` prove, and one ambiguous cell such as 1,234."""
    marks = set()
    doubtful = ""
    for cell in cells:
        if isinstance(cell, str) and _NUMBER.fullmatch(value := _tidy(cell).rstrip("%")):
            marks.add(decimal_mark(value))
            doubtful = doubtful or (cell if "," in value and not decimal_mark(value) else "")
    return marks - {""}, doubtful


def elements(cell: object) -> list[object] | None:
    """Return the values of a cell that holds a vector, as Python, NumPy or JSON print one."""
    if isinstance(cell, list):
        while cell and isinstance(cell[0], list):  # a batch of one, or a small matrix
            cell = [part for inner in cell for part in inner]
        # Some stores write numbers as text, but a list of whole ones is then of tags or ids.
        printed = any(isinstance(c, str) and "." in c for c in cell[:8])
        rest = [c for c in cell[:8] if not isinstance(c, int | float | None)]
        numeric = not rest or (printed and all(number(c) is not None for c in rest))
        return cell if cell and numeric else None
    if isinstance(cell, bytes):
        cell = text(cell)
    if not isinstance(cell, str) or number(cell) is not None:
        return None
    cell = _PRINTED_BYTES.sub(r"\2", cell.strip())
    bracketed = _LIST.fullmatch(cell.strip())
    inner = _WRAPPER.sub(" ", bracketed[1] if bracketed else cell)
    parts = inner.replace(",", " ").replace(";", " ").replace("|", " ").split()
    if not bracketed and len(parts) < (2 if "." in inner else 4):
        return None
    numeric = all(part in ("...", "…") or number(part) is not None for part in parts[:8])
    return list(parts) if parts and numeric else None
