"""Passing a table through an exported recipe, a part at a time."""

import tempfile
from collections.abc import Iterator
from itertools import chain as joined
from pathlib import Path

import numpy as np

from ..arrays import FloatArray
from ..derive.recipe_files import Chain, read_recipe
from ..errors import ShapescopeError
from ..model.table_options import TableOptions
from ..progress import SILENT, Progress
from ..storage.outputs import check_output
from ..tables.streaming import read_parts
from ..tables.table import FeatureTable
from .exporting import check_vector_file, write_vectors
from .tables import write_csv

_MOST_NOTES = 40


def apply(
    recipe: str | Path,
    table: str | Path,
    out: str | Path,
    options: TableOptions | None = None,
    *,
    progress: Progress = SILENT,
) -> list[str]:
    """Transform a table's vectors by an exported recipe, and return notes on how it was read.

    `recipe` and `table` are the input files, and `out` is the `.csv` or `.npz` file to write.
    `options` says how to read the table. `progress` receives updates and can cancel the work.
    """
    out, notes = Path(out), dict[str, None]()
    check_output(out, inputs=[Path(recipe), Path(table)])
    check_vector_file(out)
    chain = read_recipe(Path(recipe))
    parts = _applied(chain, read_parts(Path(table), options or TableOptions(), progress), notes)
    if out.suffix.lower() == ".csv":
        rows = ([name, *row] for ids, vectors in parts for name, row in zip(ids, vectors))
        write_csv(out, ["id", *chain.outputs], rows)
        return list(notes)[:_MOST_NOTES]
    first, names = next(parts), []
    with tempfile.TemporaryFile() as file:
        for ids, vectors in joined([first], parts):
            names.append(np.array(ids))
            file.write(np.ascontiguousarray(vectors, first[1].dtype).data)
        file.flush()
        every = np.memmap(file, first[1].dtype, "r").reshape(-1, len(chain.outputs))
        write_vectors(out, np.concatenate(names), every, chain.outputs)
    return list(notes)[:_MOST_NOTES]


def _applied(
    chain: Chain, tables: Iterator[FeatureTable], notes: dict[str, None]
) -> Iterator[tuple[list[str], FloatArray]]:
    """Yield each part's ids and new vectors, skipping incomplete rows and adding to `notes`."""
    passed = 0
    for whole in tables:
        if passed and whole.options.fill in ("mean", "median"):
            raise ShapescopeError(f"{whole.path} is read in parts; fill its empty cells with zero.")
        table = _fitting_part(chain, whole)
        rest, places = chain.entered_by(table.components, str(table.path))
        rows = np.flatnonzero(table.complete_rows())
        notes.update(dict.fromkeys(table.notes))
        if not len(rows):
            raise ShapescopeError(f"{table.path} has no complete row; check the file.")
        ids = [table.ids[row] if table.ids else str(passed + row) for row in rows.tolist()]
        yield ids, rest.apply(table.vectors[rows].take(places, axis=1))
        passed += len(table.vectors)


def _fitting_part(chain: Chain, table: FeatureTable) -> FeatureTable:
    """Return the table's vector column that fits the recipe's input, or else the whole table."""
    inputs = chain.stages[0].inputs
    named = [part for part in table.parts if set(inputs) <= set(part.components)]
    fitting = named or [part for part in table.parts if len(part.components) == len(inputs)]
    if len(fitting) > 1:
        raise ShapescopeError(
            f"{table.path} has several vector columns that fit the recipe; keep only one."
        )
    return fitting[0] if fitting else table
