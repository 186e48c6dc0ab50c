"""The colour bar and the controls that go with a viewer while it shows what changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QSlider, QWidget

from shapescope.core.present.scenes.differences import Difference, difference_panel
from shapescope.core.present.scenes.mesh_scenes import Panel
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress

from ..model.pictures import to_image
from ..model.workbench import Workbench
from ..widgets.controls import Choice, WrappedName, check, column, label, row
from .viewer import Viewer

_SECTIONS = {"No section": None, "Cut across": 0, "Cut level": 1, "Cut along": 2}


class DifferenceControls(QWidget):
    def __init__(self, bench: Workbench, viewer: Viewer, slot: str) -> None:
        """Its jobs share their `slot` with the `viewer`'s other jobs, so the newest wins."""
        super().__init__()
        self._bench = bench
        self._viewer = viewer
        self._slot = slot
        self._difference: Difference | None = None
        self._bar = label()
        self._ticks = [WrappedName(role="muted") for _ in range(3)]
        self._bar.setScaledContents(True)
        self._bar.setFixedHeight(GAP)
        self._bar.setMinimumWidth(GAP)
        for tick, side in zip(self._ticks, ("AlignLeft", "AlignHCenter", "AlignRight")):
            tick.setAlignment(Qt.AlignmentFlag[side])
            tick.setFixedHeight(2 * self.fontMetrics().height())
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
        ticks = row(*zip(self._ticks, (1, 0, 1)))
        self.setLayout(column(self._bar, ticks, controls, gap=GAP // 2))

    def show_difference(self, find: Callable[[Progress], Difference]) -> None:
        self._difference = None
        self._bench.compute(self._slot, find, self._take, self._viewer.say, lane="scene")

    def _take(self, difference: Difference) -> None:
        self._difference = difference
        self._draw()

    def _draw(self) -> None:
        found = self._difference
        axis = self.section.value
        clear = self.see_through.isChecked()
        section = None if axis is None else (axis, self.level.value() / 200)
        self.level.setVisible(bool(section))
        if found:
            compute = partial(self._bench.compute, self._slot, lane="scene")
            compute(lambda _: difference_panel(found, clear, section), self._show)

    def _show(self, panel: Panel) -> None:
        bar = panel.colour_bar
        self._bar.setPixmap(QPixmap.fromImage(to_image(bar.colours[None])) if bar else QPixmap())
        for tick, text in zip(self._ticks, (bar.low, bar.label, bar.high) if bar else ("", "", "")):
            tick.setText(text)
        self._viewer.show_panels([panel])
