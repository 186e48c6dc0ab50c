"""The bare vectors of nearest-neighbour benchmarks."""

import numpy as np
import pytest

from shapescope.core import api

X = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)


@pytest.mark.parametrize("suffix", [".fvecs", ".bvecs", ".fbin", ".i8bin"])
def test_bare_vectors_are_read_whole_or_not_at_all(tmp_path, suffix):
    values = X if "f" in suffix else np.arange(60, dtype=np.uint8).reshape(12, 5)
    data = b"".join(np.int32(5).tobytes() + row.tobytes() for row in values)
    if suffix.endswith("bin"):
        data = np.int32([12, 5]).tobytes() + values.tobytes()
    (path := tmp_path / f"t{suffix}").write_bytes(data)
    assert (api.read_table(path).vectors == values).all()
    (path := tmp_path / f"cut{suffix}").write_bytes(data[:-3])
    with pytest.raises(api.ShapescopeError, match="cut off"):
        api.read_table(path)
