from dataclasses import replace

import numpy as np
import pytest
from samples import clusters, study_of, views_of_one_world
from scipy.spatial import KDTree

from shapescope.core import api
from shapescope.core.algorithms.distances.cohesion import cohesion, scales
from shapescope.core.algorithms.som.uniformity import fit_exponential, uniformity
from shapescope.core.evaluation.verdict.rank_spaces import rank
from shapescope.core.evaluation.verdict.verdict import by_estimate

SPACES, LABELS = views_of_one_world({"sharp": 0.1, "fair": 0.45, "poor": 0.8, "bad": 1.4})


def values(study):
    return {name: each.value for name, each in rank(study, use_labels=False).estimates.items()}


def noise(width, seed):
    return np.random.default_rng(seed).normal(size=(len(LABELS), width))


def test_uniformity_runs_from_even_to_one_bin():
    assert uniformity(np.arange(80.0)) == pytest.approx(0)
    assert uniformity(np.ones(195), bins=8) == pytest.approx(2 * (1 - 1 / 8))
    assert uniformity(np.array([1, 1, 1, 5.0]), bins=2) == pytest.approx(0.5)


def test_the_fit_recovers_an_exponential():
    x = np.linspace(0, 2, 6)
    fit = fit_exponential(x, 0.5 * np.exp(-1.5 * x))
    assert (fit.scale, fit.rate, fit.r_squared) == pytest.approx((0.5, -1.5, 1))


def test_the_estimate_orders_spaces_as_the_labels_do_without_reading_them():
    labelled = study_of(SPACES, LABELS)
    by_labels = sorted(SPACES, key=lambda name: -api.evaluate(labelled, name)["first_tier"])
    assert list(values(study_of(SPACES))) == by_labels
    assert values(labelled) == values(study_of(SPACES))


def test_noise_ranks_last_however_often_it_is_imported():
    for copies in ([noise(50, 0)] * 3, [noise(width, width) for width in (2, 20, 500)]):
        found = values(study_of(SPACES | {f"noise{i}": copy for i, copy in enumerate(copies)}))
        assert max(found[f"noise{i}"] for i in range(3)) < min(found[name] for name in SPACES)


def test_width_alone_earns_nothing():
    plain = values(study_of(SPACES))["poor"]
    assert values(study_of(SPACES | {"poor": np.tile(SPACES["poor"], 5)}))["poor"] == pytest.approx(
        plain, rel=0.02
    )
    assert (
        values(study_of(SPACES | {"poor": np.hstack([SPACES["poor"], noise(200, 1)])}))["poor"]
        < plain
    )


def test_copies_and_children_do_not_vote_for_their_parent():
    study = study_of(SPACES)
    plain = values(study)["poor"]
    copied = study_of({"twin": SPACES["poor"], "scaled": 3 * SPACES["poor"][:, ::-1]}, study=study)
    derived = api.learn(api.prune(study, "poor", name="pruned", keep=0.9), "poor", name="learned")
    assert values(copied)["poor"] == pytest.approx(plain, rel=0.03)
    assert values(derived)["poor"] == plain


def blur(seed, width=30, hidden=3):
    """A smooth nuisance, such as lighting, seen through a space's own components and noise."""
    rng = np.random.default_rng(seed)
    nuisance = np.random.default_rng(99).normal(size=(len(LABELS), hidden))
    return nuisance @ rng.normal(size=(hidden, width)) + 0.5 * noise(width, seed)


def test_a_space_that_weak_ones_barely_confirm_beats_them_although_they_agree():
    glimpses = views_of_one_world({f"weak{seed}": 1.5 for seed in range(4)}, width=30)[0]
    weak = {name: blur(seed) + 0.8 * glimpses[name] for seed, name in enumerate(glimpses)}
    ranking = rank(study_of(weak | {"right": SPACES["sharp"]}))
    assert (ranking.best, ranking.basis) == ("right", "estimate")


def test_a_space_that_none_confirms_is_put_to_the_user():
    weak = {f"weak{seed}": blur(seed) for seed in range(4)}
    ranking = rank(study_of(weak | {"right": SPACES["sharp"]}))
    assert ("right",) in ranking.camps and "right" in ranking.contenders


