"""What a column holds: numbers, vectors, flags, dates, pictures or text."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from os.path import normpath
from pathlib import Path
from unicodedata import normalize

import numpy as np

from ...arrays import FloatArray
from ...errors import TableError
from ...media.registry import IMAGE, MEDIA
from ...model.columns import Column
from ..frame import Field, Frame, check_size
from .cells import blanks, decimal_evidence, elements, is_missing, is_whole, number, text

_SAMPLE = 200
_FLAGS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-. ]+[a-z]{3,9}[-., ]+\d{4}"
    r"|[a-z]{3,9}\.? \d\d?,? \d{4})([t ,].*)?",
    re.IGNORECASE,
)


def _sample(field: Field) -> list[object]:
    """Return cells from all over the column that are not missing."""
    values = field.values
    cells = [c for c in values[:: max(1, len(values) // _SAMPLE)].tolist() if not is_missing(c)]
    return cells or [cell for cell in values.tolist() if not is_missing(cell)][:_SAMPLE]


def content_of(field: Field) -> str:
    """Return "vectors", "numbers", "images", "empty" or "text".

    A column that is only partly numeric counts as numbers, so that its bad cells are reported.
    """
    if field.values.ndim == 2:
        return "vectors"
    if field.values.dtype.kind in "fiub":
        return "numbers"
    cells = _sample(field)
    if not cells:
        return "empty"
    if field.values.dtype.kind in "Mm" or field.role == "category":
        return "text"
    if isinstance(cells[0], bytes) and any(m.recognises(cells[0]) for m in MEDIA.values()):
        return "images"
    if 2 * sum(elements(cell) is not None for cell in cells[:20]) > len(cells[:20]):
        return "vectors"
    found = [value for cell in cells if (value := number(cell)) is not None]
    fractions = sum(value % 1 > 0 for value in found)
    return "numbers" if 2 * len(found) >= len(cells) or 10 * fractions >= len(cells) else "text"


def is_ragged(field: Field) -> bool:
    """Return whether the column's lists are of whole numbers, and of several lengths."""
    lists = [elements(cell) or [] for cell in _sample(field)[:50]] if field.values.ndim == 1 else []
    whole = all(is_whole(part) for each in lists for part in each[:9])
    return whole and len(set(map(len, lists))) > 1


def find_decimal_mark(frame: Frame, fields: Sequence[Field]) -> str:
    """Return the decimal mark that the text cells of `fields` prove, or "" if they prove none."""
    typed = (f.values for f in fields if f.values.ndim == 1 and f.values.dtype.kind in "OU")
    distinct = {cell for values in typed for cell in values.tolist() if isinstance(cell, str)}
    if not any("," in cell for cell in distinct):
        return ""
    marks, doubtful = decimal_evidence(distinct)
    marks |= frame.marks
    grouped = any("," in cell and ("." in cell or cell.count(",") > 1) for cell in distinct)
    # A file with semicolons usually has decimal commas, even if some of its numbers have points.
    suspect = frame.separator == ";" and marks == {"."} and not grouped
    if doubtful and (len(marks) != 1 or suspect):
        message = f"'{doubtful}' could be a fraction or thousands; say which"
        raise TableError(message, option="decimal")
    return marks.pop() if len(marks) == 1 else ""


def as_numbers(frame: Frame, field: Field, decimal: str) -> np.ndarray:
    """Return the column's numbers, with NaN for a missing cell. Any other cell is an error."""
    values = field.values
    if values.dtype.kind in "fiub":
        return values
    if decimal != ",":
        try:
            return values.astype(np.float64)
        except (ValueError, TypeError):
            pass  # cell by cell knows more spellings, and names the culprit
    found = [number(cell, decimal) for cell in values.tolist()]
    if None in found:
        row = found.index(None)
        raise TableError(
            f"{frame.place(row, field.name)}: '{text(values[row])[:40]}' is not a number; correct "
            "it, or make the column metadata",
            option="roles",
        )
    return np.array(found)


