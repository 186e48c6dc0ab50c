"""Files of named arrays: NumPy, SciPy sparse, HDF5, MATLAB and safetensors."""

import io
import re
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import HUGE_VALUES
from ...errors import TableError
from ...model.table_options import TableOptions
from ...progress import Progress
from ...wording import Note, listed
from ..columns.cells import text
from ..columns.names import id_rank, is_label_name, plain
from ..frame import MAX_VALUES, PART_BYTES, Field, Frame, check_size, matrix_field, objects
from .anndata import is_anndata, read_anndata
from .groups import frame_by_item

Arrays = dict[str, np.ndarray]
_COMPONENT_NAMES = ("components", "feature names", "columns")
# As scikit-learn and MATLAB's data sets call them.
_LABEL_NAMES = ("y", "gnd", "gt", "truth", "truelabel", "truelabels", "true label", "groundtruth")
_POINT_WIDTHS = (3, 4, 6, 7, 9)  # a position, perhaps with an intensity, a normal or a colour
_FEWEST_POINTS = 16
_FEWEST_CLOUDS = 5  # fewer matrices that are all so narrow may be spaces of the same items
_MOST_VIEWS = 50  # a cell array with more matrices has one for each item


def read_npy(path: Path, options: TableOptions, progress: Progress) -> Frame:
    with path.open("rb") as file:
        huge = _check_header(file, path.stat().st_size) >= HUGE_VALUES
    return _frame({"vectors": np.load(path, "r" if huge else None, allow_pickle=False)}, options)


def read_npz(path: Path, options: TableOptions, progress: Progress) -> Frame:
    with zipfile.ZipFile(path) as archive:
        entries = progress.over(archive.infolist())
        arrays = {e.filename.removesuffix(".npy"): _member(path, archive, e) for e in entries}
    if not {"format", "shape", "data"} <= arrays.keys():
        return _frame(arrays, options)
    from scipy import sparse

    check_size(*map(int, arrays["shape"]))
    return _frame({"vectors": _dense(sparse.load_npz(path))}, options)


