"""One vector from a file or the clipboard, to query by."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from ..arrays import FloatArray
from ..errors import TableError
from ..model.study import Study
from ..model.table_options import TableOptions
from ..search.queries import VectorQuery, vector_query
from ..tables.cells import elements, number
from ..tables.reading import read_table
from .components import find_components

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


def named_vector_query(
    study: Study, vector: NamedVector, searched: str | None, name: str = "Your vector"
) -> VectorQuery:
    """Named components are found in any order."""
    home = study.space(vector_query(study, vector.values, searched).home)
    values = vector.values
    if vector.components:
        values = values[find_components(home.components, vector.components, name)]
    return VectorQuery(values, home.name, name)
