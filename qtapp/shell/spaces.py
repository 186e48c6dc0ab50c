"""The list of spaces, each under its parent, and how the selected one measures."""

from typing import Any

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
)

from shapescope.core.derive.measuring import regauge
from shapescope.core.model.outcome import Outcome
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.reporting.glossary import GLOSSARY
from shapescope.core.reporting.score_charts import scores
from shapescope.core.wording import counted

from ..model.workbench import Workbench
from ..theme import GAP, colour
from ..widgets.controls import (
    WrappedName,
    button,
    column,
    form,
    hint_label,
    label,
    panel,
    row,
    styled,
    tip_text,
)
from ..widgets.metric_choices import metric_choices
from ..widgets.table_view import Index

_VALUE = Qt.ItemDataRole.UserRole


class _Bar(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        if (share := index.data(_VALUE)) is not None:
            bar = QRect(
                option.rect.left(), option.rect.center().y() - 1, option.rect.width() - 4, 4
            )
            painter.fillRect(bar, colour("line"))
            bar.setWidth(round(bar.width() * share))
            painter.fillRect(bar, colour("accent"))


class _Wrapped(QStyledItemDelegate):
    """A long name takes more lines."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: Any, index: Index) -> QSize:
        size, metrics = super().sizeHint(option, index), self._tree.fontMetrics()
        room = self._tree.columnWidth(0) - 30 - (12 if index.parent().isValid() else 0)
        needed = metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(size.width(), min(needed.height(), 3 * metrics.height()) + 4)


class SpaceList(QFrame):
    def __init__(self, bench: Workbench, adding: QMenu, acting: QMenu) -> None:
        super().__init__()
        self._bench = bench
        self.items: dict[str, QTreeWidgetItem] = {}
        self._values: dict[str, float] = {}
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setIndentation(12)
        self.tree.setAccessibleName("Spaces")
        self.tree.setWordWrap(True)
        self.tree.setItemDelegateForColumn(0, _Wrapped(self.tree))
        self.tree.header().sectionResized.connect(lambda: self.tree.doItemsLayout())
        self.tree.setItemDelegateForColumn(1, _Bar(self))
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, 5 * GAP)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(
            lambda at: acting.popup(self.tree.mapToGlobal(at))
        )
        self.tree.itemChanged.connect(self._tick)
        self.tree.currentItemChanged.connect(self._choose)
        self.add = add = button(
            "+ Add", lambda: adding.popup(add.mapToGlobal(add.rect().bottomLeft())), role="link"
        )
        self._name, self._about = WrappedName(), hint_label()
        self.distance, self.scaling = metric_choices(self._regauge)
        self._metric = panel(form({"Metric": self.distance, "Scaling": self.scaling}))
        heading = row(label("Spaces", "heading"), None, add)
        parts = heading, (self.tree, 1), self._name, self._about, self._metric
        styled(self, "card").setLayout(column(*parts, margin=GAP, gap=GAP // 2))
        self.setMinimumWidth(22 * GAP)
        bench.document.changed.connect(self._fill)
        bench.analysis.changed.connect(self._show_scores)
        bench.selection.shown_changed.connect(self._follow)
        bench.selection.space_changed.connect(self._follow)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        """With Ctrl or Shift, a second space is set head to head with the first."""
        selection, name = self._bench.selection, item.text(0) if item else ""
        keys = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
        if QGuiApplication.keyboardModifiers() & keys and QGuiApplication.mouseButtons():
            selection.compare_spaces(selection.space, name)
        selection.choose_space(name)

    def _fill(self) -> None:
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self.items, self._values = {}, {}
            for space in sorted(self._bench.study.spaces, key=lambda space: not space.fusion):
                is_root = space.fusion or not space.recipe.parents
                parent = self.tree if is_root else self.items[space.recipe.parents[0]]
                self.items[space.name] = QTreeWidgetItem(parent, [space.name])
                self.items[space.name].setToolTip(0, tip_text(f"{space.name}\n{space.summary}"))
            self.tree.expandAll()
        self._follow()

    def _follow(self) -> None:
        selection, study = self._bench.selection, self._bench.study
        if selection.space not in self.items:
            return
        with QSignalBlocker(self.tree):
            for name, item in self.items.items():
                item.setCheckState(
                    0, Qt.CheckState["Unchecked" if name in selection.hidden else "Checked"]
                )
            self.tree.setCurrentItem(self.items[selection.space])
        space = study.space(selection.space)
        self._name.setText(space.name)
        self._about.setText(f"{space.summary} {counted(space.dimensions, 'component')}.")
        self._metric.setVisible(not space.fusion and not space.is_coded)
        self.distance.show_value(space.metric.name)
        self.scaling.show_value(space.metric.scaling)

    def _show_scores(self) -> None:
        comparison = self._bench.analysis.comparison
        kind, values = "", {}
        if comparison:
            kind = comparison.ranking.measure
            found = scores(comparison, kind)
            named = zip(found.names, found.values.tolist())
            values = {name: value for name, value in named if name in comparison.ranking.scores}
        if values == self._values:
            return
        self._values, top = values, max(values.values(), default=0) or 1
        with QSignalBlocker(self.tree):
            for name, item in self.items.items():
                value = values.get(name)
                item.setData(1, _VALUE, None if value is None else value / top)
                words = "" if value is None else f"{kind} {value:.3f}. {GLOSSARY[kind]}"
                item.setToolTip(1, tip_text(words))

    def _tick(self) -> None:
        states = {name: item.checkState(0) for name, item in self.items.items()}
        unticked = (name for name, state in states.items() if state == Qt.CheckState.Unchecked)
        self._bench.selection.hide(frozenset(unticked))

    def _regauge(self) -> None:
        name, metric, scaling = self._bench.selection.space, self.distance.value, self.scaling.value

        def work(study: Study, progress: Progress) -> Outcome:
            return Outcome(regauge(study, name, metric, scaling), [])

        self._bench.edits.run("Changing the metric", work)
