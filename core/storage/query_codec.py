"""Queries as JSON values. The keys here are the file format; one that is empty is left out."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import StudyError
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from .arrays import ArrayStore
from .codec import Entry
from .places import Places


def write_query(query: Query, store: ArrayStore, places: Places) -> Entry:
    file = query.file
    entry = {
        "item": query.item,
        "file": isinstance(file, Path) and places.write(file),
        "bytes": isinstance(file, bytes) and store.write(np.frombuffer(file, np.uint8)),
        "vector": query.vector,
        "space": query.space,
        "text": query.text,
        "good": sorted(query.good),
        "bad": sorted(query.bad),
        "same_size": query.same_size,
        "origin": query.origin,
        "change": query.change,
        "part": query.part,
        "any_scale": query.any_scale,
        "strokes": query.strokes,
        "copy": query.copy and store.write(np.frombuffer(query.copy, np.uint8)),
    }
    return {key: value for key, value in entry.items() if value}


def read_query(entry: Entry, store: ArrayStore, places: Places) -> Query:
    file: Path | bytes | None = places.read(entry["file"]) if "file" in entry else None
    if "bytes" in entry:
        try:
            file = store.read(entry["bytes"]).tobytes()
        except StudyError:  # one lost picture must not keep the study from opening
            file = b"\0"
    copy = b""
    if "copy" in entry:
        with suppress(StudyError):  # the file itself may still be there
            copy = store.read(entry["copy"]).tobytes()
    strokes = entry.get("strokes", ())
    return Query(
        item=str(entry.get("item", "")),
        file=file,
        vector=tuple(map(float, entry.get("vector", ()))),
        space=str(entry.get("space", "")),
        text=str(entry.get("text", "")),
        good=frozenset(map(str, entry.get("good", ()))),
        bad=frozenset(map(str, entry.get("bad", ()))),
        same_size=bool(entry.get("same_size")),
        origin=str(entry.get("origin", "")),
        change=str(entry.get("change", "")),
        part=bool(entry.get("part")),
        any_scale=bool(entry.get("any_scale")),
        strokes=tuple(tuple((int(x), int(y)) for x, y in stroke) for stroke in strokes),
        copy=copy,
    )


def write_query_set(asked: QuerySet, store: ArrayStore, places: Places) -> Entry:
    return {
        "name": asked.name,
        "queries": {name: write_query(each, store, places) for name, each in asked.queries.items()},
        "answers": {name: dict(each) for name, each in asked.answers.items()},
        "sources": [places.write(path) for path in asked.sources],
        "marked": sorted(asked.marked),
        "vectors": {key: store.write(each) for key, each in asked.vectors.items()},
    }


def read_query_set(entry: Entry, store: ArrayStore, places: Places) -> QuerySet:
    vectors = {}
    for key, name in entry["vectors"].items():
        with suppress(
            StudyError
        ):  # they are described again, or their space says that it lacks them
            vectors[str(key)] = store.read(name)
    return QuerySet(
        name=str(entry["name"]),
        queries={name: read_query(each, store, places) for name, each in entry["queries"].items()},
        answers={
            name: {item: float(grade) for item, grade in each.items()}
            for name, each in entry["answers"].items()
        },
        marked=frozenset(map(str, entry["marked"])),
        vectors=vectors,
        sources=tuple(map(places.read, entry.get("sources", ()))),
    )
