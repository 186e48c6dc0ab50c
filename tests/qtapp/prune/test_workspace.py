import numpy as np
import pytest
from driving import (
    CTRL,
    KEY,
    choose,
    click,
    click_chart,
    click_tab,
    controls_in_view,
    data_offers,
    dialog,
    drag,
    drop,
    export_shown,
    pick_space,
    press,
    settle,
    visit_everything,
)
from PySide6.QtCore import QPointF
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.algorithms.compression.shrinking import CodeSize


def open_in_prune(window, folder, vectors, labels):
    api.save_study(study_of({"s": vectors}, labels), folder / "s")
    drop(window, folder / "s")
    settle(window)
    click(window.tabs["prune"])
    settle(window)
    return window.prune


@pytest.fixture
def prune(window, tmp_path):
    """Components 20 to 29 repeat the first ten, and 30 and 31 are flat."""
    vectors, labels = clusters(120, classes=6, width=20, noise=2)
    columns = np.hstack([vectors, 0.9 * vectors[:, :10], np.zeros((120, 2))])
    return open_in_prune(window, tmp_path, columns, labels)


def plane(planes, component):
    left, top, right, bottom = planes.sheet.boxes[component]
    return planes.to_pixels.map(QPointF(left + right, top + bottom) / 2).toPoint()


def heading(planes, number):
    block = planes.sheet.blocks[number]
    return planes.to_pixels.map(QPointF(block.left + 8, block.top + 8)).toPoint()


def is_grey(planes, component):
    return planes.grab().toImage().pixelColor(plane(planes, component)).hsvSaturation() < 30


def select(page, rule):
    page.rules.aboutToShow.emit()
    next(each for each in page.rules.actions() if each.text().startswith(rule)).trigger()


def test_a_group_costs_what_it_said_greys_out_and_comes_back(window, prune):
    page, planes = prune.components, prune.components.planes
    assert prune.answer.text() == "s has 32 components, and 12 are flat or redundant."
    compared = window.bench.analysis.ranking.score_text("s").removeprefix("first tier ")
    assert prune.detail.text().endswith(f"is {compared}, as in Compare.")
    members, cost, places = (
        planes.sheet.tiles.groups[0].members,
        planes.costs[0],
        planes.sheet.boxes,
    )
    assert not is_grey(planes, members[0]) and not prune.keep.isVisible()
    click(planes, heading(planes, 0))
    assert not planes.costs and is_grey(planes, members[0])
    settle(window)
    assert page.changes.gains.mean() == pytest.approx(cost.gain) != 0
    assert planes.costs[0].gain == pytest.approx(-cost.gain)
    assert np.array_equal(planes.sheet.boxes, places) and page.maps.after.chart
    dot = page.curve.chart.layers[-1]
    assert (2 ** dot.x[0], dot.y[0]) == pytest.approx(
        (32 - len(members), page.changes.after.mean())
    )
    helped, hurt = (side.shown[0].example.scores for side in page.results.sides)
    assert helped[1] > helped[0] and hurt[1] < hurt[0]
    click(planes, heading(planes, 0))
    settle(window)
    assert not is_grey(planes, members[0]) and not page.results.strips
    assert not window.bench.drafts.unfinished() and not window.failures


def test_planes_are_selected_merged_put_back_undone_and_kept(window, prune, user, tmp_path):
    page, planes = prune.components, prune.components.planes
    choose(page.grouping, "In their order")
    settle(window)
    drag(planes, plane(planes, 0), plane(planes, 1))
    assert planes.chosen == {0, 1}
    press(window, KEY.Key_Delete)
    for component in (1, 4, 6):
        click(planes, plane(planes, component), CTRL)
    assert controls_in_view(window) <= 20 and page.put_back.text() == "Put back 1"
    click(page.merge)
    assert page.plan[:2] == ((1, 4, 6), (2,))
    select(page, "Removed or summed (4)")
    click(page.put_back)
    assert len(page.plan) == 32
    select(page, "Redundant (10)")
    click(page.merge)
    assert page.plan[:10] == tuple((each, each + 20) for each in range(10))
    select(page, "Flat")
    click(page.remove)
    press(window, KEY.Key_Z, CTRL)
    settle(window)
    assert prune.answer.text().startswith("With 22 of its 32 components, s ")
    export_shown(window, user, "Component planes", tmp_path / "planes.png")
    assert (tmp_path / "planes.png").exists()
    promised = page.changes.after.mean()
    click(prune.keep)
    settle(window)
    assert window.spaces.items["s-pruned"].parent() is window.spaces.items["s"]
    assert window.bench.analysis.ranking.scores["s-pruned"][0] == pytest.approx(promised)
    assert not window.bench.drafts.unfinished() and not window.failures


