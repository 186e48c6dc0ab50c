"""A user's text, wrapped into a box, with some of its words marked."""

from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QPainter, QTextCharFormat, QTextLayout, QTextOption

from shapescope.core.present.tokens import GAP

from ...theme import colour

Span = tuple[int, int]
_CENTRED = Qt.AlignmentFlag.AlignCenter


def marking(role: str = "soft") -> QTextCharFormat:
    style = QTextCharFormat()
    style.setBackground(colour(role))
    return style


def in_utf16(text: str, spans: Sequence[Span]) -> Sequence[Span]:
    """Qt counts an emoji as two letters."""
    if not spans or max(text) <= "\uffff":
        return spans
    places = list(accumulate((1 + (letter > "\uffff") for letter in text), initial=0))
    return [(places[start], places[end]) for start, end in spans]


def _lines(painter: QPainter, text: str, width: int, most: int) -> tuple[QTextLayout, int]:
    """The layout of at most so many lines, and where the last of them starts."""
    layout, option = QTextLayout(text, painter.font()), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    start = 0
    for number in range(most):
        if not (line := layout.createLine()).isValid():
            break
        line.setLineWidth(width)
        line.setPosition(QPointF(0, number * painter.fontMetrics().height()))
        start = line.textStart()
    layout.endLayout()
    return layout, start


def draw_elided(
    painter: QPainter,
    area: QRect,
    text: str,
    side: Qt.AlignmentFlag = _CENTRED,
    role: str = "ink",
    *,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle,
) -> None:
    """Draw one line. If it is too long, it is `cut`, by default in the middle."""
    short = painter.fontMetrics().elidedText(text, cut, area.width())
    painter.setPen(colour(role))
    painter.drawText(area, side | Qt.TextFlag.TextSingleLine, short)


def draw_message(painter: QPainter, area: QRect, text: str) -> None:
    painter.setPen(colour("muted"))
    painter.drawText(area.adjusted(GAP, 0, -GAP, 0), _CENTRED | Qt.TextFlag.TextWordWrap, text)


def draw_prose(painter: QPainter, box: QRect, text: str, marks: Sequence[Span] = ()) -> None:
    """Draw wrapped text, which ends in an ellipsis if it does not fit."""
    metrics = painter.fontMetrics()
    most = max(1, box.height() // metrics.height())
    units = text.encode("utf-16-le", "replace")
    layout, start = _lines(painter, text, box.width(), most)
    if layout.lineCount() == most:
        above, rest = (
            p.decode("utf-16-le", "replace") for p in (units[: 2 * start], units[2 * start :])
        )
        last = metrics.elidedText(rest, Qt.TextElideMode.ElideRight, box.width() - 2)
        layout = _lines(painter, above + last, box.width(), most)[0]
    ranges = []
    for begin, end in in_utf16(text, marks):
        ranges.append(marked := QTextLayout.FormatRange())
        marked.start = begin
        marked.length = end - begin
        marked.format = marking()
    painter.setPen(colour("ink"))
    layout.draw(painter, QPointF(box.topLeft()), ranges)
