"""Images and spectrograms that can be zoomed, and whole texts, side by side."""

import statistics
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextCharFormat,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGridLayout, QTextEdit, QWidget

from shapescope.core.present.scenes.viewer_items import Tint, ViewerItem
from shapescope.core.present.tokens import GAP

from ..model.pictures import to_image
from ..theme import colour
from ..widgets.controls import Name, button, column, hint_label, panel, row
from ..widgets.dialogs import text_box
from ..widgets.drawing import best_grid
from ..widgets.items.prose import draw_elided, in_utf16, marking

_MOST_MARKS = 2000
_BRIEF = 4  # a question so many times shorter than a text gets that much less room
_MOST_ZOOM = 40.0  # enough to see single pixels of a large photo


def _nearest_marks(item: ViewerItem) -> list[tuple[int, int]]:
    opening = item.passage[0] if item.passage else 0
    return sorted(item.marks, key=lambda span: abs(span[0] - opening))[:_MOST_MARKS]


def _tinting(tint: Tint) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setBackground(QColor(tint.colour))
    style.setForeground(QColor("white" if tint.is_dark else "black"))
    return style


class ZoomedPicture(QWidget):
    """The wheel zooms about the pointer, dragging pans, and a double click resets.

    The picture keeps its proportions, unless it is told to `fill` the room, as a spectrogram is.
    """

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.zoom = 1.0
        self._caption = ""
        self._fills = False
        self._shift, self._grip = QPointF(), QPointF()
        self._fitted = QImage()
        self._region: Sequence[float] = ()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("Picture")

    def show_image(
        self, image: QImage, caption: str, region: Sequence[float] = (), *, fill: bool = False
    ) -> None:
        self._fills = fill
        self._region = region
        self.image = image
        self._caption = caption
        self._fitted = QImage()
        self._move(1.0, QPointF())

    def _room(self) -> QRectF:
        below = self.fontMetrics().height() + 2 if self._caption else 0
        return QRectF(self.rect()).adjusted(0, 0, 0, -below)

    def _area(self) -> QRectF:
        room = self._room().size()
        fitted = QSizeF(self.image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(QPointF(), (room if self._fills else fitted) * self.zoom)
        area.moveCenter(self._room().center() + self._shift)
        return area

    def _move(self, zoom: float, shift: QPointF) -> None:
        """Zoom and pan, but never so far that the picture leaves its area."""
        self.zoom = zoom
        spare = (self._area().size() - self._room().size()) / 2
        across, down = max(spare.width(), 0), max(spare.height(), 0)
        self._shift = QPointF(
            min(max(shift.x(), -across), across), min(max(shift.y(), -down), down)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, image = self._area(), self.image
        wanted = (area.size() * self.devicePixelRatio()).toSize()
        if 0 < 2 * wanted.width() < image.width():  # drawing would skip pixels, and shimmer
            if self._fitted.size() != wanted:
                smooth = Qt.TransformationMode.SmoothTransformation
                self._fitted = image.scaled(wanted, Qt.AspectRatioMode.IgnoreAspectRatio, smooth)
            image = self._fitted
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            below = round(min(area.bottom(), self._room().bottom())) + 2
            line = QRect(0, below, self.width(), self.fontMetrics().height())
            draw_elided(painter, line, self._caption)
            painter.setClipRect(self._room())
            painter.drawImage(area, image)
            if self._region:
                left, top, right, bottom = self._region
                frame = QTransform(area.width(), 0, 0, area.height(), area.x(), area.y())
                painter.setPen(QPen(colour("bad"), 2))
                painter.drawRect(frame.mapRect(QRectF(left, top, right - left, bottom - top)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = min(_MOST_ZOOM, max(1.0, self.zoom * 1.002 ** event.angleDelta().y()))
        pointer = event.position() - self._room().center()
        self._move(zoom, pointer + (self._shift - pointer) * (zoom / self.zoom))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = event.position() - self._grip
        self._grip = event.position()
        self._move(self.zoom, self._shift + moved)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._move(1.0, QPointF())


class Pane(QWidget):
    """One item with its caption. `played` gives a sound's file."""

    played = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.viewer_item = ViewerItem("")
        self.picture = ZoomedPicture()
        self.text = text_box()
        self.caption = Name(role="muted")
        self.play = button("▶", self._play, "Play it (P; with Shift, the query).", "link")
        self.play.setAccessibleName("Play")
        self._heading = panel(row((self.caption, 1), self.play, gap=0))
        self.setLayout(column(self._heading, (self.picture, 1), (self.text, 1), gap=2))
        self.text.setMinimumSize(GAP, GAP)

    def show_item(self, viewer_item: ViewerItem) -> None:
        self.viewer_item = viewer_item
        self.caption.setText(viewer_item.caption)
        self.picture.setVisible(viewer_item.rgba is not None)
        self.text.setVisible(viewer_item.rgba is None)
        self.play.setVisible(viewer_item.sound is not None)
        is_image = viewer_item.rgba is not None and viewer_item.sound is None
        self._heading.setVisible(not is_image and bool(viewer_item.caption or viewer_item.sound))
        if viewer_item.rgba is not None:
            caption = viewer_item.caption if is_image else ""
            image = to_image(viewer_item.rgba)
            self.picture.show_image(image, caption, viewer_item.region, fill=not is_image)
            return
        self.text.setPlainText(viewer_item.text)
        spans = in_utf16(viewer_item.text, _nearest_marks(viewer_item))
        marks = [self._mark(*span, marking("soft")) for span in spans]
        tinted = in_utf16(viewer_item.text, [(tint.start, tint.end) for tint in viewer_item.tints])
        marks += [
            self._mark(*span, _tinting(tint)) for span, tint in zip(tinted, viewer_item.tints)
        ]
        if viewer_item.passage:
            start, end = in_utf16(viewer_item.text, [viewer_item.passage])[0]
            marks.insert(0, self._mark(start, end, marking("tint")))
            QTimer.singleShot(0, self, self._open_at_passage)  # once the pane has its size
        self.text.setExtraSelections(marks)

    def _open_at_passage(self) -> None:
        """Scroll to the passage, from below, so that its first line ends up at the top."""
        if passage := self.viewer_item.passage:
            cursor = self.text.textCursor()
            cursor.setPosition(in_utf16(self.viewer_item.text, [passage])[0][0])
            self.text.moveCursor(cursor.MoveOperation.End)
            self.text.setTextCursor(cursor)

    def _mark(self, start: int, end: int, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
        cursor, mark = self.text.textCursor(), QTextEdit.ExtraSelection()
        cursor.setPosition(start)
        cursor.setPosition(end, cursor.MoveMode.KeepAnchor)
        mark.cursor, mark.format = cursor, style
        return mark

    def _play(self) -> None:
        self.played.emit(self.viewer_item.sound)


class FlatViewer(QWidget):
    played = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.panes: list[Pane] = []
        self.viewer_items: Sequence[ViewerItem] = ()
        self.message = hint_label(centred=True)
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP // 2)
        self.setLayout(column(self.message, (self._grid, 1), gap=0))
        self.setMinimumSize(160, 140)
        self.say("")

    def show_items(self, viewer_items: Sequence[ViewerItem]) -> None:
        self.viewer_items = viewer_items
        self.message.setVisible(not viewer_items)
        while len(self.panes) < len(viewer_items):
            self.panes.append(pane := Pane())
            pane.setParent(self)
            pane.played.connect(self.played)
        for pane, viewer_item in zip(self.panes, viewer_items):
            pane.show_item(viewer_item)
        self._arrange()

    def say(self, message: str) -> None:
        self.message.setText(message)
        self.show_items(())

    def _arrange(self) -> None:
        """Lay the panes out in the grid that makes them largest. Panes of texts are wide."""
        count, line = len(self.viewer_items), self.fontMetrics().height()
        shapes = [
            each.rgba.shape if each.rgba is not None else (1, 3) for each in self.viewer_items
        ]
        wide = statistics.median([shape[1] / shape[0] for shape in shapes] or [1])
        across, down = best_grid(self, count, wide, line)
        lengths = [len(each.text) for each in self.viewer_items]
        longest = max(lengths, default=0) if across == 1 else 0
        for number, pane in enumerate(self.panes):
            self._grid.removeWidget(pane)
            pane.setVisible(number < count)
            is_brief = number < count and _BRIEF * lengths[number] < longest
            stretch = 1 if is_brief else _BRIEF
            self._grid.setRowStretch(number, stretch if number < down else 0)
            self._grid.setColumnStretch(number, 1 if number < across else 0)
            if number < count:
                self._grid.addWidget(pane, *divmod(number, across))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
