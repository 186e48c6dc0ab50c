"""Writing rows of vectors as .npz, .csv or Parquet, a part at a time."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import ShapescopeError
from ..files import replacing
from ..media.text.reading import Text
from ..tables.writing import write_csv

PARQUET = ".parquet"
_MOST_PADDED_CHARACTERS = 2**27  # NumPy pads all texts to the longest, at 4 bytes a character


class Passage(NamedTuple):
    """The characters `start` to `end` of a document. Its `text` is None if that is out of reach."""

    start: int | None
    end: int | None
    page: int | None
    text: str | None

    @classmethod
    def of(cls, document: Text, start: int, end: int) -> "Passage":
        end = min(end, len(document.text))
        return cls(start, end, document.page_at(start), document.text[start:end])


class Rows(NamedTuple):
    """Some rows of a table. If they are `passages`, their `ids` are those of their documents."""

    ids: Sequence[str]
    vectors: np.ndarray
    passages: Sequence[Passage] = ()


def check_vector_file(path: Path) -> None:
    if path.suffix.lower() not in (".npz", ".csv", PARQUET):
        raise ShapescopeError(
            f"{path}: this format cannot be written; end the name in .npz, .csv or .parquet."
        )


def write_rows(path: Path, parts: Iterable[Rows], columns: Sequence[str]) -> list[str]:
    """Write one part or more to `path`, and return notes on what its format could not hold."""
    check_vector_file(path)
    rest = iter(parts)
    first = next(rest)
    if path.suffix.lower() == ".npz":
        return _write_npz(path, first, rest, columns)
    if path.suffix.lower() == PARQUET:
        _write_parquet(path, first, rest)
    else:
        headers = ["id", *(Passage._fields if first.passages else ()), *columns]
        write_csv(path, headers, (row for part in chain([first], rest) for row in _cells(part)))
    return []


def _cells(part: Rows) -> Iterator[list[object]]:
    passages: Iterable[Sequence[object]] = part.passages or repeat(())
    for name, passage, vector in zip(part.ids, passages, part.vectors):
        yield [name, *passage, *vector]


def _write_parquet(path: Path, first: Rows, rest: Iterator[Rows]) -> None:
    from pyarrow import parquet

    table = _arrow_table(first)
    with (
        replacing(path) as file,
        parquet.ParquetWriter(file, table.schema, use_dictionary=False) as writer,
    ):
        writer.write_table(table)
        for part in rest:
            writer.write_table(_arrow_table(part).cast(table.schema))


def _arrow_table(part: Rows) -> Any:
    import pyarrow

    def strings(values: Iterable[str | None]) -> Any:  # a file's name may not be valid Unicode
        encoded = [each and each.encode(errors="replace") for each in values]
        return pyarrow.array(encoded, pyarrow.string())

    columns = {"id": strings(part.ids)}
    if part.passages:
        *numbers, texts = zip(*part.passages)
        for name, values in zip(Passage._fields, numbers):
            columns[name] = pyarrow.array(values, pyarrow.int64())
        columns["text"] = strings(texts)
    width = part.vectors.shape[1]
    columns["vector"] = pyarrow.FixedSizeListArray.from_arrays(part.vectors.ravel(), width)
    return pyarrow.table(columns)


def _write_npz(path: Path, first: Rows, rest: Iterator[Rows], columns: Sequence[str]) -> list[str]:
    ids = []
    passages: list[Passage] = []

    def vectors_of(part: Rows) -> np.ndarray:
        ids.append(np.array(part.ids))
        passages.extend(part.passages)
        return part.vectors

    vectors = _joined(map(vectors_of, chain([first], rest)))
    arrays: dict[str, Any] = {
        "ids": np.concatenate(ids),
        "vectors": vectors,
        "components": np.array(columns),
        **_passage_arrays(passages),
    }
    with replacing(path) as file:
        np.savez(file, **arrays)
    if passages and "texts" not in arrays:
        return ["The texts are too long for a .npz file, and are left out; Parquet holds them."]
    return []


def _joined(parts: Iterator[np.ndarray]) -> np.ndarray:
    """Return one part as it is, and several as an array that is mapped from a temporary file."""
    first, second = next(parts), next(parts, None)
    if second is None:
        return first
    with tempfile.TemporaryFile() as file:
        for part in chain([first, second], parts):
            file.write(np.ascontiguousarray(part, first.dtype).data)
        file.flush()
        return np.memmap(file, first.dtype, "r").reshape(-1, first.shape[1])


def _passage_arrays(passages: Sequence[Passage]) -> dict[str, np.ndarray]:
    """A number that is not known is -1."""
    if not passages:
        return {}
    *numbers, texts = zip(*passages)
    arrays = {
        f"{name}s": np.array([-1 if value is None else value for value in values], np.int64)
        for name, values in zip(Passage._fields, numbers)
    }
    known = [text or "" for text in texts]
    if len(known) * max(map(len, known)) <= _MOST_PADDED_CHARACTERS:
        arrays["texts"] = np.array(known)
    return arrays
