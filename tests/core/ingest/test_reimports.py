"""What a table that is imported again no longer has leaves the study."""

from dataclasses import replace

import numpy as np
import pytest
from media_samples import write_rows
from samples import clusters, ok, study_of

from shapescope.core import api

VECTORS = clusters(40, width=3)[0]


def test_a_known_component_is_not_taken_for_classes(tmp_path):
    rows = [(*vector, n % 3) for n, vector in enumerate(VECTORS)]
    path = write_rows(tmp_path / "t.csv", rows, ("x", "y", "z", "rooms"))
    ok("import", home := tmp_path / "s", path, "--role", "rooms=feature")
    ok("queries", home, path, "--space", "t", "--name", "q")
    ok("export", home, "t", tmp_path / "r.json")
    ok("apply", tmp_path / "r.json", path, tmp_path / "out.npz")
    assert api.open_study(home).query_set("q").vectors["t"].shape == (40, 4)
    assert np.load(tmp_path / "out.npz")["vectors"].shape == (40, 4)
