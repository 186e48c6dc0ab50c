import numpy as np
import pytest
from media_samples import text_rows, write_rows
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.algorithms.compression.pruning import keep_all, merge, remove, suggest
from shapescope.core.algorithms.compression.shrinking import CodeSize
from shapescope.core.comparison import plan_trials
from shapescope.core.comparison.plan_trials import Trials
from shapescope.core.evaluation.verdict.rank_spaces import rank
from shapescope.core.present.plan_words import about_a_plan
from shapescope.core.transforms.prune.pruning import prune
from shapescope.core.transforms.shrink import fidelity
from shapescope.core.transforms.shrink.shrinking import shrunk

SETTINGS = api.MapSettings(api.Grid(4, 3), seeds=1)
VECTORS, LABELS = clusters(150, classes=5, width=20, noise=2)


def trials_of(study, name="s", **options):
    space = study.space(name)
    return Trials(study, space, study.shared_rows([space]), SETTINGS, **options)


def words_on(study, plan, **options):
    trials = trials_of(study, **options)
    return about_a_plan(trials, trials.changes(trials.child(plan)))


@pytest.mark.parametrize(("metric", "scale"), [("l1", "none"), ("cosine", "centred")])
@pytest.mark.parametrize("parent", ["s", "half", "codes", "joined"])
def test_a_plan_scores_as_its_space_does_in_a_comparison(metric, scale, parent):
    study = study_of({"s": VECTORS + 3}, LABELS, metric=metric, scale=scale)
    study = prune(study, "s", name="half", keep=0.5)
    study = study.adding(
        shrunk(study, study.space("s"), CodeSize("selection", "int8", 12), "codes")
    )
    study = api.join(study, ["s", "half"], name="joined", dimensions=12)
    trials = trials_of(study, parent)
    whole = keep_all(trials.parent.dimensions)
    for plan in (remove(whole, {1, 2}), merge(whole, {1, 2, 3}), suggest(trials.parent.points, 4)):
        changes = trials.changes(trials.child(plan))
        tiers = rank(prune(study, parent, name="kept", plan=plan), [parent, "kept"]).tiers
        assert changes.before == pytest.approx(tiers[parent])
        assert changes.after == pytest.approx(tiers["kept"])


def test_a_set_of_questions_scores_a_plan_as_it_does_the_space(tmp_path):
    rows = [[name, text] for name, _, text in text_rows()]
    items = write_rows(tmp_path / "items.csv", rows, ("id", "text"))
    study = api.build(api.Study(), items, descriptors=["characters"]).study
    pairs = [[" ".join(text.split()[1:4]), name] for name, text in rows]
    study = api.queries(
        study, write_rows(tmp_path / "asked.csv", pairs, ("question", "item"))
    ).study
    parent, (questions,) = study.space("characters"), study.query_sets
    trials, plan = trials_of(study, parent.name, asked=questions), keep_all(3)
    changes = trials.changes(trials.child(plan))
    study = prune(study, parent.name, name="kept", plan=plan)
    scores = rank(study, [parent.name, "kept"], queries=questions.name).per_query
    assert changes.before == pytest.approx(scores[parent.name])
    assert changes.after == pytest.approx(scores["kept"]) and changes.gains.any()


def test_only_groups_that_matter_have_a_sure_cost():
    noise = np.random.default_rng(3).normal(size=(150, 21))
    signal = clusters(150, classes=5, width=4, noise=0.5)[0]
    columns = np.hstack([signal, 3 * noise[:, :1], 0.02 * noise[:, 1:]])
    trials = trials_of(study_of({"s": columns}, LABELS, metric="l2", scale="none"))
    groups = [np.arange(4), *np.arange(4, 25)[:, None]]
    useful, harmful, *idle = trials.costs(keep_all(25), trials.unchanged, groups)
    assert useful.is_sure and useful.gain < -0.1 and harmful.is_sure and harmful.gain > 0.05
    assert not any(cost.is_sure for cost in idle)
    now = trials.changes(trials.child(keep_all(4)))
    last, back = trials.costs(keep_all(4), now, groups[:2])
    assert last is None and back.is_sure and back.gain < 0


def test_the_headline_claims_no_more_than_the_queries_show():
    padded = study_of({"s": np.hstack([VECTORS, np.zeros((150, 2))])}, LABELS, metric="l2")
    assert words_on(padded, keep_all(20))[0].endswith("scores the same on every query.")
    assert " loses " in words_on(padded, keep_all(2))[0]
    assert words_on(padded, keep_all(20), use_labels=False)[0].endswith("nearly the same items.")
    headline, line = words_on(padded, keep_all(2), use_labels=False)
    assert headline.endswith("partly other items.") and "tier" not in line
    few = study_of({"s": np.hstack([VECTORS, np.zeros((150, 2))])[:15]}, LABELS[:15] % 2)
    assert words_on(few, keep_all(20))[0].endswith("cannot be judged by 15 queries.")


def test_equal_gains_and_losses_are_not_called_harmless():
    """Which half of pure noise is kept changes every query, and the mean by little."""
    noise = np.random.default_rng(0).normal(size=(60, 8))
    headline, _ = words_on(study_of({"s": noise}, np.arange(60) % 10, metric="l2"), keep_all(4))
    assert headline.endswith("is not clearly better or worse.")


def test_a_score_in_a_sample_says_so(monkeypatch):
    for module in (plan_trials, fidelity):
        monkeypatch.setattr(module, "ESTIMATE_ROWS", 60)
    monkeypatch.setattr(fidelity, "_SEEDS", 3)
    line = words_on(study_of({"s": VECTORS}, LABELS), keep_all(10))[1]
    assert "This is a sample of" in line and "Compare has all" in line


def test_suggestions_beat_chance_on_the_curve_which_ends_at_the_whole_space():
    trials = trials_of(study_of({"s": np.hstack([VECTORS, np.zeros((150, 60))])}, LABELS))
    curve = trials.curve()
    assert curve.counts[-1] == 80 and curve.suggested[-1] == trials.unchanged.before.mean()
    quarter = curve.counts.index(20)
    assert curve.suggested[quarter] == pytest.approx(curve.suggested[-1], abs=0.01)
    assert curve.random[quarter] < curve.suggested[quarter] - 0.05
