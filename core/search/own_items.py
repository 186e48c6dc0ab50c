"""Queries of a set that are items of the collection too. Such a query does not find itself."""

import filecmp
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..arrays import IntArray
from ..errors import ShapescopeError
from ..media.medium import Source
from ..model.collection import Collection
from ..model.queries.query_set import QuerySet
from ..model.study import Study
from .engine import NO_RESULT, Results


def own_rows(study: Study, asked: QuerySet) -> IntArray:
    """Return the row of the item that each query is, or `NO_RESULT`.

    An item that is given as its own query's answer is meant to be found, and so is not named.
    """
    collection, rows = study.collection, np.full(len(asked), NO_RESULT)
    for place, name in enumerate(asked.ids if asked.name else ()):
        item = _id_in_folder(collection, asked.files.get(name)) or name
        found = collection.index.find(item, longer=False)
        if len(found) != 1 or collection.ids[found[0]] != item:
            continue
        if asked.answers.get(name, {}).get(item, 0) <= 0 and _is_item(
            study, asked, place, found[0]
        ):
            rows[place] = found[0]
    return rows


def _id_in_folder(collection: Collection, file: Source | None) -> str:
    if isinstance(file, Path) and collection.folder and file.is_relative_to(collection.folder):
        return file.relative_to(collection.folder).as_posix()
    return ""


def _is_item(study: Study, asked: QuerySet, place: int, row: int) -> bool:
    """Whether a query is the item of the same id, as BEIR takes it to be.

    File names and numbers often coincide by chance, so with those the content has to agree.
    """
    collection, name = study.collection, asked.ids[place]
    query = asked.queries[name]
    with suppress(OSError, ShapescopeError):
        if file := asked.files.get(name):
            folder = collection.folder
            if not (folder and isinstance(file, Path)):
                return False
            return filecmp.cmp(file, folder / collection.ids[row], shallow=False)
        if not name.isdecimal():
            return True
        if query.text and collection.shows_texts:
            return " ".join(query.text.split()) in " ".join(collection.load(row).text.split())
        for space in (each for each in study.originals if each.name in asked.vectors):
            stored = space.vectors[space.places(np.array([row]))[0]]
            if np.allclose(asked.vectors[space.name][place], stored, rtol=1e-3, atol=1e-5):
                return True
    return False


def without_own(found: Results, own: IntArray, k: int | None) -> Results:
    """Return the first `k` results that are not the query's `own` row."""
    is_own = found.rows == own[:, None]
    order = np.argsort(is_own, axis=1, kind="stable")[:, :k]
    rows = np.take_along_axis(np.where(is_own, NO_RESULT, found.rows), order, axis=1)
    distances = np.take_along_axis(np.where(is_own, np.inf, found.distances), order, axis=1)
    return Results(rows, distances)
