"""The bare vectors of nearest-neighbour benchmarks: TEXMEX's .fvecs and Big ANN's .fbin."""

from pathlib import Path

import numpy as np

from ...arrays import HUGE_VALUES
from ...errors import TableError
from ...model.table_options import TableOptions
from ...progress import Progress
from ..frame import Frame, check_size, matrix_field

VALUE_TYPES = {".fvecs": "<f4", ".ivecs": "<i4", ".bvecs": "u1"}
VALUE_TYPES |= {".fbin": "<f4", ".f16bin": "<f2", ".ibin": "<i4", ".u8bin": "u1", ".i8bin": "i1"}


def read_vecs(path: Path, options: TableOptions, progress: Progress) -> Frame:
    """Each row of `vecs` starts with its length. A `bin` starts with the rows and their length."""
    suffix = path.suffix.lower()
    size = path.stat().st_size
    kind = np.dtype(VALUE_TYPES[suffix])
    is_bin = suffix.endswith("bin")
    header = np.fromfile(path, "<u4", 2).tolist()
    if len(header) < 2 or not (width := header[1 if is_bin else 0]):
        raise TableError("it holds no vectors; copy or save it again")
    row_bytes = width * kind.itemsize
    rows = header[0] if is_bin else max(1, size // (4 + row_bytes))
    if size != (8 if is_bin else 4 * rows) + rows * row_bytes:
        raise TableError(
            f"its {size:,} bytes do not fit {rows:,} vectors of length {width:,}, so it is cut off "
            f"or no {suffix} file; copy or save it again"
        )
    check_size(rows, width)
    vectors: np.ndarray
    if is_bin:
        vectors = np.memmap(path, kind, "r", 8, (rows, width))
    else:
        records = np.memmap(path, [("length", "<u4"), ("values", kind, (width,))], "r")
        if (records["length"] != width).any():
            raise TableError("its vectors are not of one length; make them equal")
        vectors = records["values"]
    return Frame(
        [matrix_field("vectors", vectors if vectors.size >= HUGE_VALUES else np.array(vectors))]
    )
