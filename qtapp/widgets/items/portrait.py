"""A query's picture or text."""

from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...model.pictures import Shown
from .card_painter import draw_face


class Portrait(QWidget):
    seen: Shown = QImage()

    def show_face(self, seen: Shown) -> None:
        self.seen = seen
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            draw_face(painter, self.rect(), self.seen)
