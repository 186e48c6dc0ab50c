"""A study of arrays that are already in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import ShapescopeError
from ...model.columns import Column
from ...model.study import Outcome, Study
from ...tables.columns.precision import narrowed
from ...tables.table import FeatureTable
from .tables import Import, import_tables


def as_matrix(name: str, values: Any) -> np.ndarray:
    """Return a copy, so that the caller's array stays writable and cannot change the study."""
    try:
        matrix = np.array(values.toarray() if hasattr(values, "toarray") else values)
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(float)
    except (TypeError, ValueError) as error:
        raise ShapescopeError(f"'{name}' must hold only numbers, in rows of one length.") from error
    if matrix.ndim != 2 or not matrix.size:
        raise ShapescopeError(f"'{name}' needs one row an item, but its shape is {matrix.shape}.")
    return narrowed(matrix)


def _texts(values: Sequence[Any]) -> list[str]:
    """Return the values as texts, with "" for None and NaN."""
    cells = values.tolist() if hasattr(values, "tolist") else values
    return ["" if cell is None or cell != cell else str(cell) for cell in cells]


def from_arrays(
    arrays: Mapping[str, Any],
    *,
    ids: Sequence[Any] | None = None,
    labels: Sequence[Any] | None = None,
    fuse: bool = True,
) -> Outcome:
    """Return a study with a space for each matrix. Rows join by order, or by a pandas index."""
    imports: list[Import] = []
    for name, values in arrays.items():
        vectors = as_matrix(name, values)
        index = getattr(values, "index", None) if hasattr(values, "columns") else None
        counts = index is None or list(index) == list(range(len(vectors)))  # which names no item
        named = None if index is None or counts else _texts(index)
        if named is None and ids is not None:
            named = _texts(ids)
        columns = () if labels is None or imports else (Column.of("class", "text", _texts(labels)),)
        for what, given in (("ids", named), ("labels", columns[0].values if columns else None)):
            if given is not None and len(given) != len(vectors):
                raise ShapescopeError(f"There are {len(given):,} {what} for {len(vectors):,} rows.")
        if named and (len(set(named)) < len(named) or "" in named):
            raise ShapescopeError(f"The ids of '{name}' repeat or are missing; give each its own.")
        components = tuple(map(str, getattr(values, "columns", range(vectors.shape[1]))))
        table = FeatureTable(
            Path(f"the array {name}".replace("/", " ")),
            vectors,
            components,
            ids=named,
            metadata=columns,
            label="class" if columns else None,
        )
        imports.append(Import(table, name=str(name)))
    if not imports:
        raise ShapescopeError("Give at least one array, under its name.")
    return import_tables(Study(), imports, fuse=fuse)
