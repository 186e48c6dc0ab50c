"""Maps and scores, kept in the study's cache so that the next start need not compute them.

A result is found by a digest of its inputs and of the engine's code. It is a dataclass, saved as
JSON and arrays, so reading someone else's cache runs no code.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, Generic, TypeVar, get_origin
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from .errors import MALFORMED, ShapescopeError
from .files import replacing
from .memo import Memo

T = TypeVar("T")
_FOLDER = "results"
_MOST_BYTES = 2**28  # of a study's results; the oldest go first
_LARGEST = _MOST_BYTES // 8


def digest(value: object) -> str:
    """Return a hash of the content of arrays, dataclasses, containers and plain values."""
    hashed = hashlib.sha256()
    for part in _parts(value):
        hashed.update(part)
    return hashed.hexdigest()[:32]


def _parts(value: Any) -> Iterator[bytes | memoryview]:
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype.str}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        return
    if is_dataclass(value):
        value = [type(value).__name__, *(getattr(value, each.name) for each in fields(value))]
    elif isinstance(value, Mapping):
        value = list(value.items())
    elif isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, list | tuple | np.ndarray):
        yield b"[%d" % len(value)
        for each in value:
            yield from _parts(each)
    elif value is None or isinstance(value, str | bytes | int | float | np.generic | Path):
        yield f"{value!a},".encode()
    else:
        raise TypeError(f"A {type(value).__name__} has no digest.")


@cache
def code_digest() -> str:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


class KeptMemo(Generic[T]):
    """Results of one `kind`: so many in memory, and those of a saved study in its folder too."""

    def __init__(self, size: int, kind: type[T]) -> None:
        self._memo: Memo[T] = Memo(size)
        self._kind = kind

    def get(self, inputs: object, compute: Callable[[], T], studies: Iterable[Path] = ()) -> T:
        """Return the result for these `inputs`. A cache that fails only costs time."""
        key = digest(inputs)
        folders = [study / "cache" / _FOLDER for study in [*studies] if study.is_dir()]
        folders = [each for each in folders if not (each.is_symlink() or each.parent.is_symlink())]
        if not folders:
            return self._memo.get(key, compute)
        file = folders[-1] / f"{digest((code_digest(), self._kind.__name__, key))}.npz"

        def find() -> T:
            with suppress(OSError, EOFError, BadZipFile, *MALFORMED):
                return _read(file, self._kind)
            with suppress(OSError):
                file.unlink()
            return compute()

        result = self._memo.get(key, find)
        with suppress(OSError, ShapescopeError):
            if not file.exists():
                _write(file, result)
        return result


def discard_results(cache: Path) -> None:
    """Delete them all, as they may tell of items or spaces that the study has given up."""
    shutil.rmtree(cache / _FOLDER, ignore_errors=True)


def _is_array(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (np.ndarray, NDArray)


@cache
def _converter() -> Any:
    from cattrs import Converter

    converter = Converter(detailed_validation=False)
    converter.register_structure_hook_func(_is_array, lambda array, _: array)
    converter.register_unstructure_hook_func(_is_array, lambda array: array)
    return converter


def _read(file: Path, kind: type[T]) -> T:
    with np.load(BytesIO(file.read_bytes())) as arrays:
        plain = json.loads(
            arrays["values"].item(),
            object_hook=lambda entry: arrays[entry[""]] if entry.keys() == {""} else entry,
        )
    return _converter().structure(plain, kind)


def _write(file: Path, result: object) -> None:
    arrays: dict[str, Any] = {}

    def stored(value: np.ndarray | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        arrays[name := str(len(arrays))] = value
        return {"": name}

    values = json.dumps(_converter().unstructure(result), default=stored)
    if sum(each.nbytes for each in arrays.values()) > _LARGEST:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file, is_precious=False) as stream:
        np.savez(stream, values=values, allow_pickle=False, **arrays)
    room = _MOST_BYTES
    found = ((each.stat(), each) for each in file.parent.glob("*.npz"))
    for status, each in sorted(found, key=lambda entry: -entry[0].st_mtime):
        if (room := room - max(status.st_size, 2**19)) < 0:  # so there are at most 512 files
            each.unlink()
