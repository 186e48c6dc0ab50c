import csv
from dataclasses import replace

import numpy as np
import pytest
from samples import ok, run, study_of
from scipy import optimize, special, stats
from two_meanings import MEANINGS, judged, space_of, two_meanings

from shapescope.core import api
from shapescope.core.algorithms.preference.preference import (
    Answers,
    learn_preference,
    prior_preference,
)
from shapescope.core.evaluation import pairs
from shapescope.core.evaluation.scoring import score

ONE_MAP = api.MapSettings(api.Grid(4, 3), seeds=1)


@pytest.fixture(scope="module")
def study():
    return two_meanings()


@pytest.fixture(scope="module")
def by_shape(study):
    return judged(study, "shape")


def ranking(study, **options):
    return api.compare(study, settings=ONE_MAP, **options).ranking


@pytest.mark.parametrize("meaning", MEANINGS)
def test_the_users_meaning_wins_and_improves_the_fusion(meaning, study):
    after = judged(study, meaning)
    found = ranking(after)
    assert (found.best, found.sure, found.basis) == (meaning, True, "judgements")
    assert found.verdict.startswith("Settled") and "80 judgements" in found.reason
    truth = MEANINGS[meaning]
    tiers = [score(s, s.space("fused"), classes=truth).means() for s in (study, after)]
    assert tiers[1]["first_tier"] > 1.3 * tiers[0]["first_tier"]


def test_of_two_equals_the_smaller_is_named():
    wide = space_of("shape", 1)
    spaces = {"wide": np.tile(wide, 3), "narrow": wide, "colour": space_of("colour", 2)}
    found = ranking(judged(study_of(spaces), "shape"))
    assert (
        "equally good for finding like items; narrow is smaller" in found.verdict
        and not found.can_be_settled
    )


@pytest.mark.parametrize("slips", [0.5, "none alike"])
def test_answers_that_say_nothing_settle_nothing(slips, study):
    if slips == 0.5:
        study = judged(study, "shape", 9, slips)
    else:
        for _ in range(9):
            study = api.answer(study, api.next_question(study))
    assert ranking(study).judged.outcome == "open"


def test_questions_are_seeded_new_shuffled_and_blind_to_labels(study, by_shape):
    first = api.next_question(study)
    assert (
        first == api.next_question(two_meanings(MEANINGS["colour"])) != api.next_question(study, 1)
    )
    assert len(set(first.candidates) - {first.query}) == 8
    assert api.next_question(study, skip=[first.query]).query != first.query
    assert len({frozenset((each.first, each.second)) for each in by_shape.judgements}) == 80
    where = "id in (" + ", ".join(f"item{i}" for i in range(5)) + ")"
    few = api.next_question(study, where=where)
    assert {few.query, *few.candidates} <= {f"item{i}" for i in range(5)}
    with pytest.raises(api.ShapescopeError, match="nothing left"):
        api.next_question(study, where=where, skip=study.collection.ids)
    with pytest.raises(api.ShapescopeError, match="Not among"):
        api.answer(study, first, [first.query])


def test_a_space_that_is_added_later_is_scored_by_the_same_answers(by_shape):
    found = ranking(study_of({"later": space_of("shape", 7, 48, 0.8)}, study=by_shape))
    assert found.best == "later" and found.basis == "judgements"


def test_a_fitted_fusion_is_never_scored_on_its_judgements(study, by_shape):
    assert by_shape.space("fused").summary.endswith("fitted to 80 judgements.")
    assert "fused" not in ranking(by_shape).judged.shares
    with pytest.raises(api.ShapescopeError, match="fitted to the judgements"):
        api.evaluate(by_shape, "fused", judged=True)
    plain = api.fuse(by_shape, use_judgements=False).space("fused")
    assert plain.weights == study.space("fused").weights


def test_labels_come_before_judgements():
    both = judged(two_meanings(MEANINGS["colour"]), "shape")
    assert (ranking(both).best, ranking(both, use_labels=False).best) == ("colour", "shape")
    assert "Labels decide, and not the 80 judgements." in ranking(both).notes


