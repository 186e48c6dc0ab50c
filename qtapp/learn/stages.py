"""The stages of a learning run, with their progress and times."""

import time
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from shapescope.core.manifold.learning import STAGES

from ..theme import GAP
from ..widgets.controls import label


class Stages(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(GAP)
        self._bars = {stage: QProgressBar(textVisible=False) for stage in STAGES}
        self.times = {stage: label(role="muted") for stage in STAGES}
        self._began: dict[str, float] = {}
        for line, stage in enumerate(STAGES):
            self._bars[stage].setMinimumWidth(4 * GAP)
            self.times[stage].setMinimumWidth(6 * GAP)
            self.times[stage].setAlignment(Qt.AlignmentFlag.AlignRight)
            for place, part in enumerate((label(stage), self._bars[stage], self.times[stage])):
                grid.addWidget(part, line, place)

    def advance(self, stage: str, fraction: float) -> None:
        """`fraction` is of the whole run."""
        if stage in STAGES:
            running = time.monotonic() - self._began.setdefault(stage, time.monotonic())
            self.times[stage].setText(f"{running:.1f} s")
            for place, bar in enumerate(self._bars.values()):
                bar.setValue(round(100 * min(1, max(0, fraction * len(STAGES) - place))))

    def show_times(self, seconds: Mapping[str, float]) -> None:
        self._began.clear()
        for stage in STAGES:
            self._bars[stage].setValue(100 * (stage in seconds))
            self.times[stage].setText(f"{seconds[stage]:.2f} s" if stage in seconds else "")
