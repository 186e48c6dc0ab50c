"""The talk's steps in a row, to be shown, reordered, renamed and removed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QMenu

from shapescope.core.model.talk import RESULTS, TalkStep
from shapescope.core.present.tokens import GAP

from ..model.talk import Talk
from ..model.workbench import Workbench
from ..widgets.controls import button, column, hint_label, label, menu_text, row, styled, tip_text
from .desk import Desk, playable
from .step_card import CARD, PLACE, StepCard

_EMPTY = "The talk has no step yet. Set up a view in Retrieve or Compare, and add it."


class Strip(QListWidget):
    """A card follows the pointer while it is dragged. `moved` gives its old and its new place."""

    moved = Signal(int, int)
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setFlow(self.Flow.LeftToRight)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(CARD.height() + 3 * GAP // 2)
        self.setAccessibleName("The talk's steps")

    def event(self, event: QEvent) -> bool:
        """Its own keys go before the window's, such as F2, which would rename a space."""
        if isinstance(event, QKeyEvent) and self.hasFocus():
            keys = QKeySequence(event.keyCombination())
            for action in (each for each in self.actions() if each.shortcut() == keys):
                if event.type() == QEvent.Type.KeyPress:
                    action.trigger()
                event.accept()
                return True
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        target, held = self.indexAt(event.position().toPoint()).row(), self.currentRow()
        if event.buttons() & Qt.MouseButton.LeftButton and min(target, held) >= 0:
            self.insertItem(target, self.takeItem(held))
            self.setCurrentRow(target)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        item, point = self.currentItem(), event.position().toPoint()
        if item and item.data(PLACE) != self.currentRow():
            self.moved.emit(item.data(PLACE), self.currentRow())
        elif event.button() == Qt.MouseButton.LeftButton and self.itemAt(point):
            self.chosen.emit(self.currentRow())


class Filmstrip(QFrame):
    """`add` puts what is in view at the end of the talk, or in the place that it is given."""

    def __init__(
        self, bench: Workbench, talk: Talk, desk: Desk, add: Callable[[int | None], None]
    ) -> None:
        super().__init__()
        self._bench = bench
        self._talk = talk
        self._desk = desk
        self.strip, self._empty = Strip(), hint_label(_EMPTY, centred=True)
        self._empty.setFixedHeight(self.strip.height())
        self.strip.setItemDelegate(StepCard(self.strip.viewport(), bench, talk))
        self.add = button("Add this view", partial(add, None), "As the talk's last step (Ctrl+D).")
        closing = button("Close", self.hide, role="link")
        tools = column(row(label("The talk", "heading"), None, closing), self.add, None)
        layout = row(tools, (self.strip, 1), (self._empty, 1), gap=2 * GAP)
        layout.setContentsMargins(3 * GAP // 2, GAP, GAP, 0)
        styled(self, "strip").setLayout(layout)
        actions: list[tuple[str, str, Callable[[int], object]]] = [
            ("Show", "Return", self._show),
            ("Edit the Caption", "F2", lambda place: self.strip.editItem(self.strip.item(place))),
            ("Replace by This View", "", add),
            ("Move Earlier", "Ctrl+Left", lambda place: talk.move(place, place - 1)),
            ("Move Later", "Ctrl+Right", lambda place: talk.move(place, place + 1)),
            ("Remove", "Delete", talk.remove),
        ]
        for text, keys, act in actions:
            action = self.strip.addAction(text, QKeySequence(keys), partial(self._on_step, act))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.strip.moved.connect(talk.move)
        self.strip.chosen.connect(self._show)
        self.strip.itemChanged.connect(self._rename)
        talk.changed.connect(self._fill)
        self.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _fill(self) -> None:
        steps, strip = self._talk.steps, self.strip
        strip.setVisible(bool(steps))
        self._empty.setVisible(not steps)
        with QSignalBlocker(strip):
            while strip.count() > len(steps):
                strip.takeItem(len(steps))
            for place, step in enumerate(steps):
                item = strip.item(place) or QListWidgetItem(strip)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setText(step.caption)
                item.setToolTip(tip_text(step.caption))
                item.setData(PLACE, place)
        strip.setCurrentRow(self._talk.place)
        strip.viewport().update()

    def _on_step(self, act: Callable[[int], object]) -> None:
        if (place := self.strip.currentRow()) >= 0:
            act(place)

    def _rename(self, item: QListWidgetItem) -> None:
        place = item.data(PLACE)
        self._talk.change(place, replace(self._talk.steps[place], caption=item.text().strip()))

    def _show(self, place: int) -> None:
        self._talk.go(place)
        work = partial(playable, self._talk.steps[place], self._bench.study.collection)

        def done(step: TalkStep) -> None:
            had_focus = self.strip.hasFocus()
            self._desk.show_step(step)
            if had_focus:
                self.strip.setFocus()

        self._bench.compute("file_query", lambda _: work(), done, lane="query")

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (place := self.strip.currentRow()) < 0:
            return
        menu, step = QMenu(self), self._talk.steps[place]
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.strip.actions())
        if step.view == RESULTS and step.spaces:
            rivals, own = menu.addMenu("Duel With"), step.spaces[:1]
            for name in sorted(self._bench.study.names, key=lambda name: name not in own):
                spaces = own if name in own else (*own, name)
                change = partial(self._talk.change, place, replace(step, spaces=spaces))
                rivals.addAction("No Other Space" if name in own else menu_text(name), change)
        menu.popup(event.globalPos())