def test_two_spaces_are_enough_and_one_says_what_it_cannot_know():
    pair = rank(study_of({name: SPACES[name] for name in ("poor", "sharp")}))
    assert pair.verdict == "sharp is the best single space for finding like items." and pair.sure
    alone = rank(study_of({"sharp": SPACES["sharp"]}))
    assert alone.estimates["sharp"].consensus is None and "consensus is unknown" in alone.notes[0]
    assert not alone.sure


def test_equal_spaces_are_contenders_and_a_poor_one_is_not():
    twins = views_of_one_world({"a": 0.3, "b": 0.3, "c": 2.0}, width=100)[0]
    ranking = rank(study_of(twins))
    assert not ranking.sure and sorted(ranking.contenders) == ["a", "b"]
    assert ranking.verdict.startswith("Too close to call")


@pytest.mark.parametrize("loudness", [0.1, 0.3, 1])
def test_padding_the_leader_with_noise_gains_nothing(loudness):
    padded = np.hstack([SPACES["sharp"], loudness * noise(300, 1)])
    assert (
        values(study_of(SPACES | {"sharp": padded}))["sharp"]
        < 1.02 * values(study_of(SPACES))["sharp"]
    )


@pytest.mark.parametrize("fault", ["zeros", "heaps", "hubs"])
def test_faulty_rows_do_not_raise_a_space(fault):
    vectors, rows = SPACES["poor"].copy(), np.random.default_rng(0).permutation(300)[:120]
    if fault == "zeros":
        vectors[rows[:40]] = 0
    elif fault == "heaps":
        vectors[rows] = np.repeat(vectors[rows[:4]], 30, axis=0) + 1e-3 * noise(40, 0)[:120]
    else:
        vectors[rows[:30]] *= 0.01
    plain, faulty = (
        rank(study_of(SPACES | {"poor": each}, metric="l2")).estimates["poor"]
        for each in (SPACES["poor"], vectors)
    )
    assert faulty.merit < plain.merit and faulty.value < plain.value


def test_near_copies_of_items_count_once():
    rows = np.concatenate([np.arange(300), np.repeat(np.arange(10), 20)])
    rng = np.random.default_rng(0)
    heaped = {n: v[rows] + 0.01 * rng.normal(size=(500, 40)) for n, v in SPACES.items()}
    ranking = rank(study_of(heaped, metric="l2"))
    assert len(ranking.rows) == 300 and "200 near-copies" in " ".join(ranking.notes)
    found = {name: each.value for name, each in ranking.estimates.items()}
    assert found == pytest.approx(values(study_of(SPACES, metric="l2")), rel=0.05)


def test_the_estimate_scores_the_distance_that_queries_use():
    study = api.fuse(api.fuse(study_of(SPACES)), name="direct", rerank=False)
    ranking = rank(study)
    for name in ("fused", "direct"):
        nearest = [study.collection.row(item) for item, _ in api.query(study, "item7", space=name)]
        assert ranking.neighbours[name][7].tolist() == nearest
    assert ranking.estimates["fused"].value != ranking.estimates["direct"].value
    assert ranking.best == "sharp" and "fused" in ranking.aside and ranking.aside in ranking.verdict


def test_labels_overrule_the_estimate_and_the_reason_says_so():
    other, by_speaker = clusters(300, classes=7, noise=1.5)
    study = study_of({"digit": SPACES["sharp"], "speaker": other}, by_speaker)
    ranking = rank(study)
    assert (ranking.best, ranking.sure, ranking.basis) == ("speaker", True, "labels")
    assert list(ranking.estimates) == ["speaker", "digit"] and "would name digit" in ranking.reason
    assert rank(study, use_labels=False).best == "digit"
    assert api.query(study, "item3") == api.query(study, "item3", space="speaker")


def test_a_handful_of_labels_does_not_decide():
    ranking = rank(study_of(SPACES, np.where((LABELS < 2) & (np.arange(300) < 60), LABELS, -1)))
    assert ranking.basis == "estimate" and "Too few" in ranking.notes[-1]


