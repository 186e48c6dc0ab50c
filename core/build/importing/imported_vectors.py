"""Ordering a table's vectors, choosing their metric, and noting suspect values."""

from collections.abc import Iterator

import numpy as np

from ...algorithms.distances.metric import Metric, fit_metric
from ...algorithms.distances.outliers import outlier_rows, zero_rows
from ...algorithms.distances.pairwise import HAMMING
from ...arrays import IntArray, blocks, stack_rows
from ...errors import TableError
from ...model.columns import MISSING
from ...model.space import Space
from ...tables.columns.bits import are_bits
from ...tables.table import FeatureTable
from ...wording import counted, listed


def in_item_order(table: FeatureTable, rows: IntArray) -> tuple[IntArray, np.ndarray]:
    """Return those of the items `rows` that have a complete vector, sorted, and the vectors."""
    kept = np.flatnonzero((rows != MISSING) & table.complete_rows())
    if not len(kept):
        raise TableError(f"{table.path}: no complete row belongs to the study; check its ids.")
    kept = kept[np.argsort(rows[kept])]
    if np.array_equal(kept, np.arange(len(rows))):
        return rows[kept], table.vectors
    shape = len(kept), table.vectors.shape[1]
    parts = (table.vectors[kept[block]] for block in blocks(*shape))
    return rows[kept], stack_rows(parts, shape, table.vectors.dtype)


def with_metric(
    table: FeatureTable,
    vectors: np.ndarray,
    name: str | None,
    scale: str | None,
    before: Metric | None,
    notes: list[str],
) -> tuple[np.ndarray, Metric]:
    """Return the table's `vectors`, packed if they are bits, and the metric to measure them by.

    Its `name` and `scale` are as given, or else as `before`, or else chosen from the values.
    """
    if before and before.name == HAMMING:
        before = None  # bits are recognised anew
    chosen = before or name not in (None, HAMMING) or scale
    if not chosen and all(each == f"byte {n}" for n, each in enumerate(table.components, 1)):
        raise TableError(
            f"{table.path}: it holds the bytes of codes, whose differences are no distances; "
            "import the space that they were shrunk from, or choose a metric."
        )
    if not chosen and are_bits(table.components) and np.isin(vectors, (0, 1)).all():
        vectors = np.packbits(vectors > 0, axis=1)
        metric = Metric(HAMMING)
    elif before:
        metric = fit_metric(vectors, name or before.name, scale or before.scaling)
    else:
        metric = fit_metric(vectors, name, scale)
    why = ", as before" if before else ", chosen from the values"
    notes.append(f"Measured by {metric.describe()}{'' if name or scale else why}.")
    return vectors, metric


def value_notes(space: Space, ids: list[str]) -> Iterator[str]:
    """Yield notes on the items with outlying values, with only zeros, or without a vector."""
    if space.metric.limits is not None:
        wild = space.rows[outlier_rows(space.vectors)]
        yield (
            f"Values far beyond all others, perhaps error codes, in {counted(len(wild), 'row')}: "
            f"{listed(ids[row] for row in wild)}. They are kept, and clipped wherever they would "
            "disturb other items."
        )
    is_plain = space.dimensions > 1 and not space.is_coded
    if is_plain and len(zeros := space.rows[zero_rows(space.vectors)]):
        yield f"Only zeros in {counted(len(zeros), 'row')}: {listed(ids[row] for row in zeros)}."
    if len(space.rows) < len(ids):
        lacking = [ids[row] for row in np.setdiff1d(np.arange(len(ids)), space.rows)]
        yield f"No vector for {counted(len(lacking), 'item')}: {listed(lacking)}."
