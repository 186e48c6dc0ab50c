import numpy as np
from driving import (
    CTRL,
    KEY,
    accept,
    choose,
    click,
    click_chart,
    dialog,
    drag_chart,
    settle,
    show_chart,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from shapescope.core import api
from shapescope.core.present.charts.cost_charts import cost_plot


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
