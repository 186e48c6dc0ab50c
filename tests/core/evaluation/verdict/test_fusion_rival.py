"""A single space that clearly beats `fused` is named, and searched by default."""

import numpy as np
import pytest
from samples import ok, study_of, views_of_one_world
from two_meanings import MEANINGS, judged, two_meanings

from shapescope.core import api
from shapescope.core.evaluation.verdict import fusion_rival as module
from shapescope.core.evaluation.verdict.fusion_rival import fusion_rival
from shapescope.core.evaluation.verdict.rank_spaces import rank
from shapescope.core.model.judgements import Judgement


@pytest.fixture(scope="module")
def by_shape():
    """`fused` blends shape and colour, and the labels follow the shape alone."""
    return api.fuse(two_meanings(MEANINGS["shape"]), weights={"shape": 1, "colour": 2})


def test_the_rival_answers_by_default_and_says_so(by_shape):
    assert api.evaluate(by_shape, "shape")["first_tier"] > api.evaluate(by_shape)["first_tier"]
    with pytest.warns(UserWarning, match="By the labels, shape clearly beats fused"):
        found = api.query(by_shape, "item3")
    assert found == api.query(by_shape, "item3", space="shape")
    assert found != api.query(by_shape, "item3", space="fused")
    assert "shape clearly beats fused" in rank(by_shape).verdict
    assert rank(by_shape, use_labels=False).rival is None


def test_the_commands_agree(by_shape, tmp_path):
    api.save_study(by_shape, tmp_path)
    assert ok("compare", tmp_path, "--seeds", 1, "--json")["beats_fused"] == "shape"
    assert ok("query", tmp_path, "item3", "--json")["space"] == "shape"
    assert "clearly beats" in ok("query", tmp_path, "item3").stderr


def test_a_sample_of_a_large_collection_finds_the_same_rival(by_shape, monkeypatch):
    monkeypatch.setattr(module, "_ITEMS", 120)
    assert fusion_rival(by_shape).name == "shape"


def test_a_fusion_that_is_better_has_no_rival():
    spaces, labels = views_of_one_world({"a": 0.7, "b": 0.7, "c": 0.8})
    assert fusion_rival(api.fuse(study_of(spaces, labels))) is None


@pytest.mark.parametrize("seed", range(5))
def test_random_labels_name_no_rival(seed):
    assert fusion_rival(two_meanings(np.random.default_rng(seed).integers(10, size=300))) is None


def test_judgements_name_a_rival_but_marks_do_not():
    study = api.fuse(two_meanings(), weights={"colour": 1})
    after = judged(study, "shape", 12)
    assert fusion_rival(after).sentence.startswith("By your judgements, shape clearly beats")
    marks = (Judgement(j.first, j.second, j.relation, "mark") for j in after.judgements)
    assert fusion_rival(study.judging(*marks)) is None
