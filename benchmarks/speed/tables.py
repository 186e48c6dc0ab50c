"""Reading a large table, against the library that owns its format."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow
from pyarrow import csv, parquet

from shapescope.core import api

from ..harness import Bench, seconds, table

ROWS, WIDTH = 100_000, 384


def write_files(folder: Path) -> dict[str, tuple[Path, Callable[[Path], object]]]:
    """Each file, with its library's own read."""
    vectors = np.random.default_rng(0).standard_normal((ROWS, WIDTH), np.float32)
    ids = [f"item-{row}" for row in range(ROWS)]
    wide = pyarrow.table({"id": ids} | {f"f{i}": column for i, column in enumerate(vectors.T)})
    lists = pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), WIDTH)
    parquet.write_table(pyarrow.table({"id": ids, "embedding": lists}), folder / "lists.parquet")
    parquet.write_table(wide, folder / "wide.parquet")
    np.savez(folder / "table.npz", ids=ids, vectors=vectors)
    csv.write_csv(wide, folder / "table.csv")
    os.sync()
    return {
        "Parquet, a vector column": (folder / "lists.parquet", parquet.read_table),
        "Parquet, a column a component": (folder / "wide.parquet", parquet.read_table),
        "npz": (folder / "table.npz", lambda path: dict(np.load(path))),
        "CSV": (folder / "table.csv", csv.read_csv),
    }


def ratios(path: Path, library: Callable[[Path], object]) -> list[float]:
    """The three take turns, so that a busy moment of the machine slows all alike."""
    steps = (library, api.read_table, lambda path: api.add_table(api.Study(), api.read_table(path)))
    rounds = [[seconds(partial(step, path), 1) for step in steps] for _ in range(7)]
    theirs, reading, importing = np.median(rounds, axis=0).tolist()
    path.unlink()
    return [theirs, reading / theirs, importing / theirs]


def run(bench: Bench) -> None:
    table(
        ["Format", "Library's seconds", "read_table over that", "With add_table"],
        ([name, *ratios(*file)] for name, file in write_files(bench.work).items()),
    )
