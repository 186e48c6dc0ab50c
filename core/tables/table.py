"""A table whose columns have been sorted into vectors, ids, labels and metadata."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import BoolArray, FloatArray
from ..model.columns import Column
from ..model.table_options import TableOptions


class VectorColumn(NamedTuple):
    name: str | None
    vectors: FloatArray
    components: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """The `vectors` of the table at `path`, with their `ids` and the names of their `components`.

    A row that is not finite is left out. A file with several vector columns has the first here,
    named `column`, and the rest in `others`. `label` names the one of the `metadata` that holds the
    classes. It was read with `options`, which gave the columns their `roles`, as the `notes` tell.
    Its few numbers `may_be_metadata`, and `ids_count_rows` if the ids are only row numbers.
    """

    path: Path
    vectors: FloatArray
    components: tuple[str, ...]
    ids: list[str] | None = None
    metadata: tuple[Column, ...] = ()
    label: str | None = None
    column: str | None = None
    others: tuple[VectorColumn, ...] = ()
    ids_count_rows: bool = False
    may_be_metadata: bool = False
    roles: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    options: TableOptions = TableOptions()

    @property
    def labels(self) -> list[str] | None:
        return next((c.values.tolist() for c in self.metadata if c.name == self.label), None)

    @property
    def parts(self) -> list["FeatureTable"]:
        """One table for each of its spaces."""
        own = [VectorColumn(self.column, self.vectors, self.components)] if self.components else []
        return [
            replace(self, column=name, vectors=vectors, components=components, others=())
            for name, vectors, components in [*own, *self.others]
        ]

    def without_labels(self) -> "FeatureTable":
        kept = tuple(column for column in self.metadata if column.name != self.label)
        return replace(self, metadata=kept, label=None)

    def complete_rows(self) -> BoolArray:
        return complete_rows(self.vectors)


def complete_rows(vectors: FloatArray) -> BoolArray:
    """Return which rows are wholly finite. Row sums are tested first, since that is fastest."""
    with np.errstate(all="ignore"):
        complete = np.isfinite(vectors @ np.ones(vectors.shape[1], vectors.dtype))
    complete[~complete] = np.isfinite(vectors[~complete]).all(axis=1)  # the sum may have overflowed
    return np.asarray(complete)
