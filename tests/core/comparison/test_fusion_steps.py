"""What a fusion owes to whitening, to re-ranking, and to combining spaces."""

import numpy as np
import pytest
from samples import clusters, ok, study_of, views_of_one_world

from shapescope.core import api

ONE_MAP = api.MapSettings(api.Grid(4, 3), seeds=1)
SPACES, LABELS = views_of_one_world({"a": 0.5, "b": 0.7})
NOISE = {"noise": np.random.default_rng(0).normal(size=(300, 40))}


@pytest.fixture(scope="module")
def study():
    return api.fuse(study_of(SPACES | NOISE, LABELS))


def alone(study, name, rerank):
    return api.evaluate(api.fuse(study, weights={name: 1}, rerank=rerank))["first_tier"]


def test_the_credit_gives_each_step_as_a_fusion_of_the_best_alone_scores_it(study):
    found = api.compare(study, settings=ONE_MAP)
    whitened, reranked = alone(study, "a", False), alone(study, "a", True)
    assert list(found.steps) == ["a"]
    assert found.ranking.credit == (
        f"Whitened, a gives {whitened:.0%}, and re-ranked too, {reranked:.0%}. fused does that to "
        f"2 of 3 spaces together, and gives {api.evaluate(study)['first_tier']:.0%}."
    )


def test_the_steps_can_change_the_winner():
    clean, labels = clusters(300, 10, 30, noise=0.5)
    rng = np.random.default_rng(1)
    glare = 9 * rng.normal(size=(300, 1)) * np.eye(30)[0]
    spaces = {"glaring": clean + glare, "blurred": clusters(300, 10, 30, noise=1.5, seed=2)[0]}
    study = study_of(spaces, labels, metric="l2", scale="none")
    ranking = api.compare(study, settings=ONE_MAP, steps=True).ranking
    assert ranking.best == "blurred" and "re-ranked, glaring leads" in ranking.verdict


def test_the_command_scores_every_space_on_request(study, tmp_path):
    api.save_study(study, tmp_path)
    entries = ok("compare", tmp_path, "--seeds", 1, "--steps", "--json")["spaces"]
    found = {entry["name"]: entry["reranked"] for entry in entries}
    assert found.pop("fused") is None
    assert found == pytest.approx({name: alone(study, name, True) for name in SPACES | NOISE})
    assert "Only labels" in ok("compare", tmp_path, "--seeds", 1, "--steps", "--no-labels").stderr
