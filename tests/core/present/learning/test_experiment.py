import json
from dataclasses import replace

import numpy as np
import pytest
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.model.merging import with_judged_meanwhile
from shapescope.core.present.learning.experiment import finding

POINTS, LABELS = clusters()


@pytest.fixture(scope="module")
def study():
    study = study_of({"raw": POINTS, "other": POINTS[:, ::2]}, LABELS)
    return study.with_experiment(api.sweep(study, "raw", sizes=[10, 20], trials=3))


@pytest.mark.parametrize(
    ("leads", "words"),
    [
        ((0.1, 0.1), "clustering beats quasi-random"),
        ((0.001, 0.1), "k-means beats quasi-random"),
        ((-0.1, 0.001), "quasi-random samples beat the ERC tree"),
        ((0.001, -0.001), "not clearly better"),
    ],
)
def test_a_lead_must_exceed_the_scatter_of_the_trials(study, leads, words):
    quality = np.full((3, 2, 3), 0.5)
    quality[:2] += np.reshape(leads, (2, 1, 1)) + np.array([-0.01, 0, 0.01])
    assert words in finding(study, replace(study.experiments[0], quality=quality)).headline


def test_a_saved_experiment_is_current_until_its_space_or_the_labels_change(study, tmp_path):
    api.save_study(study, tmp_path / "s")
    opened = api.open_study(tmp_path / "s")
    (sweep,) = opened.experiments
    assert np.array_equal(sweep.quality, study.experiments[0].quality)
    assert "out of date" not in finding(opened, sweep).headline
    relabelled = study_of({"raw": POINTS}, np.random.default_rng(0).permutation(LABELS).tolist())
    for changed in (api.regauge(opened, "raw", "cosine", "standard"), relabelled):
        assert "out of date" in finding(changed, sweep).headline


def test_a_damaged_experiment_does_not_keep_the_study_from_opening(study, tmp_path):
    api.save_study(study, tmp_path / "s")
    path = tmp_path / "s" / "study.json"
    manifest = json.loads(path.read_text())
    manifest["experiments"][0]["sizes"] = [10]
    path.write_text(json.dumps(manifest))
    assert api.open_study(tmp_path / "s").experiments == ()


def test_the_newest_of_each_setup_is_kept_as_long_as_its_space(study):
    again, foreign = replace(study.experiments[0]), replace(study.experiments[0], corpus="b.study")
    more = study.with_experiment(foreign).with_experiment(again)
    assert more.experiments == (foreign, again)
    assert more.without("other").experiments and not more.without("raw").experiments


def test_an_edit_keeps_an_experiment_that_ended_meanwhile(study):
    base = replace(study, experiments=())
    merged = with_judged_meanwhile(base.without("other"), base, study)
    assert merged.experiments == study.experiments
