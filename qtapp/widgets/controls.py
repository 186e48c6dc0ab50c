"""Ordinary controls and layouts, made one way. All text that passes through here stays text."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QWidget,
)

from shapescope.core.present.tokens import GAP, TYPE

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | None | tuple[QWidget | QLayout, int]
_WRAP = int(Qt.TextFlag.TextWordWrap)
_WORD = re.compile(r"[^\s\-\u0e00-\U0010ffff]+-?")  # later scripts need no spaces to wrap


def tip_text(text: str) -> str:
    """Qt would guess whether a tooltip is markup, so it is always given markup."""
    return text and f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def tip(widget: W, text: str) -> W:
    widget.setToolTip(tip_text(text))
    return widget


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def styled(widget: W, role: str) -> W:
    """Give `widget` one of the roles in the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = styled(QLabel(text), role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    return made


def hint_label(text: str = "", *, centred: bool = False) -> QLabel:
    made = label(text, "muted", wrap=True)
    if centred:
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


class _UserText(QLabel):
    def __init__(self, text: str = "", role: str = "heading") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        styled(self, role).setText(text)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def _elided(self, text: str, width: int) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width)


class Name(_UserText):
    """One line of the user's text, shortened in the middle if it does not fit."""

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        tip(self, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self._elided(self.text(), self.width() + 1)
        QPainter(self).drawText(self.rect(), int(self.alignment()), text)


class Headline(Name):
    """One line of large type, which shrinks before it is shortened."""

    def __init__(self, role: str = "answer") -> None:
        super().__init__(role=role)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        while QFontMetrics(font).horizontalAdvance(self.text()) > self.width():
            if font.pixelSize() <= TYPE["large"]:
                break
            font.setPixelSize(font.pixelSize() - 1)
        with QPainter(self) as painter:
            painter.setFont(font)
            text = painter.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(self.rect(), int(self.alignment()), text)


class WrappedName(_UserText):
    """The user's text on up to four lines, which end only between words."""

    def __init__(self, text: str = "", role: str = "heading") -> None:
        super().__init__(text, role)
        self.setWordWrap(True)

    def breakable(self, width: int) -> str:
        """Return the text, in which a word that is wider than a line has lost its middle."""
        words = re.sub(r"(?<=[_/.])(?=[^\W\d])", "\u200b", self.text())
        return _WORD.sub(lambda word: self._elided(word[0], width), words)

    def heightForWidth(self, width: int) -> int:
        metrics = self.fontMetrics()
        needed = metrics.boundingRect(0, 0, width, 0, _WRAP, self.breakable(width)).height()
        return min(needed, 4 * metrics.height())

    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(0, self.text()) + QSize(2, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        flags = int(self.alignment()) | _WRAP
        QPainter(self).drawText(self.rect(), flags, self.breakable(self.width()))


def button(text: str, action: Callable[[], Any], hint: str = "", role: str = "") -> QPushButton:
    made = tip(styled(QPushButton(text), role), hint)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    return made


def check(text: str, action: Callable[[], Any] | None = None, hint: str = "") -> QCheckBox:
    made = tip(QCheckBox(text), hint)
    if action:
        made.clicked.connect(lambda: action())
    return made


class Choice(QComboBox):
    """Shown texts with their values. `action` is called only for the user's choices."""

    def __init__(
        self,
        options: Mapping[str, Any] | Iterable[str] = (),
        action: Callable[[], Any] | None = None,
        hint: str = "",
    ) -> None:
        super().__init__()
        tip(self, hint).offer(options)
        self.setMaxVisibleItems(24)
        if not self.count():
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(12)
        if action:
            self.currentIndexChanged.connect(lambda: action())

    def offer(self, options: Mapping[str, Any] | Iterable[str], value: Any = None) -> None:
        """New options; the value stays, or becomes `value`, if it is among them."""
        pairs = options.items() if isinstance(options, Mapping) else [(o, o) for o in options]
        wanted = self.value if value is None else value
        with QSignalBlocker(self):
            self.clear()
            for text, data in pairs:
                self.addItem(text, data)
            self.setCurrentIndex(max(0, self.findData(wanted)))

    def show_value(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(max(0, self.findData(value)))

    @property
    def texts(self) -> list[str]:
        return [self.itemText(place) for place in range(self.count())]

    @property
    def value(self) -> Any:
        return self.currentData()


def spin(
    low: int, high: int, value: int, hint: str = "", *, lowest: str = "", suffix: str = ""
) -> QSpinBox:
    """`lowest` is shown in place of the lowest value."""
    made = tip(QSpinBox(), hint)
    made.setRange(low, high)
    made.setValue(value)
    made.setSpecialValueText(lowest)
    made.setSuffix(suffix)
    made.setKeyboardTracking(False)
    return made


def _box(
    direction: QBoxLayout.Direction, parts: Iterable[Part], margin: int, gap: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for entry in parts:
        part, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def row(*parts: Part, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    """None adds stretchable space, and a pair gives a part its stretch factor."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: Part, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GAP)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, field in fields.items():
        field.setAccessibleName(text)
        layout.addRow(label(text, "muted"), field)
    return layout


def panel(layout: QLayout, role: str = "sheet") -> QFrame:
    frame = styled(QFrame(), role)
    frame.setLayout(layout)
    return frame


def card(*parts: Part) -> QFrame:
    return panel(column(*parts, margin=GAP, gap=GAP // 2), "card")


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(layout))
    return area


def split(name: str, shares: Mapping[QWidget, int], *, vertical: bool = False) -> QSplitter:
    """The window remembers a splitter by its `name`."""
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.setObjectName(name)
    splitter.setHandleWidth(GAP)
    splitter.setChildrenCollapsible(False)
    splitter.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    for widget in shares:
        splitter.addWidget(widget)
    splitter.setSizes([100 * share for share in shares.values()])
    return splitter


def fold(text: str, content: QWidget) -> QPushButton:
    """A link that shows and hides `content`, which starts folded away."""

    def turn() -> None:
        content.setVisible(content.isHidden())
        link.setText(f"{'▸' if content.isHidden() else '▾'} {text}")

    link = button(f"▸ {text}", turn, role="link")
    content.hide()
    return link
