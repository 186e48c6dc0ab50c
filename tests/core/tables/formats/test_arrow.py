"""What Arrow files say of their columns."""

import json

import numpy as np
import pyarrow
import pytest
from pyarrow import ipc, parquet

from shapescope.core import api

X = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)


@pytest.mark.parametrize("name", ["t.arrow", "t.parquet"])
def test_hugging_faces_classes_have_their_names(tmp_path, name):
    features = {"topic": {"names": ["cat", "dog"], "_type": "ClassLabel"}}
    recorded = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table({"e": X.tolist(), "topic": [1, 0, -1] * 4}, metadata=recorded)
    parquet.write_table(table, tmp_path / "t.parquet")
    with ipc.new_stream(str(tmp_path / "t.arrow"), table.schema) as stream:
        stream.write_table(table)
    assert api.read_table(tmp_path / name).labels == ["dog", "cat", ""] * 4
