"""MATLAB's cell arrays."""

import h5py
import numpy as np
import pytest
from scipy import io as scipy_io
from scipy import sparse

from shapescope.core import api

X = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
@pytest.mark.parametrize("version", [5, 7.3])
def test_each_view_in_a_matlab_cell_array_is_a_space(tmp_path, turn, version):
    views, labels, path = [turn(X), turn(X[:, :3])], np.arange(12.0) % 3, tmp_path / "t.mat"
    if version == 5:
        cells = np.fromiter([views[0], sparse.csc_array(views[1])], object)
        scipy_io.savemat(path, {"X": cells, "truelabel": np.fromiter([labels, labels], object)})
    else:
        with h5py.File(path, "w", userblock_size=512) as file:
            for name, values in {"#refs#/a": views[0], "#refs#/b": views[1], "Y": labels}.items():
                file[name] = values.T
                file[name].attrs["MATLAB_class"] = np.bytes_("double")
            file["X"] = np.array([[file[f"#refs#/{n}"].ref] for n in "ab"], h5py.ref_dtype)
    table = api.read_table(path)
    assert [part.vectors.tolist() for part in table.parts] == [X.tolist(), X[:, :3].tolist()]
    assert table.labels == [*"012"] * 4
