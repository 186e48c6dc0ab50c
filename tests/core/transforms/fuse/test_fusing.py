import numpy as np
import pytest
from samples import clusters, ok, study_of, views_of_one_world, write_turned
from scipy.spatial import KDTree

from shapescope.core import api
from shapescope.core.algorithms.distances.neighbours import (
    approximate_nearest,
    nearest,
    shared_share,
)
from shapescope.core.algorithms.fusion import diffusion
from shapescope.core.algorithms.fusion.fusion import choose_weights
from shapescope.core.arrays import unit_rows
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.item import ItemQuery

SPACES, LABELS = views_of_one_world({"a": 0.7, "b": 0.7, "c": 0.8})
NOISE = {"noise": np.random.default_rng(0).normal(size=(len(LABELS), 40))}


def test_fusion_beats_every_member_and_leaves_noise_out():
    study = api.fuse(study_of(SPACES | NOISE, LABELS))
    tiers = {name: api.evaluate(study, name)["first_tier"] for name in study.names}
    assert tiers.pop("fused") > max(tiers.values()) + 0.05
    assert set(study.space("fused").weights) == set(SPACES)


def test_fusion_does_not_read_labels():
    with_labels, without = (
        api.fuse(study_of(SPACES, labels)).space("fused") for labels in (LABELS, None)
    )
    assert np.array_equal(
        with_labels.distances_from(np.arange(9)), without.distances_from(np.arange(9))
    )


def test_given_weights_are_used_and_reranking_helps():
    study = api.fuse(study_of(SPACES, LABELS), weights={"a": 3, "b": 1, "c": 0})
    study = api.fuse(study, name="direct", weights={"a": 3, "b": 1}, rerank=False)
    assert study.space("fused").weights == {"a": 0.75, "b": 0.25}
    assert api.evaluate(study, "fused")["map"] > api.evaluate(study, "direct")["map"]


def test_profiles_approximate_the_closed_form_of_diffusion():
    near = nearest(clusters(120)[0], 6)
    weights = np.ones(near.shape)
    graph = diffusion.normalised_graph(near, weights)[0].toarray()
    exact = unit_rows(np.linalg.inv(np.eye(120) - 0.92 * graph))
    found = diffusion.diffuse(near, weights, alpha=0.92).similarities(
        np.arange(120)[:, None], np.ones((120, 1)), np.arange(120)
    )
    assert np.corrcoef(found.ravel(), (exact @ exact.T).ravel())[0, 1] > 0.99


def test_the_index_finds_nearly_all_true_neighbours():
    points = views_of_one_world({"a": 0.1}, count=8000)[0]["a"]
    exact = KDTree(points).query(points[:300], 11)[1][:, 1:]
    assert shared_share(exact, approximate_nearest(points, 10)[:300]).mean() > 0.95


def test_a_turned_copy_finds_its_original_through_every_kind_of_space(built, meshes, tmp_path):
    study = api.learn(api.prune(built, "depth", name="pruned"), "pruned", name="learned")
    api.save_study(study, tmp_path / "s")
    study, names = api.open_study(tmp_path / "s"), built.collection.ids[::3]
    for space in ("fused", "pruned", "learned"):
        assert api.query(study, meshes / names[0], space=space)[0] == (
            names[0],
            pytest.approx(0, abs=1e-3),
        )
    copies = [
        write_turned(meshes / name, tmp_path / f"{seed}.stl", seed)
        for seed, name in enumerate(names)
    ]
    assert (
        np.mean([api.query(study, copy)[0][0] == name for copy, name in zip(copies, names)]) >= 0.95
    )


def test_feedback_brings_more_unmarked_hits_forward():
    study, gains = study_of({"a": SPACES["a"]}, LABELS), []
    for example in range(60):
        query = ItemQuery(f"item{example}")
        before = answer(study, query, study.space("a")).rows
        good = LABELS[before[:10]] == LABELS[example]
        for row, is_good in zip(before[:10], good):
            query = query.marking(f"item{row}", is_good)
        after = answer(study, query, study.space("a")).rows
        assert set(after[: good.sum()]) == set(before[:10][good])
        after = after[~np.isin(after, before[:10])]
        gains.append(
            [(LABELS[rows[:15]] == LABELS[example]).mean() for rows in (before[10:], after)]
        )
    before, after = np.mean(gains, axis=0)
    assert after > 1.05 * before


def test_an_imported_space_says_that_it_cannot_describe_a_mesh(meshes):
    with pytest.raises(api.ShapescopeError, match="cannot describe a mesh"):
        api.query(study_of(SPACES), meshes / "mug/mug-01.ply")


def test_a_mesh_is_ranked_by_the_members_that_can_describe_it(built, meshes, tmp_path):
    np.savez(tmp_path / "mine.npz", ids=built.collection.ids, vectors=clusters(60)[0])
    study = api.add_table(built, api.read_table(tmp_path / "mine.npz")).study
    study = api.fuse(
        api.fuse(study, weights={"mine": 1, "depth": 1}, rerank=False),
        name="own",
        weights={"depth": 1},
        rerank=False,
    )
    copy = write_turned(meshes / "mug/mug-01.ply", tmp_path / "copy.stl")
    assert dict(api.query(study, copy, space="fused")) == pytest.approx(
        dict(api.query(study, copy, space="own")), rel=1e-2
    )


def test_importing_several_tables_makes_a_fusion_but_keeps_the_users_own(tmp_path):
    for name, vectors in SPACES.items():
        np.save(tmp_path / f"{name}.npy", vectors)
    ok("import", tmp_path / "s", tmp_path / "a.npy")
    assert api.open_study(tmp_path / "s").names == ["a"]
    ok("import", tmp_path / "s", tmp_path / "b.npy")
    assert set(api.open_study(tmp_path / "s").space("fused").weights) == {"a", "b"}
    ok("fuse", tmp_path / "s", "a", "b", "--weight", 3, "--weight", 1)
    ok("import", tmp_path / "s", tmp_path / "c.npy")
    assert api.open_study(tmp_path / "s").space("fused").weights == {"a": 0.75, "b": 0.25}


def test_unrelated_wide_members_of_a_small_collection_both_keep_weight():
    rng = np.random.default_rng(0)
    samples = [unit_rows(rng.normal(size=(40, 1000))) for _ in range(2)]
    weights = choose_weights(samples, np.array([1, 0.5]), 0.5)
    assert weights == pytest.approx([2 / 3, 1 / 3], abs=0.05)