def _member(path: Path, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(entry) as file:
        if _check_header(file, entry.file_size) >= HUGE_VALUES:
            return _unpacked(archive, entry)
        if entry.compress_type == zipfile.ZIP_STORED:
            return _stored_member(path, entry)
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    """Unpack an array into a temporary file, and return it memory-mapped."""
    with archive.open(entry) as source, tempfile.TemporaryFile() as copy:
        shape, fortran, kind = _header(source, entry.file_size)
        shutil.copyfileobj(source, copy, 2**22)
        copy.flush()
        return np.asarray(np.memmap(copy, kind, "r", shape=shape, order="F" if fortran else "C"))


def array_parts(
    path: Path, reader: Callable[..., Frame], options: TableOptions, progress: Progress
) -> Iterator[Frame]:
    """Yield the rows of a NumPy or HDF5 file in parts. `reader` would read it whole."""
    with ExitStack() as open_files:
        arrays = _lazy_arrays(path, reader, open_files)
        matrices = [each for each in arrays.values() if len(each.shape) == 2]
        rows = max((each.shape[0] for each in matrices), default=0)
        names = [name for name in arrays if plain(name) in _COMPONENT_NAMES]
        if not rows or any(a.shape[:1] != (rows,) for n, a in arrays.items() if n not in names):
            yield reader(path, options, progress)  # the arrays do not all have one row per item
            return
        step = max(2, PART_BYTES // sum(each.shape[1] * each.dtype.itemsize for each in matrices))
        starts = [*range(0, max(rows - 1, 1), step), rows]  # a lone last row would lose an axis
        for start, end in progress.over(list(pairwise(starts))):
            part = {n: np.array(a[()] if n in names else a[start:end]) for n, a in arrays.items()}
            yield _frame(part, options)


def _lazy_arrays(path: Path, reader: Callable[..., Frame], open_files: ExitStack) -> dict[str, Any]:
    """Return the file's arrays unloaded, or none if it holds more than plain arrays."""
    if reader is read_npy:
        with path.open("rb") as file:
            _header(file, path.stat().st_size)
        return {"vectors": np.load(path, "r", allow_pickle=False)}
    if reader is read_npz:
        archive = open_files.enter_context(zipfile.ZipFile(path))
        return {e.filename.removesuffix(".npy"): _unpacked(archive, e) for e in archive.infolist()}
    import h5py

    nodes = dict(open_files.enter_context(h5py.File(path, "r")))
    plain_arrays = all(
        isinstance(node, h5py.Dataset)
        and node.shape
        and not (node.attrs or node.external or node.is_virtual)
        and node.file.filename == str(path)
        for node in nodes.values()
    )
    return nodes if plain_arrays else {}


def _stored_member(path: Path, entry: zipfile.ZipInfo) -> np.ndarray:
    """Read an uncompressed array, while another thread verifies its checksum, which is slower."""
    with path.open("rb") as file, ThreadPoolExecutor(1, "shapescope-checksum") as helper:
        file.seek(entry.header_offset + 26)  # the lengths of the name and the extra field
        start = file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)
        content = np.memmap(path, np.uint8, "r", start, entry.file_size)
        checksum = helper.submit(zlib.crc32, content.data)
        array = np.lib.format.read_array(file, allow_pickle=False)
        if checksum.result() != entry.CRC:
            raise zipfile.BadZipFile(f"bad checksum for {entry.filename}")
    return array


def _check_header(file: Any, size: int) -> int:
    """Return the number of values that the header declares, or raise if it is over the limits."""
    return _checked_count(_header(file, min(size, 8 * MAX_VALUES))[0])


def _header(file: Any, size: int) -> tuple[tuple[int, ...], bool, np.dtype]:
    formats = np.lib.format
    old = formats.read_magic(file) == (1, 0)
    read_header = formats.read_array_header_1_0 if old else formats.read_array_header_2_0
    shape, fortran, kind = read_header(file)
    if kind.hasobject:
        raise TableError(
            "it holds pickled objects, which are never loaded; save numbers and text as plain "
            "arrays, for ids with ids.astype(str)"
        )
    if np.prod(shape, dtype=object) * kind.itemsize > size:
        _checked_count(shape)
        raise TableError("it is cut off; copy or save it again")
    return shape, fortran, kind


def _checked_count(shape: tuple[int, ...]) -> int:
    count = int(np.prod(shape, dtype=object))
    rows = shape[0] if len(shape) > 1 else 1
    if len(shape) > 1 or count > MAX_VALUES:
        check_size(rows, count // max(rows, 1))
    return count


def _dense(matrix: Any) -> np.ndarray:
    check_size(*matrix.shape)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # its indices come from the file
    return np.asarray(matrix.toarray())


def read_safetensors(path: Path, options: TableOptions, progress: Progress) -> Frame:
    import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        names = file.keys()
        for name in names:
            _checked_count(tuple(file.get_slice(name).get_shape()))
        arrays = {name: file.get_tensor(name) for name in names}
    arrays = {n: a.astype(np.float32) if a.dtype.kind == "V" else a for n, a in arrays.items()}
    return _frame(arrays, options)


def read_matlab(path: Path, options: TableOptions, progress: Progress) -> Frame:
    from scipy import io as scipy_io
    from scipy import sparse

    for _, shape, _ in scipy_io.whosmat(path):
        _checked_count(shape)
    loaded = progress.wait_for(lambda: scipy_io.loadmat(path, simplify_cells=True, spmatrix=False))
    arrays: Arrays = {}
    notes: list[str] = []

    def as_array(value: Any) -> np.ndarray:
        return _dense(value) if sparse.issparse(value) else np.asarray(value)

    def collect(prefix: str, values: dict[str, Any]) -> None:
        for name, value in values.items():
            if isinstance(value, dict):
                collect(f"{prefix}{name}.", value)
            elif name.startswith("__"):
                continue
            elif (array := as_array(value)).dtype.hasobject and array.size:
                cells = [as_array(cell) for cell in array.ravel("F")]
                arrays.update(_cell_arrays(prefix + name, cells, notes) or {prefix + name: array})
            else:
                arrays[prefix + name] = array

    collect("", loaded)
    return _frame(arrays, options, notes)


def _cell_arrays(name: str, cells: list[np.ndarray], notes: list[str]) -> Arrays:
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
            _checked_count(node.shape)
            cells = [_hdf5_array(node.file[each]) for each in np.ravel(node[()])]
            texts = (cell.astype("<u2").tobytes().decode("utf-16-le", "replace") for cell in cells)
            kinds = {text(node.file[each].attrs.get("MATLAB_class")) for each in np.ravel(node[()])}
            views = {} if kinds & {"char", ""} else _cell_arrays(name, cells, notes)
            arrays.update(views or {name: objects(texts)})
        elif node.shape is not None:
            arrays[name] = _hdf5_array(node)

    with h5py.File(path, "r") as file:
        file.visititems(check)
        if is_anndata(file):
            return read_anndata(file, options, progress)
        file.visititems(collect)
    return frame_by_item(attributes | arrays, options.sheet) or _frame(arrays, options, notes)


def _hdf5_array(node: Any) -> np.ndarray:
    if "MATLAB_sparse" in node.attrs:
        from scipy import sparse

        shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
        return _dense(sparse.csc_array(tuple(node[n][()] for n in ("data", "ir", "jc")), shape))
    _checked_count(node.shape)
    values = np.asarray(node[()])
    return values.T if "MATLAB_class" in node.attrs else values


def _frame(arrays: Arrays, options: TableOptions, notes: Iterable[str] = ()) -> Frame:
    """Return a field for each matrix and each 1-D array that has one row per item."""
    records = {len(each) for each in arrays.values() if each.dtype.names and each.ndim}
    plain_names = set(arrays)
    arrays = _flattened(arrays)
    numeric = {n: a for n, a in arrays.items() if a.dtype.kind in "fiub" and a.size}
    matrices = {n: a for n, a in numeric.items() if a.ndim == 2 and not _is_label(n)}
    if options.sheet:
        if options.sheet not in matrices:
            known = listed(matrices, 12)
            raise TableError(f"it has no matrix '{options.sheet}'; choose from {known}")
        matrices = {options.sheet: matrices[options.sheet]}
    else:
        matrices = _without_point_values(numeric, matrices)
    if not matrices:
        return _without_matrix(arrays)
    lists = {name: each for name, each in arrays.items() if each.ndim == 1}
    names = next((each for name, each in lists.items() if plain(name) in _COMPONENT_NAMES), None)
    lists = {name: each for name, each in lists.items() if each is not names}
    lengths = {len(a) for n, a in lists.items() if _is_label(n) or id_rank(_last(n)) is not None}
    notes = list(notes)
    # Where both axes are described, only an array of ids or labels says that the columns are items.
    described = records | {len(each) for each in lists.values() if each.dtype.kind in "OSU"}
    own = {name: each for name, each in lists.items() if name in plain_names and "/" not in name}
    stated = {len(a) for n, a in own.items() if _is_label(n) or id_rank(_last(n)) == 0}
    for name, matrix in matrices.items():
        rows_fit = len(matrix) in lengths or (len(matrix) in described and not stated)
        if matrix.shape[1] in lengths and not rows_fit:
            matrices[name] = matrix.T
            notes.append(f"'{name}' has one column per item, and was transposed.")
    rows = len(matrices["vectors"]) if "vectors" in matrices else _row_count(matrices, lengths)
    fields = []
    for name, array in (arrays | matrices).items():
        if name in matrices and len(array) == rows:
            field = matrix_field(name, array)
            if names is not None and len(names) == array.shape[1]:
                field = Field(name, array, components=list(map(text, names)))
            fields.append(field)
        elif name in lists and len(array) == rows:
            short_name = name if _last(name) in arrays else _last(name)
            fields.append(Field(short_name, array, "label" if _is_label(name) else None))
        elif name in lists and plain(name) in ("ids", "labels"):
            raise TableError(f"it has {len(array)} {name} for {rows} vectors; save one each")
        elif _are_images(array) and len(array) == rows:
            fields.append(Field(name, objects(map(_png, array), rows)))
        elif array is not names:
            notes.append(Note(f"Not used: the array '{name}' of shape {array.shape}."))
    return Frame(fields, notes=notes)


def _without_point_values(arrays: Arrays, matrices: Arrays) -> Arrays:
    """Return the matrices that do not describe the points of clouds. Raise if no other is left."""
    clouds = {name: shape for name, each in arrays.items() if (shape := _cloud_shape(each))}
    kept = {name: each for name, each in matrices.items() if each.shape not in clouds.values()}
    lone = [name for name, each in matrices.items() if _cloud_shape(each[None])]
    if len(lone) >= _FEWEST_CLOUDS and len({min(each.shape) for each in matrices.values()}) == 1:
        clouds, kept = {lone[0]: matrices[lone[0]].shape}, {}
    if clouds and not kept:
        choice = ". If one of its matrices holds those, choose it" if matrices else ""
        raise TableError(
            f"it seems to hold point clouds, as in '{next(iter(clouds))}', which are not read; "
            f"import one vector for each cloud{choice}",
            option="sheet" if matrices else "",
        )
    return kept


def _cloud_shape(array: np.ndarray) -> tuple[int, ...] | None:
    """Return the numbers of clouds and of their points, if the array looks like coordinates."""
    if array.ndim != 3 or array.dtype.kind != "f":
        return None
    width, points = sorted(array.shape[1:])
    return (len(array), points) if width in _POINT_WIDTHS and points >= _FEWEST_POINTS else None


def _flattened(arrays: Arrays) -> Arrays:
    """Return the arrays with records split into their fields, and axes of length 1 dropped.

    A field whose name another array has too is named after its record as well.
    """
    flat = {}
    uses = Counter(key for name, array in arrays.items() for key in array.dtype.names or [name])
    for name, array in arrays.items():
        parts = {key: array[key] for key in array.dtype.names or ()} or {name: array}
        for key, part in parts.items():
            is_matrix = part.ndim == 2 and (key == "vectors" or len(arrays) == 1)
            unique = f"{name}/{key}" if array.dtype.names and uses[key] > 1 else key
            flat[unique] = part if is_matrix or part.size < 2 else part.squeeze()
    return flat


def _last(name: str) -> str:
    return name.replace("/", ".").rpartition(".")[2]


def _is_label(name: str) -> bool:
    words = re.sub(r"\b(train|test|val|valid)\b", "", plain(_last(name))).strip()
    return is_label_name(words) or words in _LABEL_NAMES


def _row_count(matrices: Arrays, lengths: set[int]) -> int:
    counts = Counter(len(each) for each in matrices.values())
    named = [count for count in counts if count in lengths]
    if len(named or counts) > 1:
        shapes = (f"{name} {each.shape}" for name, each in matrices.items())
        raise TableError(
            f"its matrices differ in their rows ({listed(shapes)}); choose one", option="sheet"
        )
    return (named or list(counts))[0]


def _without_matrix(arrays: Arrays) -> Frame:
    lists = {name: each for name, each in arrays.items() if each.ndim == 1}
    if len(lists) < max(2, len(arrays)) or len({len(each) for each in lists.values()}) > 1:
        shapes = listed(f"{name} {each.shape}" for name, each in arrays.items()) or "none"
        raise TableError(f"it needs a two-dimensional array of numbers, and has {shapes}")
    if all(each.dtype.kind == "f" and id_rank(name) != 0 for name, each in lists.items()):
        vectors = matrix_field("vectors", np.array(list(lists.values())))
        note = "Each array's name was taken as an id, and the array as that item's vector."
        return Frame([Field("id", objects(lists), "id"), vectors], notes=[note])
    return Frame([Field(name, each) for name, each in lists.items()])


def _are_images(array: np.ndarray) -> bool:
    colour = array.ndim == 4 and array.shape[3] in (3, 4)
    return array.dtype == np.uint8 and (array.ndim == 3 or colour)


def _png(pixels: np.ndarray) -> bytes:
    from PIL import Image

    output = io.BytesIO()
    Image.fromarray(pixels).save(output, "png", compress_level=1)
    return output.getvalue()
