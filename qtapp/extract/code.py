"""A plug-in's code to read, with the line that failed and the item that it failed on."""

from difflib import SequenceMatcher

import numpy as np
from PySide6.QtGui import QColor, QFontDatabase, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from shapescope.core.media.plugin_files import PluginError
from shapescope.core.present.tokens import GAP

from ..model.workbench import Workbench
from ..theme import colour
from ..widgets.controls import Name, card, column, label, panel, row
from ..widgets.dialogs import text_box
from ..widgets.items.cards import Cards
from ..widgets.items.faces import Faces

_TINT = 48  # of 255, for a marked line


class CodeView(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.title, self.text = Name(), text_box()
        self.text.setAccessibleName("Code")
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.text.setStyleSheet(f"font-family: '{family}'; border: 0")
        self.item, self.cause = Name(), label(role="warning", wrap=True)
        self._face = Faces(bench.pictures, 1)
        self._face.setFixedSize(20 * GAP, 16 * GAP)
        self.fault = panel(row(self._face, (column(self.item, self.cause, None), 1)))
        self.fault.setMaximumHeight(16 * GAP)
        self.setLayout(column(self.title, (card(self.text), 1), self.fault, gap=GAP // 2))

    def show_code(self, title: str, source: str, before: str = "") -> None:
        """Show the `source`, and mark the lines that the code `before` did not have."""
        edits = SequenceMatcher(None, before.split("\n"), source.split("\n")).get_opcodes()
        lines = [
            line
            for kind, _, _, start, end in edits
            if kind != "equal"
            for line in range(start, end)
        ]
        self._show(title, source, lines if before else [], "accent")
        self.fault.hide()

    def _show(self, title: str, source: str, lines: list[int], role: str) -> None:
        self.title.setText(title)
        is_new = source != self.text.toPlainText()
        if is_new:
            self.text.setPlainText(source)
        tint, marks = QColor(colour(role)), []
        tint.setAlpha(_TINT)
        for line in lines:
            mark = QTextEdit.ExtraSelection()
            mark.format.setBackground(tint)
            mark.cursor = QTextCursor(self.text.document().findBlockByNumber(line))
            mark.cursor.movePosition(
                QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor
            )
            marks.append(mark)
        self.text.setExtraSelections(marks)
        if is_new and lines:
            self.text.setTextCursor(QTextCursor(self.text.document().findBlockByNumber(lines[0])))
            self.text.centerCursor()

    def show_error(self, error: PluginError) -> None:
        collection = self._bench.study.collection
        lines = [error.line - 1] if error.line else []
        self._show(error.file.path.name, error.file.source, lines, "bad")
        rows = np.array([collection.row(error.item)] if error.item in collection.ids else [], int)
        self._face.show_cards(Cards(collection, rows))
        self._face.setVisible(bool(len(rows)))
        self.item.setText(
            error.item or "While the file was loaded, and tried on a built-in example"
        )
        self.cause.setText(error.cause)
        self.fault.show()