def as_vectors(frame: Frame, field: Field) -> FloatArray:
    if field.values.ndim == 2:
        return field.values
    width = len(next(filter(None, map(elements, _sample(field)))))
    check_size(len(field.values), width)
    vectors = np.full((len(field.values), width), np.nan)
    for row, cell in enumerate(field.values):
        parts = [] if is_missing(cell) else elements(cell) or [cell]
        if len(parts) == width or not parts or cell == []:
            try:
                vectors[row] = parts if parts and cell != [] else np.nan
                continue
            except (ValueError, TypeError):
                pass
        place = frame.place(row, field.name)
        found = [number(part, ".") for part in parts]
        if "..." in parts or "…" in parts:
            raise TableError(f"{place}: the values were cut off by '...'; save the whole vectors")
        if None in found:
            raise TableError(f"{place}: '{text(parts[found.index(None)])[:40]}' is not a number")
        if len(parts) != width:
            raise TableError(f"{place}: {len(parts)} values, not {width}; make them equal")
        vectors[row] = found
    return vectors


def as_names(field: Field) -> list[str]:
    cells = field.values.tolist()
    try:
        return list(map(str.strip, cells))
    except TypeError:  # not all are text
        return list(map(text, cells))


def holds_image_paths(field: Field) -> bool:
    cells = _sample(field) if field.values.dtype.kind in "OUS" and field.values.ndim == 1 else []
    return bool(cells) and all(text(cell).lower().endswith(IMAGE.suffixes) for cell in cells[:20])


def as_previews(field: Field, folder: Path) -> Column:
    if content_of(field) == "images":
        return Column.of(field.name, "image", [cell or "" for cell in field.values.tolist()])
    names = (name.replace("\\", "/") for name in as_names(field))
    paths = [name and normpath(folder / name) for name in names]
    return Column.of(field.name, "path", paths)


def as_metadata(field: Field, decimal: str, notes: list[str]) -> Column:
    """Return a typed column. One of mixed types stays text, exactly as it was written."""
    name, values = field.name, field.values
    if values.dtype.kind == "M":
        seconds = values.astype("datetime64[s]")
        return Column.of(name, "date", np.where(np.isnat(seconds), np.nan, seconds.astype(float)))
    if values.dtype.kind == "b":
        return Column.of(name, "flag", values)
    if values.dtype.kind == "f":
        return _numeric(name, values.astype(str).astype(float) if values.itemsize < 8 else values)
    texts = [_composed(text(cell)) for cell in values.tolist()]
    missing = blanks(texts)
    texts = ["" if each in missing else each for each in texts]
    distinct = set(texts) - {""}
    if distinct and {each.lower() for each in distinct} <= _FLAGS.keys():
        return Column.of(name, "flag", [_FLAGS.get(each.lower(), np.nan) for each in texts])
    if distinct and not any(re.fullmatch(r"0\d+|\d{16,}", each) for each in distinct):  # codes
        numbers = _all_of(distinct, lambda each: number(each, decimal))
        if numbers:
            return _numeric(name, np.array([numbers.get(each, np.nan) for each in texts]))
    if all(map(_DATE.fullmatch, distinct)) and (dates := _dates(name, distinct, notes)):
        return Column.of(name, "date", [dates.get(each, np.nan) for each in texts])
    return Column.of(name, "text", texts)


def _composed(words: str) -> str:
    """Normalise Unicode, so that values that look the same group and filter together."""
    return words if words.isascii() else normalize("NFC", words).replace("\u00a0", " ")


def _all_of(texts: set[str], parse: Callable[[str], float | None]) -> dict[str, float]:
    """Return each text's parsed value, or an empty dict if any fails to parse."""
    values = {}
    for each in texts:
        if (value := parse(each)) is None:
            return {}
        values[each] = value
    return values


def _numeric(name: str, values: np.ndarray) -> Column:
    values = np.where(np.isfinite(values), values, np.nan)
    return Column.of(name, "number" if (values % 1 > 0).any() else "integer", values)


def _dates(name: str, texts: set[str], notes: list[str]) -> dict[str, float]:
    """Return each date in seconds since 1970, or none if the order of day and month is unclear."""
    from dateutil import parser

    pairs = [
        found.groups() for each in texts if (found := re.match(r"(\d\d?)([-/.])(\d\d?)\2", each))
    ]
    day_first = any(int(first) > 12 or mark == "." for first, mark, _ in pairs)
    month_first = any(int(second) > 12 for *_, second in pairs)
    if pairs and day_first == month_first:
        notes.append(f"'{name}' stays text, as its dates do not show whether the day comes first.")
        return {}

    def seconds(each: str) -> float | None:
        try:
            moment = (
                datetime.fromisoformat(each)
                if each[4:5] == "-" == each[7:8]
                else parser.parse(each, dayfirst=day_first and not each[:4].isdigit())
            )
        except (ValueError, OverflowError):
            return None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    return _all_of(texts, seconds)
