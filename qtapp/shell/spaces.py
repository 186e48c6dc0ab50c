"""The ranking as a list of spaces, each under its parent or its descriptor."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QMenu, QTreeWidget, QTreeWidgetItem

from shapescope.core.comparison.fusion_steps import combined_share
from shapescope.core.model.recipes import heads
from shapescope.core.model.space import Space
from shapescope.core.present.glossary import GLOSSARY
from shapescope.core.present.tokens import GAP
from shapescope.core.wording import counted

from ..model.workbench import Workbench
from ..widgets.controls import button, column, label, row, styled, tip_text
from .space_row import NAME, SHARE, SHORT, SpaceRow, tick_area


class _Tree(QTreeWidget):
    """`toggled` names the space whose tick was clicked, or on which the space bar was pressed."""

    toggled = Signal(str)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        item = self.itemAt(point)
        if item and item.data(0, NAME) and tick_area(self.visualItemRect(item)).contains(point):
            self.toggled.emit(item.data(0, NAME))
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (item := self.currentItem()):
            self.toggled.emit(item.data(0, NAME))
        else:
            super().keyPressEvent(event)


class SpaceList(QFrame):
    def __init__(self, bench: Workbench, adding: QMenu, acting: QMenu) -> None:
        super().__init__()
        self._bench = bench
        self.items: dict[str, QTreeWidgetItem] = {}
        self._values: dict[str, float] = {}  # also of unticked spaces, which so keep their place
        self._ranking: object = None
        self.tree = tree = styled(_Tree(), "spaces")
        self._rows = SpaceRow(self, bench)
        tree.setItemDelegate(self._rows)
        tree.setIndentation(GAP)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setItemsExpandable(False)
        tree.setMouseTracking(True)
        tree.setVerticalScrollMode(tree.ScrollMode.ScrollPerPixel)
        tree.setAccessibleName("Spaces")
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tree.customContextMenuRequested.connect(lambda at: acting.popup(tree.mapToGlobal(at)))
        tree.toggled.connect(lambda name: bench.selection.hide(bench.selection.hidden ^ {name}))
        tree.currentItemChanged.connect(self._choose)
        tree.itemClicked.connect(self._choose_again)
        self.add = add = button(
            "+ Add", lambda: adding.popup(add.mapToGlobal(add.rect().bottomLeft())), role="link"
        )
        heading = row(label("Feature spaces", "heading"), None, add, margin=GAP // 2)
        styled(self, "side").setLayout(column(heading, (tree, 1), margin=GAP // 2, gap=0))
        self.setMinimumWidth(22 * GAP)
        bench.document.replaced.connect(lambda: self._values.clear())
        bench.document.changed.connect(self._fill)
        bench.analysis.changed.connect(self._rank)
        bench.selection.space_changed.connect(self._follow)
        bench.panels.arrived.connect(self._repaint)
        for signal in (bench.panels.changed, bench.lineup.changed):
            signal.connect(lambda *_: tree.viewport().update())

    def _repaint(self, name: str) -> None:
        if item := self.items.get(name):
            self.tree.viewport().update(self.tree.visualItemRect(item))

    def mark_lineup(self, wanted: bool) -> None:
        self._rows.is_lined_up = wanted
        self.tree.viewport().update()

    def _choose_again(self, item: QTreeWidgetItem) -> None:
        """The chosen space may have left the view since."""
        if item.data(0, NAME) == self._bench.selection.space:
            self._bench.selection.choose_space(item.data(0, NAME))

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        """With Ctrl or Shift, a second space is set head to head with the first."""
        selection, name = self._bench.selection, item.data(0, NAME) if item else ""
        keys = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
        if QGuiApplication.keyboardModifiers() & keys and QGuiApplication.mouseButtons():
            selection.compare_spaces(selection.space, name)
        selection.choose_space(name)

    def _fill(self) -> None:
        """List the spaces: fusions first, then a heading and the others by rank."""
        spaces = sorted(self._bench.study.spaces, key=lambda s: -self._values.get(s.name, -1))
        self.items = {space.name: QTreeWidgetItem([space.name]) for space in spaces}
        head_of = heads(self._bench.study.spaces)
        self._title = QTreeWidgetItem()
        self._title.setFlags(Qt.ItemFlag.NoItemFlags)
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self.tree.addTopLevelItem(self._title)
            for space in spaces:
                item = self.items[space.name]
                item.setData(0, NAME, space.name)
                size = counted(space.dimensions, "component")
                item.setToolTip(0, tip_text(f"{space.name}\n{space.summary} {size}."))
                if space.fusion:
                    item.setData(0, SHARE, self._share(space))
                    self.tree.insertTopLevelItem(self.tree.indexOfTopLevelItem(self._title), item)
                elif space.reduction:
                    self.items[space.parents[0]].addChild(item)
                elif (head := head_of.get(space, space)) is not space:
                    item.setData(0, SHORT, space.name.removeprefix(f"{head.name}:"))
                    self.items[head.name].addChild(item)
                else:
                    self.tree.addTopLevelItem(item)
            self.tree.expandAll()
        self._follow()

    def _share(self, fusion: Space) -> str:
        """Questions have a fusion of their own, which may have other members."""
        ranking = self._bench.analysis.ranking
        if ranking and ranking.asked:
            return "combined"
        return f"from {combined_share(self._bench.study, fusion)}"

    def _follow(self) -> None:
        if item := self.items.get(self._bench.selection.space):
            with QSignalBlocker(self.tree):
                self.tree.setCurrentItem(item)

    def _rank(self) -> None:
        ranking = self._bench.analysis.ranking
        if not ranking or ranking.estimates is self._ranking:
            return
        self._ranking = ranking.estimates
        self._values |= {name: score[0] for name, score in ranking.scores.items()}
        self._fill()
        self._title.setText(0, f"Best first, by “{ranking.measure}”")
        self._title.setToolTip(0, tip_text(GLOSSARY[ranking.measure]))
