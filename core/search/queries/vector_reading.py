"""One vector from a file or the clipboard, to query by."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import FloatArray
from ...errors import ShapescopeError, TableError
from ...model.queries.query import Query
from ...model.space import Space
from ...model.study import Study
from ...model.table_options import TableOptions
from ...tables.columns.cells import elements, number
from ...tables.columns.components import find_components
from ...tables.reading import read_table
from ...wording import listed
from .vector import VectorQuery

_MOST_BYTES = 2**24


class NamedVector(NamedTuple):
    values: FloatArray
    components: tuple[str, ...] = ()


def typed_vector(text: str) -> FloatArray | None:
    """A printed list, or one row or column of bare numbers; None for any other text."""
    text = text.strip().removeprefix("\ufeff")
    rows = [line.strip() for line in text.splitlines() if line.strip()]
    cells: Sequence[object]
    if text.endswith(("]", ")")):
        cells, mark = elements(text) or [], "."
    else:
        # Where anything else parts the numbers, a comma within one is its decimal mark.
        parts = rows if len(rows) != 1 else re.split(r"\s*[;\t]\s*|,?\s+", text)
        cells = text.split(",") if len(parts) == 1 else parts
        mark = "," if len(parts) > 1 and "." not in text else "."
    values = [number(cell, mark) for cell in cells if cell != ""]
    return None if len(values) < 2 or None in values else np.array(values, np.float64)


def _flat_array(path: Path) -> FloatArray | None:
    """Whatever else the file is, the table reader will take or explain."""
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        loaded = np.load(file, allow_pickle=False)
        arrays = [loaded] if isinstance(loaded, np.ndarray) else list(loaded.values())
        if len(arrays) == 1 and arrays[0].ndim == 1:
            return arrays[0].astype(np.float64)
    return None


def read_vector(path: Path, options: TableOptions | None = None) -> NamedVector:
    """From bare numbers, or from a table of one row."""
    if path.is_file() and path.stat().st_size < _MOST_BYTES:
        is_array = path.suffix.lower() in (".npy", ".npz")
        bare = (
            _flat_array(path) if is_array else typed_vector(path.read_text("utf-8-sig", "replace"))
        )
        if bare is not None:
            return NamedVector(bare)
    table = read_table(path, options)
    rows, width = table.vectors.shape
    if table.others or not width or min(rows, width) > 1:
        count = rows * len(table.parts)
        raise TableError(f"{path} holds {count:,} vectors; give a file with one.")
    return NamedVector(table.vectors.ravel(), table.components if rows == 1 else ())


def checked_vector(values: ArrayLike) -> FloatArray:
    try:
        return np.atleast_1d(np.squeeze(np.asarray(values, np.float64)))
    except (TypeError, ValueError) as error:
        raise ShapescopeError("A vector must be a list of numbers.") from error


def spaces_for_vector(study: Study, length: int, searched: str | None = None) -> list[Space]:
    """The spaces that a vector of that length may belong to, if it is to search that space."""
    origins = [space for space in study.chosen(None) if not space.fusion]
    if searched:
        space = study.space(searched)
        if space.dimensions == length and not space.fusion and not space.is_coded:
            return [space]
        origins = study.origins(space)
    found = [each for each in origins if each.dimensions == length and not each.is_coded]
    if not found:
        lengths = listed((f"{each.dimensions:,} in '{each.name}'" for each in origins), 8)
        raise ShapescopeError(f"The vector has {length:,} values, but vectors have {lengths}.")
    return [each for each in found if not each.parents] or found


def vector_query(study: Study, vector: NamedVector, searched: str | None = None) -> Query:
    """The query by a vector of the one space that it fits. Named components may be in any order."""
    values = vector.values
    if values.ndim > 1 or not np.isfinite(values).all():
        raise ShapescopeError("Give one vector, with no missing value.")
    home, *others = spaces = spaces_for_vector(study, len(values), searched)
    if others:
        raise ShapescopeError(
            f"The vector could belong to {listed(each.name for each in spaces)}; name its space.",
            option="space",
        )
    if vector.components:
        values = values[find_components(home.components, vector.components, "The vector")]
    return VectorQuery(tuple(values.tolist()), home.name)
