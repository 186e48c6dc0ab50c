import numpy as np
import pytest
from samples import study_of, views_of_one_world

from shapescope.core import api
from shapescope.core.operations.ranking import rank
from shapescope.core.quality.uniformity import fit_exponential, uniformity

SPACES, LABELS = views_of_one_world({"sharp": 0.1, "fair": 0.45, "poor": 0.8, "bad": 1.4})


def values(study):
    return {name: estimate.value for name, estimate in rank(study).estimates.items()}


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


def test_with_one_or_two_spaces_it_says_what_it_cannot_know():
    alone, pair = (rank(study_of(dict(list(SPACES.items())[:count]))) for count in (1, 2))
    assert alone.estimates["sharp"].consensus is None and "consensus is unknown" in alone.notes[0]
    assert "only judge each other" in pair.notes[0] and pair.verdict.startswith("Too close to call")


def test_only_a_clear_lead_is_called():
    twins = views_of_one_world({"a": 0.3, "b": 0.3, "c": 1.0}, width=400)[0]
    assert rank(study_of(twins)).verdict.startswith("Too close to call")
    assert rank(study_of(SPACES)).verdict == "sharp is the best single space."


def test_disagreement_leads_to_the_items_that_were_swapped():
    swapped = SPACES["sharp"].copy()
    swapped[[3, 4]] = swapped[[4, 3]]
    ranking = rank(study_of({"a": SPACES["sharp"], "b": swapped}))
    assert sorted(ranking.disagreements("a", "b", 2)) == [3, 4]
    assert 0.95 < ranking.agreement[0, 1] < 1
