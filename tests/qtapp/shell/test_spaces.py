from driving import CTRL, KEY, accept, choose, click, dialog, menu, pick_space, press, settle
from PySide6.QtWidgets import QComboBox
from samples import QUICK

from shapescope.qtapp.shell.space_row import tick_area


def test_the_sidebar_is_the_ranking_and_a_space_keeps_its_place_when_unticked(opened):
    def listed():
        return sorted(opened.spaces.items, key=lambda n: tree.visualItemRect(items()[n]).top())

    tree, items = opened.spaces.tree, lambda: opened.spaces.items
    tiers = opened.bench.analysis.comparison.first_tiers
    wanted = ["fused", *sorted(QUICK, key=lambda name: -tiers[name])]
    assert listed() == wanted
    assert f"{tiers[wanted[1]]:.0%} of the closest results" in opened.compare.verdict.meaning.text()
    click(tree.viewport(), tick_area(tree.visualItemRect(items()[wanted[1]])).center())
    settle(opened)
    assert opened.bench.selection.hidden == {wanted[1]} and listed() == wanted


def test_a_metric_is_changed_and_undone(opened):
    pick_space(opened, "d2")
    menu(opened, "Metric and Scaling…")
    choose(dialog(opened).findChild(QComboBox), "L2")
    accept(opened)
    assert opened.bench.study.space("d2").metric.name == "l2" and "unsaved" in opened.windowTitle()
    press(opened, KEY.Key_Z, CTRL)
    assert (
        opened.bench.study.space("d2").metric.name == "l1" and "unsaved" not in opened.windowTitle()
    )