def test_the_inspector_removes_a_component_from_the_plan(window, prune):
    click(window.tabs["compare"])
    window.bench.selection.inspect("s", 7)
    settle(window)
    click(remove := window.compare.components.remove)
    assert remove.text() == "Put this component back"
    click(window.tabs["prune"])
    settle(window)
    assert np.flatnonzero(prune.components.planes.sums == 0).tolist() == [7]
    assert prune.answer.text().startswith("With 31 of its 32")


def test_without_labels_nothing_is_said_to_help_and_the_last_plane_stays(window, tmp_path):
    prune = open_in_prune(window, tmp_path, clusters(60, width=2)[0], None)
    planes = prune.components.planes
    for component in (0, 1):
        click(planes, plane(planes, component))
        settle(window)
    assert prune.components.plan == ((1,),) and prune.answer.text().endswith("partly other items.")
    assert [each.text() for each in prune.components.results.headings] == ["Changed most", ""]
    assert not window.failures


def test_a_point_of_the_curve_is_previewed_and_kept(opened):
    click(opened.tabs["prune"])
    click_tab(opened.prune.tabs, "Bytes")
    pick_space(opened, "sprh")
    prune, page = opened.prune, opened.prune.bytes
    assert page.found.claim == "loses nothing" and "cannot tell" in prune.detail.text()
    choose(page.precision, "int8")
    point = next(p for p in page.found.points if p.size == CodeSize("learned", "int8", 16))
    click_chart(page.curve, 4, point.share)
    settle(opened)
    assert page.point.size.bytes == 16 and page.maps.after.chart
    size, promised = page.point.size, page.results.changes.after.mean()
    click(prune.keep)
    settle(opened)
    study = opened.bench.study
    assert study.space("sprh-16b").recipe.size == size
    assert opened.bench.analysis.ranking.scores["sprh-16b"][0] == pytest.approx(promised)
    assert opened.bench.selection.space == "sprh-16b" and "where sprh takes" in prune.answer.text()
    press(opened, KEY.Key_E, CTRL)
    assert "Recipe" in data_offers(opened) and dialog(opened).space.value == "sprh-16b"
    opened.bench.history.apply(
        "Shrinking", api.prune(study, "d2", name="bits", bytes=4, precision="bits")
    )
    pick_space(opened, "bits")
    assert page.results.changes and "bits takes 4 bytes" in prune.answer.text()
    assert len(list(visit_everything(opened))) == 6 and not opened.failures


def test_the_size_that_loses_nothing_is_the_answer_beside_the_plan(window, tmp_path):
    prune = open_in_prune(window, tmp_path, *clusters(300, width=32))
    page = prune.bytes
    click(prune.components.suggest)
    settle(window)
    click_tab(prune.tabs, "Bytes")
    settle(window)
    size = page.found.lossless.size
    assert prune.answer.text().endswith(
        f"{size.bytes} bytes an item, and on average loses nothing."
    )
    assert page.plan_point.bytes == 32 and page.curve.chart.layers[-1].label == "Your plan"
    assert controls_in_view(window) <= 15
    choose(page.purpose, "Classes only")
    settle(window)
    assert page.found.claim == "loses nothing of classes"
    size = page.found.lossless.size
    click(prune.keep)
    settle(window)
    assert window.bench.study.space(window.bench.selection.space).recipe.size == size
    assert not prune.keep.isVisible() and not window.failures
