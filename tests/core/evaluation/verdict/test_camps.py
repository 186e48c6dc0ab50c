"""Spaces that group the items in different ways, and the one click that chooses between them."""

import numpy as np
import pytest
from samples import ok, study_of, views_of_one_world
from two_meanings import COUNT, MEANINGS, alike, space_of

from shapescope.core import api
from shapescope.core.evaluation.scoring import score
from shapescope.core.evaluation.verdict.rank_spaces import rank

SPACES = {
    "outline": space_of("shape", 1),
    "edges": space_of("shape", 2, noise=1.4),
    "hues": space_of("colour", 3),
    "tints": space_of("colour", 4, noise=1.4),
}
LEADERS = {"shape": "outline", "colour": "hues"}


@pytest.fixture(scope="module")
def study():
    return api.fuse(study_of(SPACES))


def test_camps_are_the_headline_and_their_leaders_contend(study):
    ranking = rank(study)
    assert sorted(ranking.camps) == [("hues", "tints"), ("outline", "edges")]
    assert ranking.verdict.startswith("What do you mean by alike?") and not ranking.sure
    assert {"hues", "outline"} <= set(ranking.contenders)


def test_better_and_worse_views_of_one_grouping_form_no_camps():
    spaces = views_of_one_world({"sharp": 0.1, "poor": 0.8, "bad": 1.4, "awful": 3})[0]
    study = study_of(spaces)
    assert rank(study).camps == [] and api.next_question(study).choices == ()


def test_labels_leave_nothing_to_choose():
    assert rank(study_of(SPACES, MEANINGS["shape"])).camps == []


@pytest.mark.parametrize("seed", range(4))
def test_the_first_screen_shows_each_leaders_own_near_results(study, seed):
    question = api.next_question(study, seed)
    assert sum(question.choices, ()) == question.candidates
    assert len({question.query, *question.candidates}) == 9
    for meaning, leader in LEADERS.items():
        near = {item for item, _ in api.query(study, question.query, space=leader, top=8)}
        (own,) = [set(choice) for choice in question.choices if set(choice) <= near]
        assert len(own & set(alike(question, meaning))) >= 3


@pytest.mark.parametrize("meaning", MEANINGS)
def test_one_choice_turns_the_ranking_and_the_fusion(study, meaning):
    question = api.next_question(study)
    hits = set(alike(question, meaning))
    chosen = max(question.choices, key=lambda choice: len(hits.intersection(choice)))
    after = api.answer(study, question, chosen)
    ranking = rank(after)
    assert (ranking.best, ranking.basis, ranking.camps) == (LEADERS[meaning], "judgements", [])
    before, now = (
        score(each, each.space("fused"), classes=MEANINGS[meaning]).means()["first_tier"]
        for each in (study, after)
    )
    assert now > max(before, 0.85) and api.next_question(after).choices == ()


def test_three_camps_each_get_a_row():
    rng = np.random.default_rng(0)
    third = rng.normal(size=(10, 24))[rng.integers(10, size=COUNT)] + rng.normal(size=(COUNT, 24))
    question = api.next_question(study_of(SPACES | {"texture": third}))
    assert list(map(len, question.choices)) == [3, 3, 3]


def test_the_command_lists_the_camps_and_says_how_to_choose(study, tmp_path):
    api.save_study(study, tmp_path)
    camps = ok("compare", tmp_path, "--seeds", 1, "--json")["camps"]
    assert sorted(camps) == [["hues", "tints"], ["outline", "edges"]]
    assert "one click, run: shapescope judge" in ok("compare", tmp_path, "--seeds", 1).stderr
