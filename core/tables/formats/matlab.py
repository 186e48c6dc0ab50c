"""MATLAB's files before version 7.3, and the cell arrays of any version."""

from pathlib import Path
from typing import Any

import numpy as np

from ...model.table_options import TableOptions
from ...progress import Progress
from ..frame import Frame, checked_count, dense
from .array_roles import Arrays, frame_of_arrays

_MOST_VIEWS = 50  # a cell array with more matrices has one for each item


def read_matlab(path: Path, options: TableOptions, progress: Progress) -> Frame:
    from scipy import io as scipy_io
    from scipy import sparse

    for _, shape, _ in scipy_io.whosmat(path):
        checked_count(shape)
    loaded = progress.wait_for(lambda: scipy_io.loadmat(path, simplify_cells=True, spmatrix=False))
    arrays: Arrays = {}
    notes: list[str] = []

    def as_array(value: Any) -> np.ndarray:
        return dense(value) if sparse.issparse(value) else np.asarray(value)

    def collect(prefix: str, values: dict[str, Any]) -> None:
        for name, value in values.items():
            if isinstance(value, dict):
                collect(f"{prefix}{name}.", value)
            elif name.startswith("__"):
                continue
            elif (array := as_array(value)).dtype.hasobject and array.size:
                cells = [as_array(cell) for cell in array.ravel("F")]
                arrays.update(cell_arrays(prefix + name, cells, notes) or {prefix + name: array})
            else:
                arrays[prefix + name] = array

    collect("", loaded)
    return frame_of_arrays(arrays, options, notes)


def cell_arrays(name: str, cells: list[np.ndarray], notes: list[str]) -> Arrays:
    """Return the views in a MATLAB cell array, or its vectors as a matrix; else nothing."""
    cells = [cell.squeeze() for cell in cells]
    if not cells or any(cell.dtype.kind not in "fiub" for cell in cells):
        return {}
    if all(cell.ndim < 2 and cell.shape == cells[0].shape for cell in cells):
        repeated = cells[0].ndim and all(np.array_equal(cell, cells[0]) for cell in cells)
        return {name: cells[0] if repeated else np.array(cells)}  # labels come once for each view
    if len(cells) > _MOST_VIEWS or any(cell.ndim != 2 for cell in cells):
        return {}
    rows, columns = map(set, zip(*(cell.shape for cell in cells)))
    if len(rows) > 1 and len(columns) == 1 and min(columns) > min(rows):
        cells = [cell.T for cell in cells]
        notes.append(f"The views in '{name}' have one column per item, and were transposed.")
    return {f"{name}{number}": cell for number, cell in enumerate(cells, 1)}
