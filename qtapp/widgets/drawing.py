"""What the views that paint themselves have in common."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEasingCurve, QRect, QVariantAnimation
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QWidget

from ..theme import colour


def draw_box(painter: QPainter, box: QRect, edge: str, fill: str, width: int = 1) -> None:
    painter.setPen(QPen(colour(edge), width))
    painter.setBrush(colour(fill))
    painter.drawRoundedRect(box, 6, 6)


def best_grid(view: QWidget, count: int, wide: float = 1, below: int = 0) -> tuple[int, int]:
    """Return the columns and rows that make `count` cells largest, each with a caption `below`."""
    grids = [(n, math.ceil(count / n)) for n in range(1, count + 1)] or [(1, 1)]
    return max(grids, key=lambda g: min(view.width() / g[0] / wide, view.height() / g[1] - below))


def transition(view: QWidget, milliseconds: int, ended: Callable[[], None]) -> QVariantAnimation:
    """Return an animation from 0 to 1 that repaints the `view`."""
    made = QVariantAnimation(view, startValue=0.0, endValue=1.0, duration=milliseconds)
    made.setEasingCurve(QEasingCurve.Type.InOutCubic)
    made.valueChanged.connect(view.update)
    made.finished.connect(ended)
    return made
