"""Keeping a choice of items as a column."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...arrays import IntArray
from ...errors import ShapescopeError
from ...model.columns import Column
from ...model.study import Study


def with_tag(study: Study, rows: IntArray, name: str, *, adding: bool = True) -> Study:
    """Return the study with `rows` tagged. With `adding`, the items that had the tag keep it."""
    collection = study.collection
    name = name.strip()
    if not name or name.lower() == "id" or set(name) & set("\"'`"):
        raise ShapescopeError("Give the tag a name other than id, without quotes.")
    earlier = collection.find_column(name)
    flags = np.zeros(len(collection))
    if earlier and not earlier.is_tag:
        raise ShapescopeError(f"The column '{earlier.name}' holds other values; use another name.")
    if earlier and adding:
        flags[earlier.values == 1] = 1
    flags[rows] = 1
    column = Column.of(earlier.name if earlier else name, "flag", flags)
    return replace(study, collection=collection.with_column(column))


def tag(study: Study, items: Iterable[str], name: str) -> Study:
    """Return `study` with the `items` of those ids flagged in the column called `name`."""
    return with_tag(study, study.collection.rows(items), name)
