"""The colour bar and the controls that go with a viewer while it shows what changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QWidget

from shapescope.core.progress import Progress
from shapescope.core.reporting.chart import ColourBar
from shapescope.core.reporting.differences import Difference, difference_panel
from shapescope.core.reporting.scenes import Panel

from ..model.pictures import to_image
from ..model.workbench import Workbench
from ..theme import GAP, colour
from ..widgets.controls import Choice, check, column, row
from .viewer import Viewer

_SECTIONS = {"No section": None, "Cut across": 0, "Cut level": 1, "Cut along": 2}


class _Bar(QWidget):
    bar: ColourBar | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.bar is None:
            return
        metrics, flags = self.fontMetrics(), Qt.AlignmentFlag
        strip = QRect(0, 0, min(self.width(), 80 * GAP), GAP)
        strip.moveLeft((self.width() - strip.width()) // 2)
        line = QRect(strip.left(), GAP + 2, strip.width(), metrics.height())
        ends = (self.bar.low, flags.AlignLeft), (self.bar.high, flags.AlignRight)
        with QPainter(self) as painter:
            painter.drawImage(strip, to_image(self.bar.colours[None]))
            painter.setPen(colour("muted"))
            for text, side in (*ends, (self.bar.label, flags.AlignHCenter)):
                for number, part in enumerate(text.split("\n", 1)):
                    short = metrics.elidedText(
                        part, Qt.TextElideMode.ElideMiddle, line.width() // 2 - GAP
                    )
                    area = line.translated(0, number * line.height())
                    painter.drawText(area, side | Qt.TextFlag.TextSingleLine, short)


class Changes(QWidget):
    def __init__(self, bench: Workbench, viewer: Viewer, slot: str) -> None:
        """Its jobs share their `slot` with the `viewer`'s other jobs, so the newest wins."""
        super().__init__()
        self._bench, self._viewer, self._slot = bench, viewer, slot
        self.difference: Difference | None = None
        self._bar = _Bar()
        self._bar.setFixedHeight(2 * self.fontMetrics().height() + GAP + 2)
        self.see_through = check("See through", self._draw, "Show changes inside the part.")
        self.see_through.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.section = Choice(_SECTIONS, self._draw, "Cut the parts open, with each one's outline.")
        self.level = QSlider(Qt.Orientation.Horizontal)
        self.level.setRange(1, 199)
        self.level.hide()
        self.level.setValue(100)
        self.level.setAccessibleName("Place of the section")
        self.level.valueChanged.connect(self._draw)
        controls = row(self.see_through, self.section, (self.level, 99), None)
        self.setLayout(column(self._bar, controls, gap=GAP // 2))

    def show_difference(self, find: Callable[[Progress], Difference]) -> None:
        self.difference = None
        self._bench.compute(self._slot, find, self._take, self._viewer.say, lane="scene")

    def _take(self, difference: Difference) -> None:
        self.difference = difference
        self._draw()

    def _draw(self) -> None:
        found, axis, clear = self.difference, self.section.value, self.see_through.isChecked()
        section = None if axis is None else (axis, self.level.value() / 200)
        self.level.setVisible(bool(section))
        if found:
            compute = partial(self._bench.compute, self._slot, lane="scene")
            compute(lambda _: difference_panel(found, clear, section), self._show)

    def _show(self, panel: Panel) -> None:
        self._bar.bar = panel.colour_bar
        self._bar.update()
        self._viewer.show_panels([panel])
