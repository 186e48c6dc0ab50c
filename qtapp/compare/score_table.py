"""Every score of every space, and what the estimate could not know."""

from shapescope.core.reporting.summaries import comparison_table

from ..model.workbench import Workbench
from ..widgets.controls import card, column, hint_label, label
from ..widgets.lazy_view import LazyView
from ..widgets.table_view import TableView


class ScoreTable(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.table, self._notes = TableView(), hint_label()
        self.table.chosen.connect(self._choose)
        self.reason = label(wrap=True)
        reading = hint_label("Point at a score to read what it means.")
        self.setLayout(column(self.reason, reading, (card(self.table), 1), self._notes))
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison = self.bench.analysis.comparison
        self.reason.setText(comparison.ranking.reason if comparison else "")
        if comparison and comparison.has_all_maps:
            self.table.show_table(comparison_table(comparison))
            self._notes.setText(" ".join(comparison.notes))
        else:
            self.table.clear()
            self._notes.setText("The table appears when all maps are trained.")

    def _choose(self, row: int) -> None:
        self.bench.selection.choose_space(str(self.table.table.rows[row][0]))