@pytest.mark.slow
def test_the_commands_keep_export_and_report_judgements(study, by_shape, tmp_path):
    api.save_study(study, path := tmp_path / "s")
    assert "shapescope judge" in ok("compare", path, "--seeds", "1").stderr
    assert "no judgements" in run("judge", path, "--table", tmp_path / "j.csv").stderr
    api.save_study(by_shape, path := tmp_path / "judged")
    found = ok("compare", path, "--json", "--seeds", "1")
    assert [found[key] for key in ("basis", "judgements", "outcome")] == [
        "judgements",
        80,
        "settled",
    ]
    assert found["spaces"][0]["chance"] > 0.9 and found["spaces"][-1]["judged"] is None
    assert api.open_study(path).space("fused").summary == by_shape.space("fused").summary
    ok("judge", path, "--table", tmp_path / "j.csv")
    rows = list(csv.reader((tmp_path / "j.csv").read_text().splitlines()))[1:]
    assert rows == [[j.first, j.second, j.relation, "screen"] for j in by_shape.judgements]
    ok("report", path, tmp_path / "r.html")
    assert "; 80 judgements" in (tmp_path / "r.html").read_text()


def test_judgements_follow_renamed_meshes(own_meshes):
    study = api.build(api.Study(), own_meshes, descriptors=["d2", "depth"], labels="none").study
    question = api.next_question(study)
    study = api.answer(study, question, question.candidates[:3])
    before = ranking(study).judged.shares
    (own_meshes / question.query).rename(own_meshes / f"{question.query}.moved.ply")
    study = api.build(study, own_meshes).study
    assert {each.first for each in study.judgements} == {f"{question.query}.moved.ply"}
    assert ranking(study).judged.shares == pytest.approx(before, abs=0.05)


def test_ranks_are_scipys_and_chained_pairs_follow(study, monkeypatch):
    for name, relation in (("item10", "alike"), ("item20", "alike"), ("item1", "unlike")):
        study = api.judge(study, "item0", name, relation)
    space = study.space("shape")
    gaps = space.distances_from(space.rows) + np.diag(np.full(300, np.inf))
    ranks = stats.rankdata(gaps, axis=1)
    expected = [(0, 10), (0, 20), (0, 1), (10, 20), (10, 1), (20, 10), (20, 1)]
    found = pairs.judged_pairs(study, [space], space.rows)
    assert found.ranks[:, 0].tolist() == [ranks[pair] for pair in expected]
    assert found.alike.tolist() == [second != 1 for _, second in expected]
    sample = pairs.sample_pairs([space], space.rows)
    assert np.abs(sample.ranks[:, 0] - ranks[sample.queries, sample.items]).max() <= 1
    assert sample.weights.sum() == pytest.approx(300 * 299, rel=0.05)
    monkeypatch.setattr(pairs, "_NEAR", 60)
    monkeypatch.setattr(pairs, "_FAR", 100)
    sampled = pairs.judged_pairs(study, [replace(space, vectors=space.vectors + 1e-6)], space.rows)
    assert sampled.ranks == pytest.approx(found.ranks, rel=0.25, abs=3)


def test_the_preference_is_the_mode_of_its_posterior():
    rng = np.random.default_rng(0)
    ranks, queries = np.exp(rng.uniform(0, 5, (120, 2))), np.arange(120) // 8
    nearness = np.log(23 / (ranks + 8))
    alike = rng.random(120) < special.expit(nearness @ [0.3, 2.0])

    def cost(point):
        odds = nearness @ np.exp(point[:2]) + point[2] + point[3:][queries]
        fit = stats.bernoulli.logpmf(alike, 0.05 + 0.9 * special.expit(odds)).sum()
        start, spreads = [*[np.log(1.25)] * 2, *[0] * 16], [1, 1, 2, *[1] * 15]
        return -fit - stats.norm.logpdf(point, start, spreads).sum()

    ours = learn_preference(
        Answers(ranks, alike, queries, np.zeros(120, bool)), prior_preference(np.ones(2))
    )
    assert ours.mean == pytest.approx(optimize.minimize(cost, np.zeros(18)).x[:3], abs=0.03)
