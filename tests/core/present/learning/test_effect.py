from dataclasses import replace

import numpy as np
import pytest
from samples import study_of, views_of_one_world

from shapescope.core import api
from shapescope.core.mapping.maps import MapSettings, map_space
from shapescope.core.present.learning.effect import effect_of, verdict

SPACES, LABELS = views_of_one_world({"raw": 0.7}, count=120)
SETTINGS = MapSettings(seeds=1)


def learned(labels):
    study = api.learn(study_of(SPACES, labels), "raw", name="new")
    return study, effect_of(study, *study.spaces, SETTINGS)


@pytest.fixture(scope="module")
def labelled():
    return learned(LABELS)


def test_items_stay_near_their_places_on_a_map_that_fits_as_well(labelled):
    study, effect = labelled
    before, after = effect.maps.values()
    apart = map_space(study.space("new"), SETTINGS).matching(before)
    moved, moved_apart = (
        before.som.grid.distances(before.som.cells, each.som.cells).mean()
        for each in (after, apart)
    )
    assert moved < 1.5 < moved_apart
    assert after.som.quantisation_error < 1.1 * apart.som.quantisation_error


def test_both_maps_share_their_scales_and_score_as_the_headline_does(labelled):
    study, effect = labelled
    for before, after in effect.charts.values():
        bars = [(each.colour_bar.low, each.colour_bar.high) for each in (before, after)]
        assert bars[0] == bars[1] and before.legend == after.legend
    for name, scores in (("raw", effect.changes.before), ("new", effect.changes.after)):
        assert effect.works.scores.values[name] == pytest.approx(scores)
        assert effect.figures[name] == f"{api.evaluate(study, name)['first_tier']:.0%}"


@pytest.mark.parametrize(
    ("gains", "words"),
    [
        ([0.1, 0.3], "raises the first tier of raw from 50% to 70%"),
        ([-0.1, -0.3], "lowers the first tier of raw from 50% to 30%"),
        ([0.001, 0.003], "raises the first tier of raw by less than a point"),
        ([0.4, -0.38], "makes no clear difference"),
    ],
)
def test_the_headline_claims_only_what_is_beyond_chance(labelled, gains, words):
    before = np.full(100, 0.5)
    changes = replace(labelled[1].changes, before=before, after=before + np.tile(gains, 50))
    assert words in verdict(changes)[0]


def test_without_labels_the_maps_show_kept_neighbours_and_no_score():
    effect = learned(None)[1]
    assert not effect.figures and effect.headings["Where it works"].title == "What stayed"
    kept = effect.works.scores.values["new"].mean()
    assert 0 < kept < 1 and f"replaces {1 - kept:.0%}" in verdict(effect.changes)[0]
