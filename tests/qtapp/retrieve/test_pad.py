import pytest
from driving import CTRL, KEY, click, controls_in_view, drag, drop, press, settle, shown_rows
from listening import with_sight
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from shapescope.core import api
from shapescope.core.media.image.drawings import strokes_image


@pytest.fixture
def seeing(window, built, tmp_path, monkeypatch):
    api.save_study(with_sight(built, monkeypatch), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    click(window.tabs["retrieve"])
    settle(window)
    return window


def stroke(window, pad, across, down):
    middle = pad.canvas.rect().center()
    drag(pad.canvas, middle - QPoint(across, down), middle + QPoint(across, down))
    settle(window)


def first_class(window, rows=None):
    return window.bench.study.collection.label((rows or shown_rows(window))[0])


def test_results_follow_each_stroke_in_one_step_of_the_history(seeing):
    retrieve, selection = seeing.retrieve, seeing.bench.selection
    before = selection.query
    click(retrieve.draw)
    settle(seeing)
    stroke(seeing, retrieve.pad, 5, 40)
    assert first_class(seeing) == "vase" and controls_in_view(seeing) <= 20
    stroke(seeing, retrieve.pad, 80, 5)
    assert first_class(seeing) == "car"
    press(seeing, KEY.Key_Z, CTRL)
    settle(seeing)
    assert first_class(seeing) == "vase"
    QTest.keyClicks(retrieve.words.text, "odd\r")
    settle(seeing)
    assert (len(selection.query.strokes), selection.query.words) == (1, "odd")
    click(retrieve.pad.clear)
    stroke(seeing, retrieve.pad, 80, 5)
    assert first_class(seeing) == "car" and not selection.query.words
    for _ in range(3):  # the first sketch with its words, without them, and what came before
        press(seeing, KEY.Key_Backspace)
    assert selection.query == before and not retrieve.pad.is_open and not seeing.failures


def test_a_talk_shows_a_sketch_and_a_picture_that_is_gone(seeing, tmp_path):
    strokes_image([((100, 500), (900, 550))], 200).save(tmp_path / "wide.png")
    drop(seeing, tmp_path / "wide.png")
    settle(seeing)
    press(seeing, KEY.Key_D, CTRL)
    settle(seeing)
    (tmp_path / "wide.png").unlink()
    for key in (KEY.Key_F5, KEY.Key_W):
        press(seeing, key)
        settle(seeing)
    stage = seeing.stage
    stroke(seeing, stage.pad, 5, 40)
    press(seeing, KEY.Key_D, CTRL)
    seen = []
    for key in (KEY.Key_Left, KEY.Key_Right):
        press(seeing, key)
        settle(seeing)
        seen.append((first_class(seeing, stage.results.grids[0].rows), stage.pad.isVisible()))
    assert seen == [("car", False), ("vase", True)] and not seeing.failures


def test_without_the_network_the_pad_says_what_it_needs(opened):
    click(opened.tabs["retrieve"])
    settle(opened)
    click(opened.retrieve.draw)
    pad = opened.retrieve.pad
    assert "needs the network 'multiview'" in pad.needs.text() and not pad.canvas.isEnabled()
