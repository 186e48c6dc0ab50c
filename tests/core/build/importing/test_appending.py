"""Querying by a vector, and adding rows to an imported space."""

import numpy as np
import pandas
import pytest
from samples import clusters, ok, run, study_of
from scipy.spatial.distance import cdist

from shapescope.core import api
from shapescope.core.deploy.script import python_script
from shapescope.core.present.scenes.glyphs import glyph

VECTORS = clusters(60, width=20)[0]
NAMES = [f"f{i}" for i in range(20)]


def table(path, rows, ids=None, columns=NAMES):
    frame = pandas.DataFrame(VECTORS[rows], columns=NAMES)[columns]
    frame.insert(0, "id", ids or [f"n{row}" for row in rows])
    frame.to_csv(path, index=False)
    return path


SAVERS = {
    "a.npy": lambda path: np.save(path, VECTORS[7]),
    "b.npy": lambda path: np.save(path, VECTORS[7:8]),
    "a.npz": lambda path: np.savez(path, vectors=VECTORS[7]),
    "a.txt": lambda path: np.savetxt(path, VECTORS[7]),
    "b.txt": lambda path: np.savetxt(path, VECTORS[7:8]),
    "a.csv": lambda path: np.savetxt(path, VECTORS[7:8], delimiter=","),
    "b.csv": lambda path: path.write_text(";".join(map(str, VECTORS[7])).replace(".", ",")),
    "c.csv": lambda path: table(path, [7], columns=NAMES[::-1]),
    "a.json": lambda path: path.write_text(str(VECTORS[7].tolist())),
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_vector_in_any_file_ranks_as_scipy_does(name, tmp_path):
    ok(
        "import",
        tmp_path / "s",
        table(tmp_path / "t.csv", range(60)),
        "--metric",
        "l2",
        "--scale",
        "none",
    )
    SAVERS[name](tmp_path / name)
    found = ok("query", tmp_path / "s", "--vector", tmp_path / name, "--json")["results"]
    assert [r["id"] for r in found] == [
        f"n{i}" for i in cdist(VECTORS[7:8], VECTORS)[0].argsort()[:10]
    ]


def test_a_vector_goes_through_the_recipes_and_an_unclear_one_is_refused():
    study = study_of({"a": VECTORS, "b": clusters(60, width=20, seed=1)[0], "c": VECTORS[:, :9]})
    study = api.learn(api.prune(study, "a", name="small", keep=0.5), "small", name="learned")
    study = api.fuse(study, weights={"a": 1, "c": 1})
    for space in ("a", "small", "learned", "fused"):
        assert api.query(study, vector=VECTORS[7], space=space)[0][0] == "item7"
    assert api.query(study, vector=VECTORS[7, :9].tolist())[0][0] == "item7"
    for vector, cause in ((VECTORS[7], "a, b"), ([1, 2], "2 values"), ([np.nan] * 9, "missing")):
        with pytest.raises(api.ShapescopeError, match=cause):
            api.query(study, vector=vector)
    with pytest.raises(api.ShapescopeError, match="one thing"):
        api.query(study, "item7", vector=VECTORS[7])


def test_appended_rows_join_the_space_and_all_that_was_made_from_it(tmp_path):
    study, first = tmp_path / "s", table(tmp_path / "t.csv", range(40))
    ok("import", study, first)
    ok("prune", study, "t", "--name", "small")
    more = table(tmp_path / "more.csv", range(38, 60), columns=NAMES[::-1])
    assert "Added 20 vectors to 't', and replaced 2" in ok("import", study, more, "--append").stderr
    ok("import", study, first)
    found = api.open_study(study)
    assert found.names == ["t", "small"] and len(found.space("small").rows) == 60
    assert np.array_equal(found.space("t").vectors, VECTORS)
    exec(python_script(found, "t"), variables := {})
    assert np.array_equal(variables["space"].vectors, VECTORS)
    assert "one of the inputs" in run("export", study, "t", more).stderr


@pytest.mark.parametrize("index", [False, True])
def test_rows_without_ids_never_replace_the_first_items(index, tmp_path):
    for name, rows in (("a.csv", VECTORS[:40]), ("b.csv", VECTORS[40:])):
        pandas.DataFrame(rows, columns=NAMES).to_csv(tmp_path / name, index=index)
    ok("import", tmp_path / "s", tmp_path / "a.csv")
    ok("import", tmp_path / "s", tmp_path / "b.csv", "--append")
    assert np.array_equal(api.open_study(tmp_path / "s").space("a").vectors, VECTORS)
    ok("import", tmp_path / "named", table(tmp_path / "t.csv", range(40)))
    assert "no ids" in run("import", tmp_path / "named", tmp_path / "b.csv", "--append").stderr


@pytest.mark.parametrize("width", [1, 2, 20])
def test_like_vectors_get_like_glyphs(width):
    space = study_of({"a": VECTORS[:, :width]}).space("a")
    low, high = space.vectors[space.vectors[:, 0].argsort()[[0, -1]]]
    first, near, far = (glyph(space, each, 48).astype(int) for each in (low, 0.97 * low, high))
    assert 4 * np.abs(first - near).sum() < np.abs(first - far).sum()
