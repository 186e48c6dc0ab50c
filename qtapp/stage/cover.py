"""What stands in front of the stage while the views behind it are not ready."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from ..theme import colour, sized
from ..widgets.items.prose import draw_message


class Cover(QWidget):
    """It shows a prepared `picture` of a step, or else a `message`, and fills its parent."""

    clicked = Signal()
    outdated = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.picture = QPixmap()
        self.message = ""
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()

    def show_picture(self, picture: QPixmap, message: str = "") -> None:
        self.picture, self.message = picture, message
        self.raise_()
        self.show()
        self.update()

    def say(self, message: str) -> None:
        if self.isHidden() or message != self.message:
            self.show_picture(QPixmap(), message)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("ground"))
            painter.drawPixmap(0, 0, self.picture)
            painter.setFont(sized(self.font(), "headline"))
            draw_message(painter, self.rect(), self.message)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:  # another theme
            self.outdated.emit()
