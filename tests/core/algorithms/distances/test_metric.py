"""The metric that a table gets unasked, and rows that must not spoil the others."""

import numpy as np
import pytest
from samples import clusters, ok, views_of_one_world
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_distances

from shapescope.core import api
from shapescope.core.algorithms.distances.outliers import outlier_rows
from shapescope.core.algorithms.distances.pairwise import between_integers

SPACES, LABELS = views_of_one_world({"wide": 0.5, "other": 0.6})
SPACES["narrow"] = clusters(300, classes=15, width=5, noise=0.5)[0]
SPACES["counts"] = np.exp(2 * SPACES["wide"])


def imported(folder, spaces, **options):
    study, notes = api.Study(), []
    for name, vectors in spaces.items():
        np.savez(
            folder / f"{name}.npz",
            vectors=vectors,
            labels=LABELS,
            ids=[f"i{n}" for n in range(300)],
        )
        study, told = api.add_table(study, api.read_table(folder / f"{name}.npz"), **options)
        notes += told
    return study, " ".join(notes)


def tiers_of_all_kinds(study, name):
    study = api.learn(api.prune(study, name, name="pruned", keep=0.6), name, name="learned")
    found = [
        api.evaluate(study, each)["first_tier"] for each in (name, "pruned", "learned", "fused")
    ]
    maps = api.compare(study, [name], api.MapSettings(seeds=1)).maps
    return [*found, np.count_nonzero(maps[name].som.hits) / 400]


def test_the_default_suits_the_values_and_is_named(tmp_path):
    units = SPACES["narrow"] * [1, 1, 1, 1000, 0.001]
    line = np.outer(LABELS, np.ones(30)) + 0.3 * SPACES["other"][:, :30]
    study, notes = imported(tmp_path, SPACES | {"units": units, "line": line}, fuse=False)
    assert {space.name: space.metric.describe() for space in study.spaces} == {
        "wide": "cosine distance, centred",
        "other": "cosine distance, centred",
        "narrow": "L1, balanced",
        "counts": "cosine distance of square roots, centred",
        "units": "L1, standardised",
        "line": "L1, balanced",
    }
    assert "Measured by cosine distance of square roots, centred, chosen from the values." in notes


@pytest.mark.parametrize(
    "options", [{}, {"metric": "l2", "scale": "none"}, {"metric": "l1"}], ids=str
)
@pytest.mark.parametrize("name", ["wide", "narrow", "counts"])
@pytest.mark.parametrize(("columns", "value"), [(slice(None), 1e9), (2, -9999), (0, 1e300)])
def test_one_bad_row_is_named_and_spoils_nothing(tmp_path, name, columns, value, options):
    spaces = {name: SPACES[name].astype(float), "other": SPACES["other"]}
    clean = tiers_of_all_kinds(imported(tmp_path, spaces, **options)[0], name)
    spaces[name][17, columns] = value
    study, notes = imported(tmp_path, spaces, **options)
    assert "error codes, in 1 row: i17." in notes
    assert study.space(name).vectors[17, columns] == pytest.approx(value)
    assert all(
        found > expected - 0.05 for found, expected in zip(tiers_of_all_kinds(study, name), clean)
    )


@pytest.mark.parametrize("name", ["wide", "narrow"])
@pytest.mark.parametrize(
    "change",
    [
        lambda v: 1e9 + v.astype(float),
        lambda v: 1e-42 * v.astype(float),
        lambda v: 1e-41 * v,
        lambda v: 1e60 * v.astype(float),
    ],
)
def test_values_at_the_ends_of_float32_keep_their_differences(tmp_path, name, change):
    spaces = {name: SPACES[name], "other": SPACES["other"]}
    clean = tiers_of_all_kinds(imported(tmp_path, spaces)[0], name)
    study = imported(tmp_path, spaces | {name: change(SPACES[name])})[0]
    api.save_study(study, tmp_path / "s")
    assert tiers_of_all_kinds(api.open_study(tmp_path / "s"), name) == pytest.approx(
        clean, abs=0.04
    )


def test_text_keeps_the_digits_behind_a_large_offset(tmp_path):
    np.savetxt(tmp_path / "t.csv", 1e9 + SPACES["narrow"].astype(float), delimiter=",")
    ok("import", tmp_path / "s", tmp_path / "t.csv")
    ok("export", tmp_path / "s", "t", tmp_path / "out.npz")
    assert np.load(tmp_path / "out.npz")["vectors"] - 1e9 == pytest.approx(
        SPACES["narrow"], abs=1e-5
    )


def test_a_zero_vector_is_named_and_at_right_angles_to_all(tmp_path):
    vectors = SPACES["wide"].copy()
    vectors[5] = 0
    study, notes = imported(tmp_path, {"a": vectors}, metric="cosine", scale="none")
    assert "Only zeros in 1 row: i5." in notes
    found = study.space("a").distances_from(np.array([0, 1]))
    assert found == pytest.approx(cosine_distances(vectors[:2], vectors), abs=1e-5)
    study = imported(tmp_path, {"a": vectors + 3 * vectors.any(axis=1)[:, None], "b": vectors})[0]
    for space in ("a", "b", "fused"):
        firsts = [api.query(study, f"i{n}", space=space, top=5) for n in range(6, 60)]
        assert "i5" not in {item for results in firsts for item, _ in results}


def test_sparse_counts_have_no_outliers():
    rng = np.random.default_rng(0)
    assert not len(outlier_rows(rng.poisson(rng.gamma(0.1, 0.5, 400), (500, 400)).astype(float)))
    assert not len(outlier_rows(rng.dirichlet(np.geomspace(0.01, 1, 64), 500)))


@pytest.mark.parametrize(("ours", "theirs"), [("l2", "euclidean"), ("cosine", "cosine")])
def test_distances_between_integers_match_scipy(ours, theirs):
    codes = np.random.default_rng(0).integers(-127, 128, (40, 24), np.int8)
    found = between_integers(codes[:5], codes, ours)
    assert found == pytest.approx(cdist(codes[:5], codes, theirs), abs=1e-4)
    assert not found.diagonal().any()
