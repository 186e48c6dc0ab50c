import csv

import pytest
from driving import (
    click,
    click_chart,
    click_tab,
    controls_in_view,
    drop,
    export_shown,
    settle,
    show_chart,
)
from PySide6.QtCore import QPoint, Qt
from two_meanings import MEANINGS, judged, two_meanings

from shapescope.core import api
from shapescope.core.present.charts.score_charts import regression_dots, scores


def columns_in_view(view):
    """The cells in view, as a list of lines for each column's title."""
    model = view.model()
    return {
        model.headerData(column, Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole): [
            model.index(line, column).data() for line in range(model.rowCount())
        ]
        for column in range(model.columnCount())
        if not view.isColumnHidden(column)
    }


def test_scores_mark_the_best_and_show_how_they_are_sorted(opened):
    click_tab(opened.compare.tabs, "Scores")
    view = opened.compare.scores.table
    table, header = view.table, view.horizontalHeader()
    column = table.headers.index("First tier")
    assert [table.rows[r][0] for r, c in table.best if c == column] == [
        opened.bench.analysis.comparison.ranking.best
    ]
    click(header.viewport(), QPoint(10, 10))
    assert view.model().headerData(0, Qt.Orientation.Horizontal) == "Space ▲"


@pytest.mark.parametrize(
    ("make", "title", "truth"),
    [
        (lambda: two_meanings(MEANINGS["shape"]), "Right results", "the labels"),
        (lambda: judged(two_meanings(), "shape"), "Fits your judgements", "your judgements"),
        (two_meanings, "Without labels", "the estimate"),
    ],
)
def test_a_few_columns_and_the_chart_of_uniformity_suit_each_basis(
    window, tmp_path, make, title, truth
):
    api.save_study(make(), tmp_path / "s")
    window.compare.scores.open_chart("Uniformity")
    drop(window, tmp_path / "s")
    settle(window)
    click_tab(window.compare.tabs, "Scores")
    view, ranking = window.compare.scores, window.bench.analysis.comparison.ranking
    shown = columns_in_view(view.table)
    assert 5 <= len(shown) <= 7 and not view.table.horizontalScrollBar().maximum()
    best = shown["Space"].index(ranking.best)
    assert shown[title][best] == ranking.figure(ranking.scores[ranking.best][0])
    assert view.ranking.dots.chart.title.startswith(f"Uniformity against {truth}")
    assert ranking.aside in view.margin.notes.text()
    assert view.margin.remarks.text() == ranking.remarks


def test_the_other_columns_come_on_request_and_in_every_export(opened, user, tmp_path):
    view = show_chart(opened, "First tier")
    assert controls_in_view(opened) <= 20
    assert "Distinct planes" not in columns_in_view(view.table)
    export_shown(opened, user, "Table: Scores", tmp_path / "scores.csv")
    first = next(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8").splitlines()))
    assert 0 < float(first["First tier"]) <= 1 <= float(first["Heterogeneity"])
    click(view.every)
    assert len(columns_in_view(view.table)) == len(first)


def test_a_click_on_a_dot_chooses_its_space(opened):
    dots, comparison = show_chart(opened, "Uniformity").ranking.dots, opened.bench.analysis.final
    name, place = regression_dots(scores(comparison, "Uniformity"), comparison.ranking).popitem()
    assert opened.bench.selection.space != name
    click_chart(dots, *place)
    assert opened.bench.selection.space == name
