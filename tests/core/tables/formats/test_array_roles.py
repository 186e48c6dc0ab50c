"""Which axis of an array holds the items, and which arrays hold no vectors."""

import h5py
import numpy as np
import pytest

from shapescope.core.errors import TableError
from shapescope.core.model.table_options import TableOptions
from shapescope.core.tables.reading import read_table

RANDOM = np.random.default_rng(0)
IDS = [f"r{n}" for n in range(30)]


def read(tmp_path, arrays, **options):
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file.update(arrays)
    return read_table(tmp_path / "t.h5", TableOptions(**options))


def records(field, names):
    return np.array([(name, 0.5) for name in names], [(field, "S8"), ("weight", "f4")])


@pytest.mark.parametrize("axes", [("rows", "cols"), ("cells", "genes"), ("obs", "var")])
@pytest.mark.parametrize("fields", [("name", "name"), ("id", "id"), ("barcode", "id")])
def test_with_records_for_both_axes_the_rows_are_the_items(axes, fields, tmp_path):
    arrays = {axes[0]: records(fields[0], IDS), axes[1]: records(fields[1], "abcdef")}
    table = read(tmp_path, arrays | {"X": RANDOM.normal(size=(30, 6))})
    assert (table.vectors.shape, table.ids) == ((30, 6), IDS)


def test_an_array_of_ids_still_tells_that_the_columns_are_the_items(tmp_path):
    arrays = {"ids": np.array(IDS, "S"), "genes": np.array(list("abcdef"), "S")}
    assert read(tmp_path, arrays | {"X": RANDOM.normal(size=(6, 30))}).vectors.shape == (30, 6)


@pytest.mark.parametrize(
    "arrays",
    [
        {"points": RANDOM.normal(size=(9, 64, 3))},
        {"points": RANDOM.normal(size=(9, 6, 64)), "curvature": RANDOM.normal(size=(9, 64))},
        {f"chair{n}/points": RANDOM.normal(size=(64, 3)) for n in range(9)},
    ],
)
def test_point_clouds_are_no_vectors(arrays, tmp_path):
    with pytest.raises(TableError, match="point clouds"):
        read(tmp_path, arrays)


def test_vectors_beside_point_clouds_are_read(tmp_path):
    arrays = {"points": RANDOM.normal(size=(9, 64, 3)), "part": np.ones((9, 64), int)}
    table = read(tmp_path, arrays | {"code": RANDOM.normal(size=(9, 5))})
    assert [part.vectors.shape for part in table.parts] == [(9, 5)]
    assert read(tmp_path, arrays, sheet="part").vectors.shape == (9, 64)
