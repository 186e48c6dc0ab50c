import pytest
from driving import CTRL, KEY, accept, choose, click, dialog, menu, pick_space, press, settle
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit
from samples import QUICK

from shapescope.core import api
from shapescope.core.deploy.script import python_script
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


def test_a_space_is_renamed_and_joined_and_its_script_makes_it_again(opened):
    pick_space(opened, "sprh")
    menu(opened, "Rename…")
    QTest.keyClicks(dialog(opened).findChild(QLineEdit), "angles")
    accept(opened)
    assert opened.bench.selection.space == "angles" and "sprh" not in opened.spaces.items
    menu(opened, "Joined into One Vector…")
    accept(opened)
    study, scope = opened.bench.study, {}
    assert "angles" in study.space("joined").parents and not opened.spaces.items["joined"].parent()
    with pytest.warns(api.NoteWarning):
        exec(python_script(study, "joined"), scope)
    made, kept = scope["space"].vectors, study.space("joined").vectors
    assert made @ made.T == pytest.approx(kept @ kept.T, abs=1e-3)
