import threading

import numpy as np
import pytest
from driving import (
    KEY,
    accept,
    click,
    click_line,
    dialog,
    drag,
    drop,
    pixels,
    press,
    settle,
    shown_rows,
    until,
)
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from samples import QUICK, write_turned

from shapescope.core import api
from shapescope.core.media.registry import MESH
from shapescope.qtapp.viewer import frames


@pytest.mark.parametrize("opengl", [True, False])
def test_from_a_folder_to_a_query_in_the_viewer(new_window, meshes, tmp_path, monkeypatch, opengl):
    readers = set()
    monkeypatch.setitem(
        vars(MESH),
        "load",
        lambda path: readers.add(threading.current_thread()) or api.read_mesh(path),
    )
    if not opengl:
        monkeypatch.setattr(frames, "make_context", lambda surface: None)
    window = new_window()
    drop(window, meshes)
    settle(window)
    assert (
        len(window.bench.analysis.comparison.maps) == 19
        and window.job_bar.summary.text() == "60 items, 20 classes"
    )
    drop(window, write_turned(meshes / "chair/chair-02.ply", tmp_path / "mine.obj"))
    settle(window)
    scene = window.inspector.viewer
    assert scene.frames.uses_opengl == opengl
    assert [panel.caption for panel in scene.panels] == ["Query: mine.obj", "chair-02"]
    before = pixels(scene)
    amber, clay = before[:, 0] > before[:, 2] + 40, before[:, 2] > before[:, 0] + 25
    assert amber.mean() > 0.01 and clay.mean() > 0.01
    drag(scene, QPoint(50, 50), QPoint(130, 70))
    settle(window)
    assert (pixels(scene) != before).mean() > 0.02
    assert readers and threading.main_thread() not in readers and not window.failures


def test_results_are_paged_marked_requeried_and_stepped_back_through(opened):
    click(opened.tabs["retrieve"])
    settle(opened)
    study, retrieve, first = opened.bench.study, opened.retrieve, shown_rows(opened)
    ranked = [
        study.collection.row(name)
        for name, _ in api.query(study, study.collection.ids[0], top=2 * len(first))
    ]
    click(retrieve.later)
    assert first + shown_rows(opened) == ranked
    press(opened, KEY.Key_PageUp)
    strip = retrieve.rows.rows[0].strip
    click(strip.viewport(), strip.visualRect(strip.model().index(4)).topLeft() + QPoint(12, 12))
    settle(opened)
    assert shown_rows(opened)[0] == first[4]
    click_line(strip, 3, twice=True)
    settle(opened)
    assert opened.bench.selection.query.item != opened.bench.study.collection.ids[0]
    assert not opened.bench.selection.query.good
    press(opened, KEY.Key_Backspace)
    press(opened, KEY.Key_Backspace)
    settle(opened)
    assert shown_rows(opened) == first
    distances = strip.cards.answer.distances
    click(retrieve.more)
    click(retrieve.rerank)
    settle(opened)
    assert not np.array_equal(strip.cards.answer.distances[:4], distances[:4])


def test_weights_are_scored_as_they_change_and_leave_fused_alone(opened):
    click(opened.tabs["retrieve"])
    click(opened.retrieve.more)
    click(opened.retrieve.weights)
    for name, slider in dialog(opened).sliders.items():
        assert slider.value() == round(100 * opened.bench.study.space("fused").weights.get(name, 0))
        QTest.keyClick(slider, KEY.Key_End if name in QUICK[2:] else KEY.Key_Home)
    sheet, fused = dialog(opened), opened.bench.study.space("fused")
    until(lambda: "First tier" in sheet.score.text())
    promised = sheet.score.text()
    QTest.keyClicks(sheet.name, "fused")
    assert not sheet.go.isEnabled()
    QTest.keyClicks(sheet.name, "-mine")
    accept(opened)
    study, ranking = opened.bench.study, opened.bench.analysis.ranking
    assert study.space("fused-mine").weights == {"d2": 0.5, "ray": 0.5}
    assert study.space("fused") is fused
    assert promised.startswith(f"First tier {ranking.first_tiers['fused-mine']:.0%}, against")


def test_the_results_of_every_space_turn_to_face_like_the_query(opened):
    click(opened.tabs["retrieve"])
    click(opened.retrieve.every)
    settle(opened)
    strips = [row.strip for row in opened.retrieve.rows.rows[:2]]
    for strip in strips:
        cards, height = strip.cards, strip.itemDelegate().face_height
        for row in cards.rows.tolist():
            assert opened.bench.facing_pictures.get(cards.collection, row, height, cards.query)


def test_a_class_that_was_found_whole_is_said_to_be(opened):
    study = opened.bench.study
    name = next(
        each
        for each in study.collection.ids
        if all(hit.split("/")[0] == each.split("/")[0] for hit, _ in api.query(study, each, top=2))
    )
    click(opened.tabs["retrieve"])
    opened.bench.selection.ask_by(study.collection.row(name))
    settle(opened)
    row = opened.retrieve.rows.rows[0]
    assert row.hits.text() == "all 2 others of the class found"
    assert [row.strip.cards.grade(place) for place in range(4)] == ["hit", "hit", "", ""]


def test_a_study_closes_while_one_of_several_rows_has_the_focus(opened):
    opened.bench.selection.ask_by(3)
    opened.go("retrieve")
    opened.retrieve.every.setChecked(True)
    settle(opened)
    opened.retrieve.rows.focus(0)
    opened.files.close()
    settle(opened)
    assert opened.bench.selection.current is None
