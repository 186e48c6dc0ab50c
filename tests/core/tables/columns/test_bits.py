"""Columns that hold bits."""

import numpy as np
import pytest

from shapescope.core import api
from shapescope.core.algorithms.compression.shrinking import CodeSize
from shapescope.core.transforms.shrink.shrinking import shrunk


@pytest.mark.parametrize("name", ["bits.npz", "bits.csv"])
def test_exported_bits_come_back_as_bits(tmp_path, name):
    np.save(tmp_path / "t.npy", np.random.default_rng(0).normal(size=(60, 32)))
    study = api.add_table(api.Study(), api.read_table(tmp_path / "t.npy")).study
    bits = shrunk(study, study.space("t"), CodeSize("truncation", "bits", 16), "small")
    with pytest.warns(UserWarning, match="eight bits"):
        api.export(study.adding(bits), bits.name, tmp_path / name)
    back = api.Study()
    for append in (False, False, True):
        back = api.add_table(back, api.read_table(tmp_path / name), append=append).study
    api.save_study(back, tmp_path / "s")
    space = api.open_study(tmp_path / "s").space("bits")
    assert space.metric.name == "hamming" and np.array_equal(space.vectors, bits.vectors)
