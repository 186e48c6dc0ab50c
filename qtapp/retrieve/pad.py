"""A pad to draw on. The results follow each stroke."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QFrame, QWidget

from shapescope.core.media.image.drawings import PAD_PEN, PAD_SIDE, Stroke
from shapescope.core.model.queries.query import Query
from shapescope.core.present.tokens import GAP
from shapescope.core.search.picture_search import takes_pictures, what_pictures_need
from shapescope.core.search.queries.picture import SketchQuery

from ..model.workbench import Workbench
from ..theme import colour
from ..widgets.controls import button, column, hint_label, row

_LEAST_STEP = 4  # of the pad's side of 1,000: nearer points add nothing to a stroke
_DOT = SketchQuery((((PAD_SIDE // 2, PAD_SIDE // 2),),))


class Canvas(QWidget):
    """A square sheet that shows `strokes`. It emits each new one as `drawn`."""

    drawn = Signal(object)
    undone = Signal()
    cleared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.strokes: tuple[Stroke, ...] = ()
        self._points: list[tuple[int, int]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Drawing pad")
        self.setMinimumSize(16 * GAP, 16 * GAP)

    @property
    def sheet(self) -> QRectF:
        side = min(self.width(), self.height()) - 2
        return QRectF((self.width() - side) / 2, (self.height() - side) / 2, side, side)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMaximumHeight(self.width())

    def show_strokes(self, strokes: tuple[Stroke, ...]) -> None:
        self.strokes = strokes
        self.update()

    def _point(self, event: QMouseEvent) -> tuple[int, int]:
        at = (event.position() - self.sheet.topLeft()) * (PAD_SIDE / self.sheet.width())
        x, y = (round(min(max(each, PAD_PEN), PAD_SIDE - PAD_PEN)) for each in (at.x(), at.y()))
        return x, y

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.sheet.contains(event.position()):
            self._points = [self._point(event)]
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._points:
            (x, y), (last_x, last_y) = self._point(event), self._points[-1]
            if abs(x - last_x) + abs(y - last_y) >= _LEAST_STEP:
                self._points.append((x, y))
                self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._points and event.button() == Qt.MouseButton.LeftButton:
            stroke = tuple(self._points)
            self._points = []
            self.drawn.emit(stroke)

    def event(self, event: QEvent) -> bool:
        """While the pad has the focus, Undo takes back a stroke and not an edit of the study."""
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent):
            event.setAccepted(event.matches(QKeySequence.StandardKey.Undo))
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Undo):
            self.undone.emit()
        elif event.key() == Qt.Key.Key_Delete:
            self.cleared.emit()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        sheet = self.sheet
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("accent" if self.isEnabled() else "line"))
            painter.setBrush(colour("paper"))
            painter.drawRoundedRect(sheet, GAP, GAP)
            if self.isEnabled() and not (self.strokes or self._points):
                painter.setPen(colour("muted"))
                painter.drawText(sheet, Qt.AlignmentFlag.AlignCenter, "Draw what to find")
            painter.translate(sheet.topLeft())
            painter.scale(sheet.width() / PAD_SIDE, sheet.width() / PAD_SIDE)
            pen = QPen(colour("ink"), PAD_PEN)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            for stroke in filter(None, [*self.strokes, self._points]):
                points = [QPointF(*point) for point in stroke]
                painter.drawPoint(points[0])
                painter.drawPolyline(points)


class Pad(QFrame):
    """It opens for a sketch, closes for any other query, and emits `toggled` for both."""

    toggled = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._followed: Query | None = None
        self._is_new = True
        self.canvas = Canvas()
        self.needs = hint_label(centred=True)
        self.undo = button("Undo", self._undo, "Take back the last stroke (Ctrl+Z).")
        self.clear = button("Clear", self._clear, "Start a new sketch (Delete).")
        tools = row(None, self.undo, self.clear, None, gap=GAP // 2)
        self.setLayout(column(None, (self.canvas, 100), self.needs, tools, None, gap=GAP // 2))
        self.canvas.drawn.connect(lambda stroke: self._draw((*self.canvas.strokes, stroke)))
        self.canvas.undone.connect(self._undo)
        self.canvas.cleared.connect(self._clear)
        bench.selection.query_changed.connect(self._follow_query)
        bench.document.replaced.connect(self._reset)
        bench.document.changed.connect(self._prepare)
        self.hide()
        self._show(())
        self._follow_query()

    @property
    def is_open(self) -> bool:
        return not self.isHidden()

    def toggle(self) -> None:
        """Close the pad, or open it and return to the sketch that it holds."""
        self._set_open(not self.is_open and takes_pictures(self._bench.study.collection))
        if self.is_open:
            self.canvas.setFocus()
            self._draw(self.canvas.strokes)

    def _set_open(self, is_open: bool) -> None:
        if is_open != self.is_open:
            self.setVisible(is_open)
            self._prepare()
            self.toggled.emit()

    def _reset(self) -> None:
        self._followed = None
        self._clear()
        self._set_open(False)

    def _prepare(self) -> None:
        """Say what the pad needs, or load the network while the user draws the first stroke."""
        if not self.is_open:
            return
        study = self._bench.study
        needs = what_pictures_need(study)
        self._say(needs)
        if not needs and not self._bench.tasks.running("pad"):
            self._bench.compute(
                "pad",
                lambda progress: _DOT.prepare(study, progress),
                lambda _: None,
                self._say,
                lane="query",
                title="Loading the network",
            )

    def _say(self, needs: str) -> None:
        self.needs.setText(needs)
        self.needs.setVisible(bool(needs))
        self.canvas.setEnabled(not needs)

    def is_showing(self, query: Query) -> bool:
        return isinstance(query, SketchQuery)

    def _follow_query(self) -> None:
        query = self._bench.selection.query
        example = query.example if query else None
        if example == self._followed:
            return
        self._followed = example
        if isinstance(example, SketchQuery):
            self._is_new = False
            self._show(example.strokes)
        self._set_open(isinstance(example, SketchQuery))

    def _show(self, strokes: tuple[Stroke, ...]) -> None:
        self.canvas.show_strokes(strokes)
        self.undo.setEnabled(bool(strokes))
        self.clear.setEnabled(bool(strokes))

    def _draw(self, strokes: tuple[Stroke, ...]) -> None:
        """A sketch is one step of the history, and keeps its words and marks as it grows."""
        selection = self._bench.selection
        present = selection.query
        self._show(strokes)
        if not strokes:
            self._is_new = True
            self._followed = present.example if present else None
        elif isinstance(present, SketchQuery) and not self._is_new:
            selection.amend(replace(present, strokes=strokes))
        else:
            self._is_new = False
            selection.ask(SketchQuery(strokes))

    def _undo(self) -> None:
        self._draw(self.canvas.strokes[:-1])

    def _clear(self) -> None:
        self._draw(())
