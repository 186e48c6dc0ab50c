import threading

import numpy as np
import pytest
from driving import (
    accept,
    choose,
    click,
    click_chart,
    click_line,
    controls_in_view,
    dialog,
    drag,
    drag_chart,
    drop,
    menu,
    pick_space,
    pixels,
    press,
    result_row,
    settle,
    show_chart,
    shown_rows,
)
from pyqtgraph import AxisItem
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QSpinBox, QWidget
from samples import QUICK, clusters, study_of, write_turned

from shapescope.core import api
from shapescope.core.algorithms.compression.shrinking import CodeSize
from shapescope.core.media.registry import MESH
from shapescope.core.present.charts.cost_charts import cost_plot
from shapescope.qtapp.viewer import frames

KEY, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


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
        len(window.compare.maps.columns) == 19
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


def test_selecting_cells_lights_up_the_same_items_in_every_map(opened):
    first, second = list(opened.compare.maps.columns.values())[:2]
    drag_chart(first.map, (-0.12, -0.12), (5.4, 4.4))
    settle(opened)
    x, y = first.map.trained.som.grid.positions[first.map.trained.som.cells].T
    rows = np.flatnonzero((x <= 5) & (y <= 4))
    assert len(rows) and opened.inspector.cards.cards.rows.tolist() == rows.tolist()
    dots = second.map.as_shown().layers[-1]
    assert {*zip(dots.x, dots.y)} == {
        *map(tuple, second.map.trained.som.grid.positions[second.map.trained.som.cells[rows]])
    }
    outside = np.flatnonzero(x > 5)[0]
    click_chart(first.map, x[outside], y[outside], CTRL)
    assert {*opened.bench.selection.rows} > {*rows}
    assert "item" in first.map.describe(x[outside], y[outside])


@pytest.mark.slow
def test_maps_follow_their_settings_order_and_mode(opened):
    maps = opened.compare.maps
    click(maps.options)
    click(maps.settings)
    choose(dialog(opened).findChildren(QComboBox)[0], "Hexagonal")
    QTest.keyClick(dialog(opened).findChildren(QSpinBox)[0], KEY.Key_Down)
    accept(opened)
    choose(maps.order, "Uniformity")
    for mode, title in (
        ("Hit counts", "hit counts"),
        ("Classes", "commonest"),
        ("Items", "U-matrix"),
    ):
        choose(maps.mode, mode)
        settle(opened)
        columns = sorted(maps.columns.values(), key=QWidget.x)
        assert title in columns[0].map.chart.title and columns[0].map.trained.som.grid == api.Grid(
            11, 9, True
        )
    trained = opened.bench.analysis.comparison.maps
    scores = [trained[column.name].uniformities.mean() for column in columns[:-1]]
    assert scores == sorted(scores) and columns[-1].name == "fused"
    assert len(columns[0].map.chart.layers) == 2  # the items lie on the U-matrix
    best = opened.bench.analysis.comparison.ranking.best
    place = [column.name for column in columns].index(best) + 1
    assert f"{best} comes {place} of 4" in maps.uniformity.text()
    assert "R²" in show_chart(opened, "Uniformity").ranking.dots.chart.title
    costs, plot = show_chart(opened, "Cost").costs, cost_plot(opened.bench.analysis.comparison)
    click_chart(costs.dots, *plot.places[plot.names.index("fused")])
    assert opened.bench.selection.space == "fused"


@pytest.mark.slow
def test_the_sidebar_is_the_ranking_and_a_space_keeps_its_place_when_unticked(opened):
    def listed():
        return sorted(opened.spaces.items, key=lambda n: tree.visualItemRect(items()[n]).top())

    tree, items = opened.spaces.tree, lambda: opened.spaces.items
    tiers = opened.bench.analysis.comparison.first_tiers
    wanted = ["fused", *sorted(QUICK, key=lambda name: -tiers[name])]
    assert listed() == wanted and items()[wanted[1]].text(2) == f"{tiers[wanted[1]]:.2f}"
    assert f"{tiers[wanted[1]]:.0%} of the closest results" in opened.compare.meaning.text()
    items()[wanted[1]].setCheckState(0, Qt.CheckState.Unchecked)
    settle(opened)
    assert listed() == wanted


@pytest.mark.slow
def test_no_view_is_crowded_and_results_are_large(opened):
    opened.resize(1440, 900)
    for view in visit_everything(opened):
        assert controls_in_view(opened) <= 20, view
    click(opened.tabs["retrieve"])
    settle(opened)
    row, viewer = result_row(opened), opened.inspector.viewer
    area = row.width() * row.height() + viewer.parent().width() * viewer.parent().height()
    assert area >= 0.65 * 1440 * 900 and row.strip.gridSize().width() >= 168


@pytest.mark.slow
def test_axes_keep_their_true_numbers_when_a_chart_is_redrawn(opened):
    dots = show_chart(opened, "First tier").ranking.dots
    for name in ("Dark", "Light"):
        menu(opened, name)
        settle(opened)
    axes = [item for item in dots.plot.scene().items() if isinstance(item, AxisItem)]
    assert [axis.scale * axis.autoSIPrefixScale for axis in axes] == [1, 1]


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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
    assert study.space("sprh-16b").recipe.shrinking.size == size and prune.planes.isVisible()
    assert opened.bench.selection.space == "sprh-16b" and "where sprh takes" in prune.answer.text()
    assert opened.menus.named["Export Recipe…"].isEnabled()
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
    assert window.bench.study.space(window.bench.selection.space).recipe.shrinking.size == size
    assert not prune.keep.isEnabled() and not window.failures


