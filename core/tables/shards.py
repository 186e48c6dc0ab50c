"""The files into which one table was split, and joining their rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import TableError
from ..wording import counted, listed, natural_key
from .frame import Field, Frame, check_size, objects
from .table import FeatureTable

_OF_ALL = re.compile(r"[-_.]?\d+[-_]of[-_](\d+)(?:-[0-9a-f]{8,})?", re.IGNORECASE)
_PART = re.compile(
    r"[-_.]?(?<![a-z])(?:part|shard|chunk|batch)[-_.]?\d+(?:-[0-9a-f-]{8,}.*)?$|^\d{4,}$",
    re.IGNORECASE,
)


def table_name(path: Path) -> str:
    """Return the name that a table's shards share, as `train` of `train-00000-of-00003`."""
    stem = _PART.sub("", _OF_ALL.sub("", path.stem))
    stem = re.sub(r"[-_.]?\d+(?=\D*$)", "", stem) if stem == path.stem else stem
    return stem or path.resolve().parent.stem


def is_named_as_shard(path: Path) -> bool:
    """Return whether the name says so. A mere number, as in `layer_2`, does not."""
    return bool(_OF_ALL.search(path.stem) or _PART.search(path.stem))


def shard_key(path: Path) -> tuple[object, ...]:
    """Return a value that is equal for files that, by their names, may be one table."""
    return path.parent.resolve(), table_name(path), path.suffix, _stated_count(path)


def other_shards(path: Path) -> tuple[str, ...] | None:
    """Return the names of the other shards beside a file that is called `N-of-M`, if any."""
    if not _stated_count(path) or not path.is_file():
        return None
    key = shard_key(path)
    others = (each for each in path.parent.iterdir() if each.name != path.name)
    return tuple(sorted(each.name for each in others if shard_key(each) == key)) or None


def in_order(path: Path, others: Sequence[str]) -> list[Path]:
    return [path.parent / name for name in sorted({path.name, *others}, key=natural_key)]


def _stated_count(path: Path) -> int:
    found = _OF_ALL.search(path.stem)
    return int(found[1]) if found else 0


def shard_notes(paths: Sequence[Path]) -> list[str]:
    """Return a note on the shards that were read, unless the table is one whole file."""
    if len(paths) < (stated := _stated_count(paths[0])):
        return [f"Read only {len(paths):,} of the table's {counted(stated, 'shard')}."]
    if len(paths) > 1:
        return [f"Read {len(paths):,} shards as one table: {listed((p.name for p in paths), 3)}."]
    return []


def stacked(frames: Mapping[Path, Frame]) -> Frame:
    """Return the rows of all the frames, which must have the same columns."""
    filled = {path: frame for path, frame in frames.items() if len(frame)} or frames
    (first_path, first), *others = filled.items()
    if not others:
        return first
    for path, frame in others:
        if _columns(frame) != _columns(first):
            raise TableError(
                f"the shard {path.name} has other columns than {first_path.name}; give tables "
                "that differ one at a time"
            )
    width = sum(int(np.prod(field.values.shape[1:])) for field in first.fields)
    check_size(sum(map(len, filled.values())), width)
    columns = zip(*(sorted(f.fields, key=lambda field: field.name) for f in filled.values()))
    joined = {id(parts[0]): _joined(parts) for parts in columns}
    return replace(
        first,
        fields=[joined[id(field)] for field in first.fields],
        lines=None,
        marks=frozenset().union(*(frame.marks for frame in filled.values())),
        notes=list(dict.fromkeys(note for frame in filled.values() for note in frame.notes)),
    )


def _columns(frame: Frame) -> list[str]:
    return sorted(field.name for field in frame.fields)


def _joined(parts: Sequence[Field]) -> Field:
    """Where the shards' types differ, as when one has a missing value, cells stay as they are."""
    if len({(part.values.dtype.kind, part.values.shape[1:]) for part in parts}) == 1:
        return replace(parts[0], values=np.concatenate([part.values for part in parts]))
    return Field(parts[0].name, objects(c for p in parts for c in p.values.tolist()), parts[0].role)


def are_shards(tables: list[FeatureTable]) -> bool:
    """Return whether files with like names hold rows of one table, and not separate spaces.

    Stated ids decide. Without any, the names must say so.
    """
    if len(tables) < 2 or len({table.path.name for table in tables}) < len(tables):
        return False
    named = all(is_named_as_shard(table.path) for table in tables)
    if any(table.ids is None or table.ids_count_rows for table in tables):
        return named
    if not named and len({table.components for table in tables}) > 1:
        return False
    ids = [name for table in tables for name in table.ids or ()]
    # A few repeats are a fault of one table, which its reading names.
    return 4 * len(set(ids)) > 3 * len(ids)