def test_the_reason_opens_with_what_speaks_for_the_leader():
    found = rank(study_of(SPACES)).estimates
    leader = replace(found["sharp"], structure=0.1, breadth=40)
    second = replace(found["fair"], structure=0.2, breadth=10)
    reason = by_estimate({"a": leader, "b": second}, 300).reason
    assert reason.startswith(
        "a comes before b: 40 of its dimensions agree with the other spaces, against 10"
    )
    assert "On the other hand, its clustering exceeds chance by 0.100, against 0.200" in reason


def test_built_vectors_rank_alike_when_they_are_imported_under_other_names(built):
    spaces = {f"other{n}": space for n, space in enumerate(built.originals)}
    imported = api.Study()
    for name, space in spaces.items():
        measure = {"metric": space.metric.name, "scale": space.metric.scaling}
        imported = study_of({name: space.vectors}, study=imported, **measure)
    ours = values(replace(built, spaces=tuple(built.originals)))
    theirs = {spaces[name].name: value for name, value in values(imported).items()}
    assert list(theirs) == list(ours) and theirs == pytest.approx(ours, rel=1e-3)


def buckets(count=12):
    """What a hash gives: perfect groups, which have nothing to do with the items."""
    rng = np.random.default_rng(5)
    centres = rng.normal(size=(count, 64))[rng.integers(count, size=len(LABELS))]
    return centres + 0.3 * noise(64, 6)


@pytest.mark.parametrize("count", [3, 12, 30])
@pytest.mark.parametrize("real", [("sharp", "fair"), ("fair", "poor", "bad")])
def test_a_hash_is_neither_named_nor_fused(count, real):
    plain = api.fuse(study_of({name: SPACES[name] for name in real}, LABELS))
    hashed = api.fuse(study_of({"hash": buckets(count)}, study=plain))
    assert rank(hashed, use_labels=False).best == real[0]
    assert "hash" not in hashed.space("fused").weights
    assert api.evaluate(hashed)["first_tier"] > 0.97 * api.evaluate(plain)["first_tier"]


@pytest.mark.parametrize("rival", [noise(30, 0), buckets(), 2 * buckets(4)[:, ::-1]])
def test_a_leader_that_nothing_independent_confirms_is_not_sure(rival):
    ranking = rank(study_of({"groups": buckets(4), "rival": rival}))
    assert not ranking.sure and "groups" in ranking.contenders


@pytest.mark.parametrize("count", [30, 300])
def test_no_contender_has_an_estimate_of_zero(count):
    twins = views_of_one_world({"a": 0.3, "b": 0.3}, width=100)[0]
    spaces = twins | {f"noise{width}": noise(width, width) for width in (2, 20)}
    ranking = rank(study_of({name: vectors[:count] for name, vectors in spaces.items()}))
    assert {"a", "b"} <= set(ranking.contenders)
    assert all(ranking.estimates[name].value > 0 for name in ranking.contenders)


def test_a_narrow_leader_is_sure_only_against_far_less_merit():
    found = rank(study_of(SPACES)).estimates

    def is_sure(breadth, rivals_merit):
        leader = replace(found["sharp"], breadth=breadth, merit=0.1)
        rival = replace(found["bad"], merit=rivals_merit)
        return by_estimate({"leader": leader, "rival": rival}, 300).sure

    assert is_sure(60, 0.06) and is_sure(9, 0.02) and not is_sure(9, 0.06)


def test_triangles_match_a_dense_count():
    neighbours = KDTree(SPACES["fair"]).query(SPACES["fair"], 61)[1][:, 1:]
    expected = []
    for size in scales(300):
        chosen = np.zeros((300, 300))
        np.put_along_axis(chosen, neighbours[:, :size], 1, axis=1)
        expected.append(np.linalg.matrix_power(chosen * chosen.T, 3).diagonal() / size**2)
    assert cohesion(neighbours) == pytest.approx(np.mean(expected, axis=0))


def test_disagreement_leads_to_the_items_that_were_swapped():
    swapped = SPACES["sharp"].copy()
    swapped[[3, 4]] = swapped[[4, 3]]
    study = study_of({"a": SPACES["sharp"], "b": swapped})
    assert sorted(api.head_to_head(study, "a", "b").disputed[:2]) == [3, 4]
    assert 0.95 < rank(study).agreement[0, 1] < 1
