import numpy as np
import pytest
from samples import study_of, views_of_one_world

from shapescope.core import api
from shapescope.core.comparison.where_it_works import where_it_works
from shapescope.core.present.maps.panels import (
    DIFFERENCE,
    HISTOGRAM,
    PLANES,
    WORKS,
    PanelStyle,
    panel,
)


@pytest.fixture(scope="module")
def drawn():
    spaces, labels = views_of_one_world({"sharp": 0.1, "blurred": 1.0, "lost": 4.0})
    sharp = spaces["sharp"]
    spaces["padded"] = np.hstack([sharp[:, :6], 2 * sharp[:, :4], np.zeros((len(sharp), 3))])
    study = study_of(spaces, labels)
    comparison = api.compare(study, settings=api.MapSettings(api.Grid(6, 5), seeds=1))
    works = where_it_works(study, comparison)
    return lambda kind, name, **style: panel(
        kind, study, comparison, works, name, PanelStyle(**style)
    )


def test_a_better_space_has_more_colour_on_the_same_scale(drawn):
    charts = [drawn(WORKS, name).chart for name in ("sharp", "blurred", "lost")]
    ink = [chart.layers[0].rgba[..., 3].mean() for chart in charts]
    assert ink[0] > 1.1 * ink[1] and ink[1] > 1.5 * ink[2]
    assert len({(chart.colour_bar.low, chart.colour_bar.high) for chart in charts}) == 1
    assert charts[0].legend == charts[2].legend and len(charts[0].legend) == 15


def test_a_difference_is_blue_where_the_space_wins_and_orange_where_it_loses(drawn):
    def blue_over_red(name, reference):
        rgba = drawn(DIFFERENCE, name, reference=reference).chart.layers[0].rgba.astype(int)
        return (rgba[..., 2] - rgba[..., 0])[rgba[..., 3] > 150]

    assert (blue_over_red("sharp", "lost") > 0).all() and (blue_over_red("lost", "sharp") < 0).all()
    assert drawn(DIFFERENCE, "lost", reference="lost").chart is None


def test_histograms_share_their_axes_and_none_is_cut(drawn):
    charts = [drawn(HISTOGRAM, name).chart for name in ("sharp", "blurred", "lost", "padded")]
    assert len({(chart.x.limits, chart.y.limits) for chart in charts}) == 1
    assert max(chart.layers[0].heights.max() for chart in charts) <= charts[0].y.limits[1]


@pytest.mark.parametrize("order", ["index", "similarity"])
def test_all_planes_are_shown_and_the_wasted_ones_marked(drawn, order):
    found, names = drawn(PLANES, "padded", order=order), [f"c{i}" for i in range(13)]
    assert sorted(found.planes.order) == list(range(13))
    assert found.caption == "7 of 13 wasted: 3 flat, 4 redundant" and found.warn
    assert found.planes.about(names, 0) == "c0 is redundant: it follows c6"
    assert "flat" in found.planes.about(names, 12) and found.planes.about(names, 5) == "c5"
    assert not drawn(PLANES, "lost").warn
