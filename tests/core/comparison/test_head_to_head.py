import numpy as np
import pytest
from samples import clusters, ok, run, study_of
from scipy import stats

from shapescope.core import api
from shapescope.core.comparison.head_to_head import class_scores
from shapescope.core.evaluation.scoring import score

VECTORS, CLASSES = clusters(120, 6, noise=0.7)


def spoiled(kind):
    """The same space, but with one class as noise."""
    noise = 1.3 * np.random.default_rng(kind).normal(size=VECTORS.shape)
    return np.where((kind == CLASSES)[:, None], noise, VECTORS)


@pytest.fixture(scope="module")
def study():
    return study_of({"a": spoiled(0), "b": spoiled(1)}, CLASSES)


def test_each_space_wins_the_class_that_the_other_spoils_by_scipys_interval(study):
    found = api.head_to_head(study, "a", "b")
    best, *_, worst = found.leads
    assert [(e.group, found.winner(e)) for e in (best, worst)] == [("kind1", "a"), ("kind0", "b")]
    assert not found.winner(found.overall)
    tiers = [score(study, study.space(n)).values[CLASSES == 1, 1] for n in "ab"]
    assert (best.low, best.high) == pytest.approx(stats.ttest_rel(*tiers).confidence_interval())
    heat = class_scores(study, ["a", "b"])
    assert heat.tiers[heat.classes.index("kind1")] == pytest.approx(np.mean(tiers, axis=1))
    assert set(CLASSES[found.disputed_in("kind3")]) == {3}


def test_without_labels_the_disputed_items_are_still_found_and_a_column_can_judge(study):
    blind = api.relabel(study, "none").study
    found = api.head_to_head(blind, "a", "b")
    assert set(CLASSES[found.disputed[:20]]) == {0, 1} and found.overall is None
    assert (
        api.head_to_head(blind, "a", "b", "class").leads == api.head_to_head(study, "a", "b").leads
    )


def test_the_command_gives_the_same(study, tmp_path):
    api.save_study(study, path := tmp_path / "s")
    found = ok("versus", path, "a", "b", "--json", "--where", "class != kind0")
    assert found["overall"]["winner"] == "a" and len(found["groups"]) == 5
    assert "kind1" in ok("versus", path, "a", "b", "--table", tmp_path / "t.csv").stdout
    assert "two different" in run("versus", path, "a", "a").stderr
