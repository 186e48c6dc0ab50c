"""The query's mesh, large, for brushing a piece of it in front of an audience."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from shapescope.core.present.tokens import GAP

from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..viewer.brush_viewer import BrushViewer
from ..viewer.piece_tools import PieceTools
from ..widgets.controls import column, styled


class PiecePanel(QFrame):
    def __init__(self, bench: Workbench, search: Search) -> None:
        super().__init__()
        self._search = search
        self.viewer = BrushViewer(bench.tasks, "piece frames")
        self.tools = PieceTools(bench, search, self.viewer, "piece_panel")
        styled(self, "card").setLayout(column((self.viewer, 1), self.tools, margin=2 * GAP))
        for control in self.findChildren(QWidget):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the stage keeps the keys
        self.tools.strokes_applied.connect(self.show_query)

    def show_query(self) -> None:
        self.tools.follow(brushing=True)
        if self._search.query and not self.tools.is_busy:
            self.tools.show_scene(self._search.query, [])
