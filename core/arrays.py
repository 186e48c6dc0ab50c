"""Array types, and row-wise helpers that keep memory flat on large inputs."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .progress import SILENT, Progress

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
ByteArray = NDArray[np.uint8]

T = TypeVar("T")

BLOCK_VALUES = 2_000_000
SPILL_VALUES = 2_000_000
HUGE_VALUES = 64_000_000  # from here on a matrix is never copied into memory


def blocks(rows: int, width: int, progress: Progress = SILENT) -> Iterator[slice]:
    """Yield slices that cover `rows` rows of `width` values, a few megabytes at a time."""
    step = max(1, BLOCK_VALUES // max(width, 1))
    for start in progress.over(range(0, rows, step)):
        yield slice(start, min(start + step, rows))


def sample_rows(count: int, limit: int, seed: int = 0) -> IntArray:
    """Return at most `limit` of `count` row numbers, drawn at random, in ascending order."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, limit, replace=False))


def read_only(value: T) -> T:
    """Forbid writing to an array, or to any array in a dataclass or a tuple."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif is_dataclass(value):
        for field in fields(value):
            read_only(getattr(value, field.name))
    elif isinstance(value, tuple) and value and is_dataclass(value[0]):
        for part in value:
            read_only(part)
    return value


def stack_rows(
    parts: Iterable[FloatArray], shape: tuple[int, int], dtype: DTypeLike = np.float32
) -> FloatArray:
    """Join blocks of rows. A large result is mapped from a temporary file."""
    if shape[0] * shape[1] <= SPILL_VALUES:
        return np.vstack(list(parts), dtype=dtype)
    with tempfile.TemporaryFile() as file:
        for part in parts:
            file.write(np.ascontiguousarray(part, dtype=dtype).data)
        file.flush()
        return np.asarray(np.memmap(file, dtype, "r", shape=shape))


def mapping_of(array: Any) -> np.memmap | None:
    """Return the memory map behind `array`, if any. A temporary one has no `filename`."""
    while array is not None and not isinstance(array, np.memmap):
        array = getattr(array, "base", None)
    return array


def map_rows(
    function: Callable[[FloatArray], FloatArray],
    vectors: FloatArray,
    progress: Progress = SILENT,
    *,
    working_width: int = 0,
) -> FloatArray:
    """Apply a row-wise `function` block by block. It may use `working_width` values a row."""
    rows = blocks(len(vectors), max(vectors.shape[1], working_width), progress)
    first = function(vectors[:1])
    parts = (function(vectors[block]) for block in rows)
    return stack_rows(parts, (len(vectors), first.shape[1]), first.dtype)


def unit_rows(vectors: FloatArray) -> FloatArray:
    """Return the rows scaled to length 1; a row of zeros stays as it is."""
    squares = np.einsum("...i,...i->...", vectors, vectors)[..., None]
    if not squares.size or 1e-30 < squares.min() <= squares.max() < 1e30:
        return vectors / np.sqrt(squares)
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64))[..., None]
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(vectors.dtype)
