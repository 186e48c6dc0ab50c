from driving import click, click_tab
from PySide6.QtCore import QPoint, Qt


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
