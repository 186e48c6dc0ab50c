"""A collection as JSON values. The keys here are the file format: see the docs."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import get_args

import numpy as np

from ..decoding import checked_encoding
from ..errors import StudyError
from ..media.intensity import ValueRange
from ..media.mesh.mesh import Direction, direction_of
from ..media.mesh.size import Size
from ..media.registry import MEDIA
from ..model.collection import Collection, ItemFile, ItemTable, LabelSource, Skipped
from ..model.columns import NUMERIC, Column, Kind
from .arrays import ArrayStore
from .codec import Codec, Entry
from .places import Places

_MOST_FOLDERS = 16


def write_collection(
    collection: Collection, codec: Codec, store: ArrayStore, places: Places
) -> Entry:
    return {
        "medium": collection.medium and collection.medium.name,
        "folder": collection.folder and places.write(collection.folder),
        "table": collection.table and codec.unstructure(collection.table),
        "encoding": collection.encoding,
        "synthetic": collection.synthetic,
        "labels": collection.labels,
        "guesses_labels": collection.guesses_labels,
        "label_sources": codec.unstructure(collection.label_sources, tuple[LabelSource, ...]),
        "skipped": [[entry.id, entry.cause] for entry in collection.skipped],
        "ids": collection.ids,
        "former_ids": dict(collection.former_ids),
        "files": {name: [f.digest, f.stamp, f.gone] for name, f in collection.files.items()},
        "sizes": {name: _write_size(f.size) for name, f in collection.files.items() if f.size},
        "spans": {name: list(f.span) for name, f in collection.files.items() if f.span},
        "ups": dict(collection.ups),
        "built_ups": {name: f.up for name, f in collection.files.items() if f.up},
        "columns": [_write_column(column, store, places) for column in collection.columns],
    }


def read_collection(entry: Entry, codec: Codec, store: ArrayStore, places: Places) -> Collection:
    ids = list(map(str, entry["ids"]))
    known = set(ids if entry["former_ids"] else ())
    sizes = {name: _read_size(*values) for name, values in entry.get("sizes", {}).items()}
    spans = {
        name: ValueRange(str(kind), float(low), float(high))
        for name, (kind, low, high) in entry.get("spans", {}).items()
    }
    built_ups = _read_ups(entry.get("built_ups", {}))
    collection = Collection(
        ids=ids,
        columns=tuple(_read_column(each, len(ids), store, places) for each in entry["columns"]),
        labels=entry["labels"] and str(entry["labels"]),
        medium=entry["medium"] and MEDIA[entry["medium"]],
        table=entry["table"] and codec.structure(entry["table"], ItemTable),
        files={
            name: ItemFile(
                str(digest),
                str(stamp),
                bool(gone),
                sizes.get(name),
                spans.get(name),
                built_ups.get(name),
            )
            for name, (digest, stamp, gone) in entry["files"].items()
        },
        former_ids={old: new for old, new in entry["former_ids"].items() if new in known},
        skipped=tuple(Skipped(str(name), str(cause)) for name, cause in entry["skipped"]),
        label_sources=codec.structure(entry["label_sources"], tuple[LabelSource, ...]),
        guesses_labels=bool(entry["guesses_labels"]),
        encoding=entry.get("encoding") and checked_encoding(entry["encoding"]),
        synthetic=bool(entry["synthetic"]),
        ups=_read_ups(entry.get("ups", {})),
    )
    folder = entry["folder"] and places.read(entry["folder"], collection.is_in)
    return replace(collection, folder=folder)


def _read_ups(entry: Entry) -> dict[str, Direction | None]:
    return {place: None if up is None else direction_of(up) for place, up in entry.items()}


def _write_size(size: Size) -> list[object]:
    extents = [size.size_x, size.size_y, size.size_z]
    return [extents, size.span, size.area, size.volume, size.faces, size.unit]


def _read_size(
    extents: list[float], span: float, area: float, volume: float | None, faces: int, unit: str
) -> Size:
    x, y, z = map(float, extents)
    return Size(x, y, z, float(span), float(area), volume and float(volume), int(faces), str(unit))


def _write_column(column: Column, store: ArrayStore, places: Places) -> Entry:
    source = column.source and places.write(column.source)
    entry: Entry = {"name": column.name, "kind": column.kind, "source": source}
    if column.shared_with is not None:
        entry["shared_with"] = [places.write(path) for path in column.shared_with]
    values = column.values.tolist()
    if column.kind == "image":
        joined = np.frombuffer(b"".join(each or b"" for each in values), np.uint8)
        return entry | {"bytes": store.write(joined), "values": [len(each) for each in values]}
    if column.kind == "path":
        folders, values = _split_paths(values)
        return entry | {"folders": [places.write(folder) for folder in folders], "values": values}
    if column.kind in NUMERIC:
        values = [value if np.isfinite(value) else None for value in values]
    return entry | {"values": values}


def _split_paths(paths: list[str]) -> tuple[list[Path], list[tuple[int, str] | None]]:
    """Return the folders that hold `paths`, and each path as a folder's number and the rest."""
    parts = [os.path.split(path) for path in paths]
    folders = {up for up, name in parts if name}
    if len(folders) > _MOST_FOLDERS:  # each is a place, which is looked up whenever the study opens
        with suppress(ValueError):  # on several drives
            top = os.path.commonpath(list(folders))
            parts = [(top, path[len(top) :].lstrip(os.sep).replace(os.sep, "/")) for path in paths]
    numbers: dict[str, int] = {}
    values = [(numbers.setdefault(up, len(numbers)), name) if name else None for up, name in parts]
    return [Path(folder) for folder in numbers], values


def _read_column(entry: Entry, size: int, store: ArrayStore, places: Places) -> Column:
    kind, values = entry["kind"], entry["values"]
    if kind not in get_args(Kind):
        raise ValueError("unknown kind of column")
    if kind == "image":
        try:
            joined = store.read(entry["bytes"])
            values = [joined[a:b].tobytes() for a, b in pairwise(np.cumsum([0, *values]).tolist())]
        except StudyError:  # only previews are lost, and importing the table again restores them
            values = [""] * size
    elif kind == "path":
        folders = [places.read(folder) for folder in entry["folders"]]
        values = [f"{folders[v[0]]}/{v[1]}".replace("/", os.sep) if v else "" for v in values]
    elif kind == "text":
        values = list(map(str, values))
    source = entry["source"] and places.read(entry["source"])
    shared_with = tuple(map(places.read, entry["shared_with"])) if "shared_with" in entry else None
    return replace(Column.of(str(entry["name"]), kind, values, source), shared_with=shared_with)
