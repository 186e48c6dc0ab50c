"""The ranking as a list of spaces, each under its parent."""

from typing import Any

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
)

from shapescope.core.comparison.fusion_steps import combined_share
from shapescope.core.present.glossary import GLOSSARY
from shapescope.core.wording import counted

from ..model.workbench import Workbench
from ..theme import GAP, colour
from ..widgets.controls import Name, button, column, hint_label, label, row, styled, tip_text
from ..widgets.table_view import Index

_VALUE = Qt.ItemDataRole.UserRole


class _Bar(QStyledItemDelegate):
    """A score and its interval, as shares of the cell's width."""

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        if bar := index.data(_VALUE):
            left, middle = option.rect.left(), option.rect.center().y() + 1
            value, low, high = (share * (option.rect.width() - 2) for share in bar[:3])
            painter.fillRect(QRectF(left, middle - 4, value, 8), colour(bar[3]))
            painter.fillRect(QRectF(left + low, middle - 1, high - low, 1), colour("ink"))


class SpaceList(QFrame):
    def __init__(self, bench: Workbench, adding: QMenu, acting: QMenu) -> None:
        super().__init__()
        self._bench = bench
        self.items: dict[str, QTreeWidgetItem] = {}
        self._values: dict[str, float] = {}  # also of unticked spaces, which so keep their place
        self._ranking: object = None
        self.tree = tree = QTreeWidget(columnCount=3)
        tree.setIndentation(12)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setItemsExpandable(False)
        tree.setAccessibleName("Spaces")
        tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        tree.setItemDelegateForColumn(1, _Bar(self))
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.setColumnWidth(1, 5 * GAP)
        tree.setColumnWidth(2, 4 * GAP + 2)
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tree.customContextMenuRequested.connect(lambda at: acting.popup(tree.mapToGlobal(at)))
        tree.itemChanged.connect(self._tick)
        tree.currentItemChanged.connect(self._choose)
        self.add = add = button(
            "+ Add", lambda: adding.popup(add.mapToGlobal(add.rect().bottomLeft())), role="link"
        )
        self._name = Name()
        self._about = hint_label()
        heading = row(label("Feature spaces", "heading"), None, add)
        parts = heading, (tree, 1), self._name, self._about
        styled(self, "card").setLayout(column(*parts, margin=GAP, gap=GAP // 2))
        self.setMinimumWidth(24 * GAP)
        bench.document.replaced.connect(lambda: self._values.clear())
        bench.document.changed.connect(self._fill)
        bench.analysis.changed.connect(self._rank)
        bench.selection.shown_changed.connect(self._follow)
        bench.selection.space_changed.connect(self._follow)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        """With Ctrl or Shift, a second space is set head to head with the first."""
        selection, name = self._bench.selection, item.data(0, _VALUE) if item else ""
        keys = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
        if QGuiApplication.keyboardModifiers() & keys and QGuiApplication.mouseButtons():
            selection.compare_spaces(selection.space, name)
        selection.choose_space(name)

    def _fill(self) -> None:
        """List the spaces: fusions first, then a heading and the others by rank."""
        spaces = sorted(self._bench.study.spaces, key=lambda s: -self._values.get(s.name, -1))
        self.items = {space.name: QTreeWidgetItem([space.name]) for space in spaces}
        self._title = QTreeWidgetItem()
        self._title.setFlags(Qt.ItemFlag.NoItemFlags)
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self.tree.addTopLevelItem(self._title)
            self._title.setFirstColumnSpanned(True)
            for space in spaces:
                item = self.items[space.name]
                item.setData(0, _VALUE, space.name)
                item.setToolTip(0, tip_text(f"{space.name}\n{space.summary}"))
                if space.fusion:
                    item.setText(0, f"{space.name}: {combined_share(self._bench.study, space)}")
                    self.tree.insertTopLevelItem(self.tree.indexOfTopLevelItem(self._title), item)
                elif space.parents:
                    self.items[space.parents[0]].addChild(item)
                else:
                    self.tree.addTopLevelItem(item)
            self.tree.expandAll()
        self._follow()

    def _follow(self) -> None:
        selection = self._bench.selection
        if selection.space not in self.items:
            return
        with QSignalBlocker(self.tree):
            for name, item in self.items.items():
                item.setCheckState(
                    0, Qt.CheckState["Unchecked" if name in selection.hidden else "Checked"]
                )
            self.tree.setCurrentItem(self.items[selection.space])
        space = self._bench.study.space(selection.space)
        self._name.setText(space.name)
        self._about.setText(f"{space.summary} {counted(space.dimensions, 'component')}.")

    def _rank(self) -> None:
        comparison = self._bench.analysis.comparison
        if not comparison or comparison.ranking is self._ranking:
            return
        self._ranking = ranking = comparison.ranking
        self._values |= {name: score[0] for name, score in ranking.scores.items()}
        self._fill()
        top = max((score[2] for score in ranking.scores.values()), default=0) or 1
        meaning = tip_text(f"{GLOSSARY[ranking.measure]} The line is its 95% interval.")
        with QSignalBlocker(self.tree):
            self._title.setText(0, f"Best first, by “{ranking.measure}”")
            self._title.setToolTip(0, meaning)
            for name, score in ranking.scores.items():
                role = "strong" if name in ranking.contenders else "soft"
                shares = [float(max(each, 0) / top) for each in score]
                item = self.items[name]
                item.setData(1, _VALUE, [*shares, "line" if name in ranking.fusions else role])
                item.setToolTip(1, meaning)
                item.setText(2, f"{score[0]:.2f}")

    def _tick(self) -> None:
        states = {name: item.checkState(0) for name, item in self.items.items()}
        unticked = (name for name, state in states.items() if state == Qt.CheckState.Unchecked)
        self._bench.selection.hide(frozenset(unticked))
