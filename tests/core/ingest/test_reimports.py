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


@pytest.mark.parametrize(
    ("vectors", "stay"),
    [
        (VECTORS.astype(np.float16), True),
        (np.vstack([-VECTORS[:1], VECTORS[1:], VECTORS + 1]), True),
        (VECTORS[:, ::-1], False),
        (np.vstack([VECTORS[:20], -VECTORS[20:]]), False),
    ],
)
def test_query_vectors_lapse_with_the_vectors_of_their_space(vectors, stay, tmp_path):
    def imported(study, values):
        np.savez(tmp_path / "e.npz", vectors=values, ids=[f"i{n}" for n in range(len(values))])
        return api.add_table(study, api.read_table(tmp_path / "e.npz"))

    study = imported(api.Study(), VECTORS).study
    study, notes = imported(api.queries(study, VECTORS[:5], space="e", name="mine").study, vectors)
    assert ("e" in study.query_set("mine").vectors) == stay
    assert any("'mine' lose their vectors for e" in note for note in notes) != stay
