"""Every score of every space, and what the estimate could not know."""

from functools import partial

from shapescope.core.reporting.query_sets import answers_table
from shapescope.core.reporting.summaries import comparison_table

from ..model.workbench import Workbench
from ..widgets.controls import card, column, hint_label, label
from ..widgets.lazy_view import LazyView
from ..widgets.table_view import TableView

_MEASURED_ROWS = 10  # more scroll, and leave room for the other table


class ScoreTable(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.table, self._notes = TableView(), hint_label()
        self.measures = TableView()
        self._measures_card = card(self.measures)
        for view in (self.measures, self.table):
            view.chosen.connect(partial(self._choose, view))
        self.reason = label(wrap=True)
        reading = hint_label("Point at a score to read what it means.")
        tables = self._measures_card, (card(self.table), 1)
        self.setLayout(column(self.reason, reading, *tables, self._notes))
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison = self.bench.analysis.comparison
        self.reason.setText(comparison.ranking.reason if comparison else "")
        answered = comparison.ranking.answered if comparison else {}
        self._measures_card.setVisible(bool(answered))
        if answered:
            self.measures.show_table(answers_table(answered))
            self.measures.fit_height(min(len(answered), _MEASURED_ROWS))
        if comparison and comparison.has_all_maps:
            self.table.show_table(comparison_table(comparison))
            self._notes.setText(" ".join(comparison.notes))
        else:
            self.table.clear()
            self._notes.setText("The table appears when all maps are trained.")

    def _choose(self, view: TableView, row: int) -> None:
        self.bench.selection.choose_space(str(view.table.rows[row][0]))
