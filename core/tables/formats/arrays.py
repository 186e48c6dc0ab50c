"""Files of plain arrays (NumPy, SciPy sparse and safetensors), whole or in parts."""

import io
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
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
from ..columns.names import plain
from ..frame import MAX_VALUES, PART_BYTES, Frame, check_size, checked_count, dense
from .array_roles import COMPONENT_NAMES, frame_of_arrays


def read_npy(path: Path, options: TableOptions, progress: Progress) -> Frame:
    with path.open("rb") as file:
        huge = _check_header(file, path.stat().st_size) >= HUGE_VALUES
    return frame_of_arrays(
        {"vectors": np.load(path, "r" if huge else None, allow_pickle=False)}, options
    )


def read_npz(path: Path, options: TableOptions, progress: Progress) -> Frame:
    with zipfile.ZipFile(path) as archive:
        entries = progress.over(archive.infolist())
        arrays = {e.filename.removesuffix(".npy"): _member(path, archive, e) for e in entries}
    if not {"format", "shape", "data"} <= arrays.keys():
        return frame_of_arrays(arrays, options)
    from scipy import sparse

    check_size(*map(int, arrays["shape"]))
    return frame_of_arrays({"vectors": dense(sparse.load_npz(path))}, options)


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
        names = [name for name in arrays if plain(name) in COMPONENT_NAMES]
        if not rows or any(a.shape[:1] != (rows,) for n, a in arrays.items() if n not in names):
            yield reader(path, options, progress)  # the arrays do not all have one row per item
            return
        step = max(2, PART_BYTES // sum(each.shape[1] * each.dtype.itemsize for each in matrices))
        starts = [*range(0, max(rows - 1, 1), step), rows]  # a lone last row would lose an axis
        for start, end in progress.over(list(pairwise(starts))):
            part = {n: np.array(a[()] if n in names else a[start:end]) for n, a in arrays.items()}
            yield frame_of_arrays(part, options)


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
    return checked_count(_header(file, min(size, 8 * MAX_VALUES))[0])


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
        checked_count(shape)
        raise TableError("it is cut off; copy or save it again")
    return shape, fortran, kind


def read_safetensors(path: Path, options: TableOptions, progress: Progress) -> Frame:
    import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        names = file.keys()
        for name in names:
            checked_count(tuple(file.get_slice(name).get_shape()))
        arrays = {name: file.get_tensor(name) for name in names}
    arrays = {n: a.astype(np.float32) if a.dtype.kind == "V" else a for n, a in arrays.items()}
    return frame_of_arrays(arrays, options)
