import numpy as np
from driving import (
    CTRL,
    KEY,
    choose,
    click,
    click_chart,
    controls_in_view,
    data_offers,
    dialog,
    drag_chart,
    drop,
    pick_space,
    press,
    settle,
    visit_everything,
)
from PySide6.QtTest import QTest
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.algorithms.compression.shrinking import CodeSize


def test_planes_are_removed_merged_and_brought_back(opened):
    click(opened.tabs["prune"])
    pick_space(opened, "d2")
    prune = opened.prune
    click_chart(prune.planes.view, 19, 5)
    assert prune.planes.chosen == {1}
    press(opened, KEY.Key_Delete)
    settle(opened)
    drag_chart(prune.planes.view, (4, 3), (32, 7))
    click(prune.merge)
    settle(opened)
    assert prune.planes.trial.plan[:2] == ((0, 2, 3), (4,))
    assert [row[:2] for row in prune.scores.table.rows] == [
        ["Original", 64],
        ["Pruned", 61],
        ["PCA", 61],
        ["Random", 61],
    ]
    press(opened, KEY.Key_Z, CTRL)
    settle(opened)
    assert len(prune.planes.trial.plan) == 63
    opened.menus.named["Redo"].trigger()
    settle(opened)
    assert prune.answer.text().startswith("With 61 of its 64 components, d2 finds")
    click(prune.planes.options)
    QTest.keyClick(prune.planes.slider, KEY.Key_PageUp)
    deviations, chosen = prune.planes.trial.flags.deviation, sorted(prune.planes.chosen)
    assert len(chosen) == 7 and deviations[chosen].max() <= np.delete(deviations, chosen).min()
    click(prune.keep)
    settle(opened)
    assert opened.bench.study.space("d2-pruned").dimensions == 61
    assert opened.spaces.items["d2-pruned"].parent() is opened.spaces.items["d2"]


def test_a_point_of_the_curve_is_previewed_and_kept(opened):
    click(opened.tabs["prune"])
    pick_space(opened, "sprh")
    prune = opened.prune
    click(prune.curve.options)
    choose(prune.curve.precision, "int8")
    point = next(p for p in prune.curve.found.points if p.size == CodeSize("learned", "int8", 16))
    click_chart(prune.curve.view, 4, point.share)
    settle(opened)
    assert prune.point.size.bytes == 16 and prune.after.chart.title.startswith("Shrunk")
    assert prune.results.isVisible() and not prune.planes.isVisible()
    shown, size = prune.results.strips[1].cards.rows.tolist(), prune.point.size
    click(prune.keep)
    settle(opened)
    study = opened.bench.study
    assert study.space("sprh-16b").recipe.size == size and prune.planes.isVisible()
    assert opened.bench.selection.space == "sprh-16b" and "where sprh takes" in prune.answer.text()
    press(opened, KEY.Key_E, CTRL)
    assert "Recipe" in data_offers(opened) and dialog(opened).space.value == "sprh-16b"
    found = api.query(study, study.collection.ids[0], space="sprh-16b", top=len(shown))
    assert [study.collection.row(name) for name, _ in found] == shown
    opened.bench.history.apply(
        "Shrinking", api.prune(study, "d2", name="bits", bytes=4, precision="bits")
    )
    pick_space(opened, "bits")
    assert prune.results.isVisible() and "bits takes 4 bytes" in prune.answer.text()
    assert len(list(visit_everything(opened))) == 5 and not opened.failures


def test_the_size_that_loses_nothing_is_the_answer_and_one_click_keeps_it(window, tmp_path):
    vectors, labels = clusters(300, width=32)
    api.save_study(study_of({"s": vectors}, labels), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    click(window.tabs["prune"])
    settle(window)
    prune = window.prune
    size = prune.curve.found.lossless.size
    assert prune.answer.text().endswith(f"to {size.bytes} bytes an item, and loses nothing.")
    assert controls_in_view(window) <= 15
    click(prune.keep)
    settle(window)
    assert window.bench.study.space(window.bench.selection.space).recipe.size == size
    assert not prune.keep.isEnabled() and not window.failures


def test_the_curve_says_what_its_mark_is_for(opened):
    click(opened.tabs["prune"])
    pick_space(opened, "sprh")
    curve = opened.prune.curve
    assert curve.found.claim == "loses nothing" and "cannot tell" in opened.prune.detail.text()
    click(curve.options)
    choose(curve.purpose, "Classes only")
    settle(opened)
    assert curve.found.claim == "loses nothing of classes"


def test_correlated_components_are_merged_each_with_its_partner(opened):
    click(opened.tabs["prune"])
    pick_space(opened, "sprh")
    prune = opened.prune
    flags = prune.planes.trial.flags
    click(prune.planes.options)
    click(prune.planes.flags["correlated"])
    click(prune.merge)
    settle(opened)
    plan = prune.planes.trial.plan
    assert len(plan) == 625 - flags.correlated.sum() and sum(len(group) > 1 for group in plan) > 5
