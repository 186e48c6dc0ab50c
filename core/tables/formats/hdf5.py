"""HDF5 files, which include AnnData and MATLAB's version 7.3."""

from pathlib import Path
from typing import Any

import numpy as np

from ...errors import TableError
from ...model.table_options import TableOptions
from ...progress import Progress
from ..columns.cells import text
from ..frame import Frame, checked_count, dense, objects
from .anndata import is_anndata, read_anndata
from .array_roles import Arrays, frame_of_arrays
from .hdf5_groups import frame_by_item
from .matlab import cell_arrays


def read_hdf5(path: Path, options: TableOptions, progress: Progress) -> Frame:
    """Read an HDF5 file. MATLAB's version 7.3 is HDF5 too, with every array transposed."""
    import h5py

    arrays: Arrays = {}
    attributes: Arrays = {}  # those of a group may describe its item
    notes: list[str] = []

    def check(name: str, node: Any) -> None:
        progress.check()
        if isinstance(node, h5py.Dataset) and (node.external or node.is_virtual):
            raise TableError(f"its array '{name}' lies in other files; save it as one file")

    def collect(name: str, node: Any) -> None:
        progress.check()
        if "pandas_type" in node.attrs:
            raise TableError(
                "it is a pandas store; convert it: pandas.read_hdf(path).to_parquet('t.parquet')"
            )
        if name.startswith("#") or "MATLAB_sparse" in node.parent.attrs:
            return
        if "MATLAB_sparse" in node.attrs:
            arrays[name] = _hdf5_array(node)
        elif not isinstance(node, h5py.Dataset):
            found = {f"{name}/{key}": np.asarray(each) for key, each in node.attrs.items()}
            attributes.update({path: each for path, each in found.items() if not each.ndim})
        elif node.shape is not None and h5py.check_ref_dtype(node.dtype):  # MATLAB's cells
            checked_count(node.shape)
            cells = [_hdf5_array(node.file[each]) for each in np.ravel(node[()])]
            texts = (cell.astype("<u2").tobytes().decode("utf-16-le", "replace") for cell in cells)
            kinds = {text(node.file[each].attrs.get("MATLAB_class")) for each in np.ravel(node[()])}
            views = {} if kinds & {"char", ""} else cell_arrays(name, cells, notes)
            arrays.update(views or {name: objects(texts)})
        elif node.shape is not None:
            arrays[name] = _hdf5_array(node)

    with h5py.File(path, "r") as file:
        file.visititems(check)
        if is_anndata(file):
            return read_anndata(file, options, progress)
        file.visititems(collect)
    return frame_by_item(attributes | arrays, options.sheet) or frame_of_arrays(
        arrays, options, notes
    )


def _hdf5_array(node: Any) -> np.ndarray:
    if "MATLAB_sparse" in node.attrs:
        from scipy import sparse

        shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
        return dense(sparse.csc_array(tuple(node[n][()] for n in ("data", "ir", "jc")), shape))
    checked_count(node.shape)
    values = np.asarray(node[()])
    return values.T if "MATLAB_class" in node.attrs else values
