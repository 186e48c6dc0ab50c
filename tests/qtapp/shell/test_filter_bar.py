"""Columns, filters and label sets in the window, and what it does when things go wrong."""

import json

import numpy as np
import pytest
from driving import (
    CTRL,
    KEY,
    accept,
    button_called,
    choose,
    click,
    dialog,
    drop,
    export_data,
    menu,
    press,
    settle,
    shown_rows,
    until,
)
from map_driving import canvases, cell_pixel, show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit
from samples import clusters

from shapescope.core import api


@pytest.fixture
def described(opened, built, tmp_path):
    rows = [
        f"{name},{'<b>oak' if n % 2 else 'steel'},{2000 + n}\n"
        for n, name in enumerate(built.collection.ids)
    ]
    (tmp_path / "facts.csv").write_text("id,material,year\n" + "".join(rows))
    drop(opened, tmp_path / "facts.csv")
    settle(opened)
    assert "Attached facts.csv to 60 items" in dialog(opened).notes.toPlainText()
    accept(opened)
    return opened


def type_filter(window, text):
    press(window, KEY.Key_L, CTRL)
    QTest.keyClicks(window.filter_bar.expression, text)
    press(window, KEY.Key_Return)
    settle(window)


def test_the_filter_limits_maps_results_and_exports_but_not_the_study(described, user, tmp_path):
    type_filter(described, "year >= 2030 and material = steel")
    wanted = list(range(30, 60, 2))
    assert described.filter_bar.state.text() == "15 of 60"
    assert canvases(described)[0].trained.rows.tolist() == wanted
    assert set(described.inspector.results.answers[0].rows) < set(wanted)
    click(described.tabs["retrieve"])
    settle(described)
    assert set(shown_rows(described)) < set(wanted)
    export_data(described, user, "Raw vectors", tmp_path / "v.npz")
    menu(described, "Save")
    settle(described)
    assert len(np.load(tmp_path / "v.npz")["ids"]) == 15
    assert (
        len(api.open_study(described.bench.saving.folder.path).collection.column("year").values)
        == 60
    )
    type_filter(described, "colour = red")
    assert "no column 'colour'" in described.filter_bar.state.text()
    assert described.bench.study.collection.mask.sum() == 15


def test_columns_colour_maps_caption_cards_and_serve_as_labels(described):
    choose(described.filter_bar.captions, "material")
    settle(described)
    show(described, "In Place of the U-matrix", "By year")
    view, peek = canvases(described)[0], described.compare.peek
    QTest.mouseMove(view, cell_pixel(view, view.trained.som.cells[0]))
    until(peek.isVisible)
    assert "mean year" in view.chart.title and "mean year 20" in peek.title.text()
    menu(described, "Open Its Map")
    settle(described)
    cards = described.inspector.cards
    assert cards.cards.collection.caption_column.name == "material"
    assert "material: &lt;b&gt;oak\nyear: 2001" in cards.model().index(1).data(
        Qt.ItemDataRole.ToolTipRole
    )
    choose(described.filter_bar.labels, "material")
    settle(described)
    assert "2 classes" in described.job_bar.summary.text()
    assert "labels" in described.compare.verdict.headline.text()
    choose(described.compare.verdict.basis, "Without labels")
    settle(described)
    assert "labels" not in described.compare.verdict.headline.text()
    assert described.bench.analysis.ranking.measure == "Estimate"


def test_each_file_of_an_import_has_its_own_roles(window, tmp_path):
    for name in "ab":
        values = np.column_stack([clusters(30, width=3)[0], np.arange(30) % 3])
        np.savetxt(tmp_path / f"{name}.csv", values, "%g", ",", header="x,y,z,n", comments="")
    drop(window, tmp_path / "a.csv", tmp_path / "b.csv")
    settle(window)
    choose(dialog(window).file, "2. b.csv")
    choose(dialog(window).form.column, "“n”")
    choose(dialog(window).form.role, "Metadata")
    settle(window)
    accept(window)
    study = window.bench.study
    assert [study.space(name).dimensions for name in "ab"] == [4, 3]
    assert study.collection.column("n").kind == "integer"


def test_a_damaged_space_can_be_removed(window, saved):
    entry = json.loads((saved / "study.json").read_text())["spaces"][-1]
    (saved / "arrays" / entry["vectors"]).write_bytes(b"")
    drop(window, saved)
    settle(window)
    click(button_called(window, "Remove damaged spaces"))
    menu(window, "Save")
    settle(window)
    assert not api.open_study(saved).damaged


def test_a_workers_traceback_is_in_the_log(opened):
    opened.bench.tasks.run("test", lambda _: 1 / 0, print, lane="work")
    settle(opened)
    menu(opened, "Open the Log")
    text = dialog(opened).findChild(QPlainTextEdit).toPlainText()
    assert "Traceback" in text and "1 / 0" in text


def test_one_box_takes_filters_and_keys_are_not_typed_into_it(opened):
    press(opened, KEY.Key_L, CTRL)
    click(opened.tabs["retrieve"])
    settle(opened)
    asked = opened.bench.selection.query
    for _ in range(4):
        press(opened, KEY.Key_R)
    assert opened.bench.selection.can_step(-1) and not opened.filter_bar.expression.text()
    opened.bench.selection.ask(asked)
    QTest.keyClicks(opened.retrieve.words.text, "folder = chair\r")
    settle(opened)
    assert opened.filter_bar.state.text() == "3 of 60" and len(shown_rows(opened)) == 3
    click(opened.filter_bar.done)
    settle(opened)
    assert opened.filter_bar.isHidden() and len(shown_rows(opened)) > 3
