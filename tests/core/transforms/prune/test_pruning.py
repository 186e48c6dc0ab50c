import numpy as np
import pytest
from samples import clusters, ok, study_of

from shapescope.core import api
from shapescope.core.algorithms.compression.pruning import (
    flag_components,
    keep_all,
    merge,
    merge_with_partners,
    put_back,
    remove,
    sizes_of_sums,
    suggest,
    toggle,
)
from shapescope.core.mapping.maps import map_space

BASE, LABELS = clusters(400, width=6, noise=0.2)


def test_plans_are_edited_by_the_components_of_the_parent():
    plan = merge(remove(keep_all(5), {1}), {0, 2, 3})
    assert plan == ((0, 2, 3), (4,)) and sizes_of_sums(plan, 5).tolist() == [3, 0, 3, 3, 1]
    assert remove(plan, {2}) == ((0, 3), (4,))
    assert put_back(plan, {1, 2}) == ((0, 3), (1,), (2,), (4,))
    assert toggle(plan, {1, 4}) == ((0, 2, 3),) and toggle(plan, {1}) == ((0, 2, 3), (1,), (4,))
    with pytest.raises(api.ShapescopeError, match="at least one"):
        remove(keep_all(2), {0, 1})


def test_a_component_does_not_join_a_partner_that_was_removed():
    partners = np.array([0, 0, 1, 0])
    assert merge_with_partners(((1,), (2,), (3,)), {1, 2, 3}, partners) == ((1, 2), (3,))


def test_flat_repeated_and_noisy_components_are_flagged():
    extra = np.column_stack(
        [np.full(400, 7), -0.9 * BASE[:, 0], 0.1 * np.random.default_rng(5).normal(size=400)]
    )
    study = study_of({"s": np.hstack([BASE, extra])})
    space = study.space("s")
    flags = flag_components(space.points, map_space(space, api.MapSettings()).som)
    assert [np.flatnonzero(f).tolist() for f in (flags.flat, flags.correlated, flags.noisy)] == [
        [6],
        [7],
        [8],
    ]


@pytest.mark.parametrize("metric", ["l1", "l2", "cosine"])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_merging_copies_and_dropping_constants_keeps_distances_in_proportion(metric, scale):
    wide = np.hstack([BASE, -BASE, BASE, np.zeros_like(BASE)])
    assert suggest(wide, 6) == tuple((i, i + 6, i + 12) for i in range(6))
    study = api.prune(study_of({"s": wide}, metric=metric, scale=scale), "s", name="p", keep=0.25)
    before, after = (study.space(name).distances_from(np.arange(5)) for name in "sp")
    assert after / after.mean() == pytest.approx(before / before.mean(), abs=1e-3)


def test_pruning_does_not_read_labels():
    plans = [
        api.prune(study_of({"s": BASE}, labels), "s", name="p", keep=0.5).space("p").vectors
        for labels in (None, LABELS)
    ]
    assert np.array_equal(*plans)


def test_a_recipe_prunes_new_vectors_as_the_study_did(saved, tmp_path):
    ok("prune", saved, "sprh", "--name", "small")
    for space, name in (("small", "recipe.json"), ("sprh", "new.csv"), ("small", "expected.npz")):
        ok("export", saved, space, tmp_path / name)
    ok("apply", tmp_path / "recipe.json", tmp_path / "new.csv", tmp_path / "found.npz")
    found, expected = (np.load(tmp_path / f"{name}.npz") for name in ("found", "expected"))
    assert found["vectors"].shape == (60, 156) and list(found["ids"]) == list(expected["ids"])
    assert found["vectors"] == pytest.approx(expected["vectors"], abs=1e-6)
