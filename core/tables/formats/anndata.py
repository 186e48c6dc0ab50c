"""AnnData's .h5ad, in its present layout and in the older ones that keep records."""

from typing import Any

import numpy as np

from ...errors import TableError
from ...model.table_options import TableOptions
from ...progress import Progress
from ...wording import Note, listed
from ..columns.cells import text
from ..frame import Field, Frame, check_size, dense, matrix_field, objects

_MOST_VALUES = 200_000_000  # a larger X, made dense, fills the memory that its embeddings spare


def is_anndata(file: Any) -> bool:
    return "obs" in file and "var" in file and ("X" in file or "obsm" in file)


def read_anndata(file: Any, options: TableOptions, progress: Progress) -> Frame:
    """Read an open HDF5 file. `X` and each of `obsm` are spaces, and `obs` has the columns."""
    ids, columns = _annotations(file, "obs")
    matrices = _members(file.get("obsm"))
    if "X" in file:
        matrices = {"X": file["X"], **matrices}
    layers = {f"layers/{name}": node for name, node in _members(file.get("layers")).items()}
    known = {name: node for name, node in (matrices | layers).items() if len(_shape(node)) == 2}
    wanted = [name for name in known if name in matrices]
    if options.sheet:
        if options.sheet not in known:
            raise TableError(f"it has no matrix '{options.sheet}'; choose from {listed(known, 12)}")
        wanted = [options.sheet]
    elif wanted[1:] and wanted[0] == "X" and np.prod(_shape(known["X"])) > _MOST_VALUES:
        wanted.remove("X")
    fields = [Field("id", ids, "id"), *columns]
    for name in progress.over(wanted):
        field = matrix_field(name, _matrix(known[name]))
        if name == "X" or name in layers:
            field = Field(name, field.values, components=[*map(text, _annotations(file, "var")[0])])
        fields.append(field)
    unused = [name for name in matrices | layers if name not in wanted]
    return Frame(fields, notes=[Note(f"Not used: {listed(unused)}.", "sheet")] if unused else [])


def _members(node: Any) -> dict[str, Any]:
    """Return the members of a group, or the fields of an array of records."""
    if node is None:
        return {}
    if hasattr(node, "dtype"):
        return {name: node[name] for name in node.dtype.names or ()}
    return {name: node[name] for name in node.attrs.get("column-order", ())} | dict(node)


def _annotations(file: Any, axis: str) -> tuple[np.ndarray, list[Field]]:
    """Return the names along `obs` or `var`, and its columns."""
    members = _members(file[axis])
    index = members.pop(text(file[axis].attrs.get("_index", next(iter(members)))))
    members.pop("__categories", None)
    fields = []
    for name, node in members.items():
        categories = file.get(f"{axis}/__categories/{name}") or file.get(f"uns/{name}_categories")
        values = _values(node, categories)
        if values.ndim == 1:
            fields.append(Field(name, values))
    return _values(index), fields


def _values(node: Any, categories: Any = None) -> np.ndarray:
    """Return a column, with names in the place of codes, and None for a missing value."""
    if hasattr(node, "dtype"):
        values = node[()]
        if categories is not None:
            return objects([*_values(categories).tolist(), None])[values]  # the code -1 is missing
        return objects(map(text, values)) if values.dtype.kind in "OS" else values
    if "codes" in node:
        return _values(node["codes"], node["categories"])
    if "mask" in node:
        return np.where(node["mask"][()], np.array(None), _values(node["values"]))
    return np.empty((0, 0))


def _shape(node: Any) -> tuple[int, ...]:
    """Return the shape of a dense or sparse array of numbers, and () for anything else."""
    if hasattr(node, "dtype"):
        return (node.shape or ()) if node.dtype.kind in "fiub" else ()
    return tuple(map(int, node.attrs.get("shape", node.attrs.get("h5sparse_shape", ()))))


def _matrix(node: Any) -> np.ndarray:
    from scipy import sparse

    check_size(*_shape(node))
    if hasattr(node, "dtype"):
        return np.asarray(node[()])
    layout = text(node.attrs.get("encoding-type", node.attrs.get("h5sparse_format")))
    kind = sparse.csc_array if layout.startswith("csc") else sparse.csr_array
    return dense(kind(tuple(node[p][()] for p in ("data", "indices", "indptr")), _shape(node)))
