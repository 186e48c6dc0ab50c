"""HDF5 files with a group for each item."""

import h5py
import numpy as np

from shapescope.core import api

X = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)


def test_each_group_of_an_hdf5_file_is_an_item(tmp_path):
    with h5py.File(path := tmp_path / "t.h5", "w") as file:
        for row in range(9):
            group = file.create_group(f"db/{row}.jpg")
            group["descriptor"], group["image_size"] = X[row : row + 1], [640, 480]
            group["keypoints"] = np.ones((row + 2, 2))
            group.attrs["label"] = "ab"[row % 2]
    table = api.read_table(path)
    assert table.ids[8] == "db/8.jpg" and table.labels[:2] == ["a", "b"]
    assert (table.vectors == X[:9]).all() and not table.others