@pytest.mark.slow
def test_the_curve_says_what_its_mark_is_for(opened):
    click(opened.tabs["prune"])
    pick_space(opened, "sprh")
    curve = opened.prune.curve
    assert curve.found.claim == "loses nothing" and "cannot tell" in opened.prune.detail.text()
    click(curve.options)
    choose(curve.purpose, "Classes only")
    settle(opened)
    assert curve.found.claim == "loses nothing of classes"


@pytest.mark.slow
def test_a_learned_space_is_shown_beside_its_parent(opened):
    click(opened.tabs["learn"])
    pick_space(opened, "sprh")
    click(opened.learn.learn)
    settle(opened)
    result = opened.learn.result
    assert [row[0] for row in result.measures.table.rows] == ["sprh", "sprh-learned"]
    assert result.verdict.text().startswith("sprh-learned finds like items")
    assert "its parent" in result.detail.text() and result.after.chart and result.curves.chart
    assert opened.learn.stages.text().count(" s\n") == 4
    assert opened.bench.selection.space == "sprh-learned" and controls_in_view(opened) <= 15
    assert all(len(strip.cards.rows) for strip in result.results.strips)


@pytest.mark.slow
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
    distances = strip.cards.distances
    click(retrieve.more)
    click(retrieve.rerank)
    settle(opened)
    assert not np.array_equal(strip.cards.distances[:4], distances[:4])


@pytest.mark.slow
def test_the_browser_and_the_quality_views_lead_to_queries(opened):
    press(opened, KEY.Key_F, CTRL)
    QTest.keyClicks(opened.retrieve.words.text, "TEAPOT 02")
    settle(opened)
    click_line(opened.inspector.cards, 0, twice=True)
    assert opened.retrieve.card.name.text() == "teapot-02"
    quality = show_chart(opened, "Worst queries").quality
    worst = quality.table.table.rows[0][0]
    click_line(quality.table, 0)
    assert opened.view == "retrieve" and opened.retrieve.card.name.text() == worst
    click_line(show_chart(opened, "Measures by class").quality.table, 2)
    assert opened.retrieve.card.name.text().startswith("bench")
    click_chart(show_chart(opened, "Tier image").quality.chart, 30, 58.5)
    assert opened.retrieve.card.name.text().startswith("wheel")
    click(opened.retrieve.more)
    click(opened.retrieve.explain)
    settle(opened)
    evidence = opened.retrieve.evidence
    assert [len(view.as_shown().layers) for _, view in evidence.views] == [3] * 5
    assert evidence.curves.chart.title == "This query"


@pytest.mark.slow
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


@pytest.mark.slow
def test_weights_are_shown_and_changed(opened):
    click(opened.tabs["retrieve"])
    click(opened.retrieve.more)
    click(opened.retrieve.weights)
    for name, slider in dialog(opened).sliders.items():
        assert slider.value() == round(100 * opened.bench.study.space("fused").weights.get(name, 0))
        QTest.keyClick(slider, KEY.Key_End if name in QUICK[2:] else KEY.Key_Home)
    accept(opened)
    assert opened.bench.study.space("fused").weights == {"d2": 0.5, "ray": 0.5}


def visit_everything(window):
    for view in window.workspaces:
        click(window.tabs[view])
        settle(window)
        yield view


@pytest.mark.parametrize("shape", [(2, 1), (3, 5), (50, 4096)])
@pytest.mark.slow
def test_the_smallest_and_widest_tables_open_in_every_view(window, tmp_path, shape):
    api.save_study(study_of({"s": clusters(shape[0], width=shape[1])[0]}), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    assert len(list(visit_everything(window))) == 5 and not window.failures
    click(window.tabs["retrieve"])
    settle(window)
    assert len(window.prune.planes.list.table.rows) == shape[1] and shown_rows(window, "s")


@pytest.mark.parametrize(("count", "sampled"), [(60, False), (5200, True)])
def test_quality_views_say_when_they_use_a_sample(window, tmp_path, count, sampled):
    vectors, labels = clusters(count, width=4)
    api.save_study(study_of({"s": vectors}, labels), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    for title in ("Precision and recall", "Measures by class", "Tier image", "Worst queries"):
        assert show_chart(window, title).quality.caption.text().count("a sample of") == sampled


def test_users_text_stays_text(window, tmp_path):
    name = "<img src=x><b>bold</b> & $x$"
    api.save_study(study_of({name: clusters(40)[0]}, ["<i>it</i>"] * 40), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    list(visit_everything(window))
    labels = [label for label in window.findChildren(QLabel) if "<" in label.text()]
    assert len(labels) > 3 and all(
        label.textFormat() == Qt.TextFormat.PlainText for label in labels
    )
    tooltip = QTextDocument()
    tooltip.setHtml(window.spaces.items[name].toolTip(0))
    assert tooltip.toPlainText().startswith(name)


@pytest.mark.slow
def test_every_view_fits_a_small_screen_and_can_be_reached_by_tab(opened):
    for _ in visit_everything(opened):
        assert opened.size().toTuple() == (1280, 720)
        reached = set()
        for _ in range(80):
            press(opened, KEY.Key_Tab)
            reached.add(opened.focusWidget())
        controls = [*opened.findChildren(QComboBox), *opened.findChildren(QPushButton)]
        assert {c for c in controls if c.isVisible() and c.isEnabled()} <= reached
        assert not [
            c.text()
            for c in opened.findChildren(QPushButton)
            if c.isVisible() and c.width() < c.minimumSizeHint().width()
        ]
